"""The numbered source texts of one thread."""

from collections.abc import Sequence

from pydantic import BaseModel

from specialists.evidence.findings import Quote
from specialists.evidence.trust import tier_of
from specialists.sources.text import SourceText

MAX_QUOTE_LINES = 5


class Library(BaseModel):
    sources: list[SourceText] = []

    def __getitem__(self, doc: int) -> SourceText:
        return self.sources[doc - 1]

    def add(self, source: SourceText) -> int:
        """Its number, which never changes and is never used for another text."""
        for doc, held in enumerate(self.sources, start=1):
            if (held.url, held.title, held.lines) == (source.url, source.title, source.lines):
                return doc
        self.sources.append(source)
        return len(self.sources)

    def release(self, keep: Sequence[int]) -> None:
        """Let go of the text of every other page. Findings carry their own quotes."""
        for doc, held in enumerate(self.sources, start=1):
            if doc not in keep and not held.is_own:
                self.sources[doc - 1] = held.model_copy(update={"lines": ()})

    def quote(self, doc: int, first: int, last: int, subjects: Sequence[str] = ()) -> Quote | None:
        """Those lines, cut to the longest quote allowed, or None if they don't exist."""
        if not (1 <= doc <= len(self.sources) and 1 <= first <= last <= len(self[doc].lines)):
            return None
        source, last = self[doc], min(last, first + MAX_QUOTE_LINES - 1)
        lines = source.lines[first - 1 : last]
        return Quote(
            doc=doc,
            first=first,
            last=last,
            text="\n".join(line.text for line in lines),
            title=source.title,
            origin=source.origin,
            tier=tier_of(source, subjects),
            url=source.url,
            date=source.date,
            heading=" / ".join(dict.fromkeys(line.heading for line in lines if line.heading)),
            header=" / ".join(dict.fromkeys(line.header for line in lines if line.header)),
            page=lines[0].page,
        )
