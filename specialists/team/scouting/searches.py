"""Searches in flight. They are made of public words only, and can start before the route is known."""

import asyncio
import datetime
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from string import Template

from specialists.evidence.terms import mentions
from specialists.model.desk import Desk
from specialists.record import Record
from specialists.search.hits import Hit
from specialists.search.searcher import Searcher
from specialists.sources.sites import is_on
from specialists.tasks import wind_up
from specialists.team.scouting.planner import Plan

Search = asyncio.Task[list[Hit]]

_OPENING_SUBJECTS = 2  # `aims/opening.md` covers the first two

_LISTED = re.compile(r"[,;、，]|\b(?:vs|versus)\b(?=.*\b(?:vs|versus)\b)", re.IGNORECASE)
_MOST_LISTED = 6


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
        aims = self._aim("opening").splitlines()
        listed = min(len(_LISTED.findall(question.partition("\n")[0])), _MOST_LISTED)
        aims += [
            self._aim("listed_subject", number=_OPENING_SUBJECTS + more) for more in range(1, listed + 1)
        ]
        return self.start(question, [aim.lstrip("-* ") for aim in aims if aim.strip()], choice)

    def unsearched(self, subjects: Sequence[str]) -> list[str]:
        """Those after the first two that no query has had to itself."""
        named = [[name for name in subjects if mentions(query, name)] for query in self.queries]
        return [name for name in subjects[_OPENING_SUBJECTS:] if [name] not in named]

    def aims_on(self, subjects: Iterable[str]) -> list[str]:
        return [self._aim("subject", subject=name) for name in subjects]

    def aims_beyond(self, earlier: Plan, plan: Plan) -> list[str]:
        """What a follow-up adds."""
        aims = self.aims_on(name for name in plan.subjects if name not in earlier.subjects)
        aims += [angle.shown() for angle in plan.angles if angle not in earlier.angles]
        return aims or [self._aim("follow_up")]

    def start(self, question: str, aims: Sequence[str], choice: SourceChoice) -> list[Search]:
        started = [asyncio.create_task(self._search(question, aim, choice)) for aim in aims]
        self._started += started
        return started

    async def cancel(self) -> None:
        await wind_up(self._started)

    async def _search(self, question: str, aim: str, choice: SourceChoice) -> list[Hit]:
        prompt = self.desk.prompt("search", 300, fast=True, today=str(self.today), question=question, aim=aim)
        return await self.searcher.search(self.desk.model, prompt, choice.only, choice.never, self._heard)

    def _aim(self, name: str, **values: object) -> str:
        return Template(self.desk.instructions.read(f"aims/{name}")).safe_substitute(values)

    def _heard(self, query: str) -> None:
        self.queries.append(query)
        self.on_query()
