"""Reads the web into source texts, and remembers them for a while."""

import asyncio
import re
import sys
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from tempfile import NamedTemporaryFile

from cachetools import TTLCache
from yarl import URL

from specialists.settings import FileSettings, WebSettings
from specialists.sources.files import limits_of
from specialists.sources.isolation import Isolation
from specialists.sources.readers.formats import MB, read_document
from specialists.sources.sites import canonical
from specialists.sources.text import SourceText
from specialists.sources.web.download import Downloader, TurnedAway
from specialists.sources.web.sharing import Shared
from specialists.sources.web.transport import Transport, parse_address

__all__ = ["TurnedAway", "Web", "open_web"]

PAGES_AT_ONCE = 200
CACHE_BYTES = 40 * MB

_MANY_PAGES = 50
_QUICK_BYTES = 2 * MB
_WALL = re.compile(
    r"just a moment|access denied|attention required|are you a (?:robot|human)"
    r"|verify(?:ing)? (?:that )?you are|(?:complete|solve) the captcha"
    r"|checking your browser|not a (?:ro)?bot|enable (?:javascript|js|cookies)",
    re.IGNORECASE,
)
_LONGEST_WALL = 600


class Web:
    def __init__(
        self, downloader: Downloader, settings: WebSettings, files: FileSettings, isolation: Isolation
    ) -> None:
        self._downloader = downloader
        self._isolation = isolation
        self._limits = limits_of(files)
        self._turns = asyncio.Semaphore(PAGES_AT_ONCE)
        self._fetches = Shared(self._fetch)
        self._cache: TTLCache[URL, SourceText] = TTLCache(
            CACHE_BYTES, settings.page_cache_seconds, getsizeof=_weight
        )

    async def read(self, url: str, fresh: bool = False) -> SourceText:
        """The page, under the address at which its redirects end. Cancel to stop waiting."""
        address = parse_address(canonical(url))
        if not fresh and (known := self._cache.get(address)):
            return known
        return await self._fetches.get(address)

    @property
    def is_behind(self) -> bool:
        """Whether so many pages are under way that a late one may be waiting for us, and not for its site."""
        return len(self._fetches) > _MANY_PAGES

    async def _fetch(self, url: URL) -> SourceText:
        async with self._turns:
            # On disk, hundreds of large pages at once cost no memory.
            with NamedTemporaryFile(prefix="specialists-page-") as file:
                document = await self._downloader.download(url, file)
                is_quick = document.suffix == ".html" and file.tell() < _QUICK_BYTES
                run = self._isolation.run_quick if is_quick else self._isolation.run
                source = await run(read_document, document, self._limits)
        _check_is_content(source)
        if _weight(source) < CACHE_BYTES / 4:
            self._cache[url] = source
        return source


def _check_is_content(source: SourceText) -> None:
    if not source.lines:
        raise TurnedAway("It shows no text without a browser.")
    if sum(len(line.text) for line in source.lines) < _LONGEST_WALL:
        shown = " ".join([source.title, *(f"{line.heading} {line.text}" for line in source.lines)])
        if _WALL.search(shown):
            raise TurnedAway("Its site shows a check for bots in place of the page.")


def _weight(source: SourceText) -> int:
    """Roughly its bytes in memory."""
    return sum(sys.getsizeof(line.text) + 100 for line in source.lines) + 1000


@asynccontextmanager
async def open_web(settings: WebSettings, files: FileSettings, isolation: Isolation) -> AsyncIterator[Web]:
    async with aclosing(Transport(settings)) as transport:
        yield Web(Downloader(transport, settings, files), settings, files, isolation)
