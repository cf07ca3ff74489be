"""Where texts are searched for and read."""

from typing import Protocol

from specialists.search.hits import Hit
from specialists.sources.text import SourceText


class Source(Protocol):
    async def search(self, query: str) -> list[Hit]:
        """The best hits first. Raises a `Failure` if it could not look."""

    async def read(self, hit: Hit) -> SourceText:
        """Raises `Unreadable`. The text says whether it is private."""
