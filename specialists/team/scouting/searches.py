"""Searches in flight. They are made of public words only, and can start before the route is known."""

import asyncio
import datetime
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from specialists.model.desk import Desk
from specialists.record import Record
from specialists.search.hits import Hit
from specialists.search.searcher import Searcher
from specialists.sources.sites import is_on
from specialists.tasks import wind_up

Search = asyncio.Task[list[Hit]]


class SourceChoice(Record):
    only: tuple[str, ...] = ()
    never: tuple[str, ...] = ()
    since: datetime.date | None = None

    def allows(self, url: str, date: datetime.date | None) -> bool:
        """An undated page is kept: most pages that are kept up to date carry no date."""
        too_old = self.since and date and date < self.since
        return not too_old and not is_on(url, self.never) and (not self.only or is_on(url, self.only))


@dataclass
class Searches:
    desk: Desk
    searcher: Searcher
    today: datetime.date
    on_query: Callable[[], None]
    queries: list[str] = field(default_factory=list)
    _started: list[Search] = field(default_factory=list)

    def opening(self, question: str, choice: SourceChoice) -> list[Search]:
        """The searches that every new question gets, which need no plan."""
        aims = self.desk.instructions.read("search_aims").splitlines()
        return self.start(question, [aim.lstrip("-* ") for aim in aims if aim.strip()], choice)

    def start(self, question: str, aims: Sequence[str], choice: SourceChoice) -> list[Search]:
        started = [asyncio.create_task(self._search(question, aim, choice)) for aim in aims]
        self._started += started
        return started

    async def cancel(self) -> None:
        await wind_up(self._started)

    async def _search(self, question: str, aim: str, choice: SourceChoice) -> list[Hit]:
        prompt = self.desk.prompt("search", 300, fast=True, today=str(self.today), question=question, aim=aim)
        return await self.searcher.search(self.desk.model, prompt, choice.only, choice.never, self._heard)

    def _heard(self, query: str) -> None:
        self.queries.append(query)
        self.on_query()
