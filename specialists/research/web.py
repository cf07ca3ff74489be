"""The public web as a `Source`."""

import asyncio
from dataclasses import dataclass

from specialists.concurrency import cancel_all
from specialists.failures import Unreadable
from specialists.model.llm import LLM
from specialists.search.claude import fetch_through_claude
from specialists.search.hits import Hit, SearchFailed
from specialists.search.searcher import Searcher
from specialists.settings import WebSettings
from specialists.sources.readers.markdown import read_markdown
from specialists.sources.text import SourceText
from specialists.sources.web.fetcher import TurnedAway, Web
from specialists.task import SourceFilter

TOP_HITS = 2  # of each search: they get a second try, and are named next to the answer if that fails

_TOO_SLOW = "It took too long to answer."


@dataclass(frozen=True)
class WebSource:
    llm: LLM
    searcher: Searcher
    web: Web
    settings: WebSettings
    sites: SourceFilter
    fresh: bool  # skip the page cache

    async def search(self, query: str) -> list[Hit]:
        try:
            async with asyncio.timeout(self.settings.search_timeout):
                return await self.searcher.search(self.llm, query, self.sites.only, self.sites.never)
        except TimeoutError:
            raise SearchFailed("The web search took too long. Try again in a few minutes.") from None

    async def read(self, hit: Hit) -> SourceText:
        try:
            source = await (self._within_the_wait(hit) if hit.rank else self.web.read(hit.url, self.fresh))
        except TurnedAway:
            if hit.rank > TOP_HITS:
                raise
            source = await self._through_claude(hit)
        return source.replace(date=source.date or hit.date)

    async def _within_the_wait(self, hit: Hit) -> SourceText:
        reading = asyncio.create_task(self.web.read(hit.url, self.fresh))
        try:
            while True:
                was_behind = self.web.is_behind
                if (await asyncio.wait([reading], timeout=self.settings.page_wait))[0]:
                    return reading.result()
                if not (was_behind or self.web.is_behind):  # a wait in our own queue is not the site's fault
                    raise Unreadable(_TOO_SLOW)
        finally:
            await cancel_all([reading])

    async def _through_claude(self, hit: Hit) -> SourceText:
        try:
            async with asyncio.timeout(self.settings.page_seconds):
                text = await fetch_through_claude(self.llm, hit.url)
        except TimeoutError:
            raise Unreadable(_TOO_SLOW) from None
        return await asyncio.to_thread(read_markdown, text, title=hit.title, origin="web", url=hit.url)
