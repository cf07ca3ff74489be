"""Reads pages as their addresses arrive, and goes on without the stragglers that don't matter."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from specialists.documents.document import Unread
from specialists.evidence.library import Library
from specialists.evidence.trust import is_own_page
from specialists.failures import Failure, OutOfMoney, Unreadable
from specialists.model.desk import Desk
from specialists.search.claude import fetch_through_claude
from specialists.search.hits import Hit
from specialists.sources.readers.markdown import read_markdown
from specialists.sources.sites import canonical
from specialists.sources.text import SourceText
from specialists.sources.web.fetcher import TurnedAway, Web
from specialists.tasks import wait_for_enough, wind_up
from specialists.team.scouting.searches import Search, SourceChoice

_SEARCH_SECONDS = 15  # for the rest, once one search has brought pages
_PAGE_SECONDS = 5
_VITAL_PAGE_SECONDS = 8  # a subject's own page
_LINK_SECONDS = 30  # a link that the asker gave
_ENOUGH = 0.6  # of one search's pages, after which the others get only a moment
_MOMENT_SECONDS = 0.5
_TOO_SLOW = "it took too long to answer"


@dataclass
class Reader:
    desk: Desk
    web: Web
    library: Library
    choice: SourceChoice
    fresh: bool
    subjects: Callable[[], Awaitable[Sequence[str]]]  # they may not be known yet
    on_read: Callable[[], None]
    docs: list[int] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    _tried: set[str] = field(default_factory=set)

    async def read_links(self, urls: Sequence[str]) -> None:
        await asyncio.gather(*(self._read(Hit(url, url, None), _LINK_SECONDS, given=True) for url in urls))

    async def read_results(self, searches: Sequence[Search], *, optional: bool = False) -> None:
        """A failed search is passed over if the run can do without it: it was optional, or another worked."""
        if not searches:
            return
        following = [asyncio.create_task(self._follow(search)) for search in searches]
        try:
            await wait_for_enough(following, lambda: bool(self.docs), then=_SEARCH_SECONDS)
        finally:
            outcomes = await wind_up(following)
        is_lost = not self.docs or (len(outcomes) == len(searches) and not optional)
        for error in outcomes:
            if is_lost or isinstance(error, OutOfMoney) or not isinstance(error, Failure):
                raise error

    async def _follow(self, search: Search) -> None:
        self._tried.update(canonical(url) for doc in self.docs if (url := self.library[doc].url))
        self._tried.update(canonical(page.url) for page in self.unread)
        hits = [
            hit for hit in await search if self.choice.allows(hit.url, hit.date) and self._is_new(hit.url)
        ]
        reads = {asyncio.create_task(self._read(hit, None)): hit for hit in hits}

        def enough() -> bool:
            return sum(read.done() and read.result() for read in reads) >= math.floor(len(reads) * _ENOUGH)

        try:
            while True:  # a wait that began or ended in our own queue says nothing of the sites
                began, was_behind = time.monotonic(), self.web.is_behind
                await wait_for_enough(list(reads), enough, then=_MOMENT_SECONDS, at_most=_PAGE_SECONDS)
                if not (was_behind or self.web.is_behind) or enough() or all(read.done() for read in reads):
                    break
            subjects = await self.subjects()
            if vital := [read for read, hit in reads.items() if is_own_page(hit.url, subjects)]:
                await asyncio.wait(vital, timeout=began + _VITAL_PAGE_SECONDS - time.monotonic())
            late = (hit for read, hit in reads.items() if not read.done())
            self.unread += [Unread(name=hit.title, url=hit.url, reason=_TOO_SLOW) for hit in late]
        finally:
            errors = await wind_up(list(reads))
        if errors:
            raise errors[0]

    def _is_new(self, url: str) -> bool:
        known = canonical(url) in self._tried
        self._tried.add(canonical(url))
        return not known

    async def _read(self, hit: Hit, seconds: float | None, *, given: bool = False) -> bool:
        try:
            async with asyncio.timeout(seconds):
                source = await self._fetch(hit, given)
        except (Unreadable, TimeoutError) as error:
            self.unread.append(Unread(name=hit.title, url=hit.url, reason=str(error) or _TOO_SLOW))
            return False
        source = source.model_copy(update={"date": source.date or hit.date})
        if given or self.choice.allows(source.url or hit.url, source.date):
            self.docs[:] = dict.fromkeys([*self.docs, self.library.add(source)])
            self.on_read()
        return True

    async def _fetch(self, hit: Hit, given: bool) -> SourceText:
        try:
            return await self.web.read(hit.url, fresh=self.fresh)
        except TurnedAway:
            if not (given or is_own_page(hit.url, await self.subjects())):
                raise
        text = await fetch_through_claude(self.desk.model, self.desk.instructions.read("fetch"), hit.url)
        return await asyncio.to_thread(read_markdown, text, title=hit.title, origin="web", url=hit.url)
