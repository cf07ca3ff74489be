"""One request being worked on: runs each step once, saves its output and tells the host."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar, cast

from specialists.chains.dossier import Assignment, Dossier, Turn, Work
from specialists.chains.router import today
from specialists.documents.page import Span
from specialists.documents.wording import Phrases, phrases_for
from specialists.host import Host, Narration, Progress
from specialists.model.desk import Desk
from specialists.roster import Specialist
from specialists.search.searcher import Searcher
from specialists.settings import FileSettings, ResearchSettings
from specialists.sources.isolation import Isolation
from specialists.sources.web.fetcher import Web
from specialists.tasks import wind_up
from specialists.team.commission import Commission
from specialists.team.notes import Reading
from specialists.team.scouting.searches import Search, Searches

T = TypeVar("T")
Step = Literal[
    "assignment", "shelf", "research", "assessment", "findings", "computed", "analysis", "story", "document"
]

AUTHORS: dict[Step, Specialist] = {
    "research": Specialist.RESEARCHER,
    "assessment": Specialist.COMPETITIVE_ANALYST,
    "findings": Specialist.FORMATTER,
    "analysis": Specialist.DATA_ANALYZER,
    "story": Specialist.STORYTELLER,
    "document": Specialist.WRITER,
}
_QUERIES_SHOWN = 4


@dataclass(frozen=True)
class Tools:
    """What all the runs of one process share."""

    web: Web
    searcher: Searcher
    isolation: Isolation
    files: FileSettings
    settings: ResearchSettings
    translations: dict[str, Phrases] = field(default_factory=dict)


class Run:
    def __init__(self, tools: Tools, desk: Desk, host: Host, dossier: Dossier, turn: Turn) -> None:
        self.tools, self.desk, self.host, self.dossier, self.turn = tools, desk, host, dossier, turn
        self.phrases = phrases_for(turn.language)
        self.searches = Searches(desk, tools.searcher, today(), on_query=self.report_progress)
        self.opening_searches: list[Search] = []  # those begun beside the router
        self.pages_read: list[int] = []
        self.resources = AsyncExitStack()
        self._tasks: dict[str, asyncio.Task[Any]] = {}
        self._began = time.monotonic() - turn.seconds

    @property
    def work(self) -> Work:
        return self.turn.work

    @property
    def assignment(self) -> Assignment:
        assert self.work.assignment, "routing is the first step"
        return self.work.assignment

    @property
    def earlier(self) -> Turn | None:
        return self.dossier.earlier(self.turn)

    @property
    def commission(self) -> Commission:
        return self.assignment.commission

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    async def step(self, name: Step, produce: Callable[[], Awaitable[T]]) -> T:
        """The step's output: the saved one, the one being made, or a new one."""
        if (saved := getattr(self.work, name)) is not None:
            return cast(T, saved)
        # Shielded, so that a chain that is cut short can hand a step under way to the next.
        return await asyncio.shield(self.once(name, lambda: self._perform(name, produce)))

    def once(self, name: str, start: Callable[[], Awaitable[T]]) -> asyncio.Task[T]:
        """Start something now, unless it was started under that name before."""

        async def started() -> T:
            return await start()

        if name not in self._tasks:
            self._tasks[name] = asyncio.create_task(started())
        return self._tasks[name]

    def reading(self, docs: Sequence[int]) -> Reading:
        return Reading(self.dossier.library, tuple(docs), self.tools.settings.context_chars)

    def has_begun(self, name: Step) -> bool:
        return name in self._tasks or getattr(self.work, name) is not None

    async def save(self) -> None:
        self.turn.seconds = self.seconds
        await self.host.save()

    async def abandon(self) -> None:
        """End whatever is still under way."""
        tasks, self._tasks = list(self._tasks.values()), {}
        await wind_up(tasks)
        await self.searches.cancel()
        self.opening_searches, self.pages_read = [], []
        await self.resources.aclose()

    def narrate(self, name: str, text: str) -> None:
        if self.turn.only or self.turn.request.watch:
            return
        key = f"{self.turn.request.id}:{len(self.turn.corrections)}:{name}"
        self.host.emit(Narration(key, self.turn.narration.setdefault(key, text)))

    def report_progress(self) -> None:
        if self.turn.only or not self.turn.narration:
            return
        phrases, library = self.phrases, self.dossier.library
        queries = "; ".join(self.searches.queries[-_QUERIES_SHOWN:])
        pages = tuple(Span(text=library[doc].title, url=library[doc].url) for doc in self.pages_read)
        parts = [
            phrases("searching", queries=queries) if queries else "",
            phrases("reading", sources=phrases.count("sources", len(pages))) if pages else "",
        ]
        if any(parts):
            self.host.emit(Progress(" · ".join(filter(None, parts)), pages))

    async def _perform(self, name: Step, produce: Callable[[], Awaitable[T]]) -> T:
        began = time.monotonic()
        output = await produce()
        setattr(self.work, name, output)
        self.turn.stages[name] = time.monotonic() - began
        if name in AUTHORS and AUTHORS[name] not in self.turn.chain:
            self.turn.chain.append(AUTHORS[name])
        await self.save()
        return output
