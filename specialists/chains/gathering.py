"""Fills a run's shelf: finds and reads what its plan needs, and no more."""

import asyncio
from collections.abc import Sequence

from specialists.chains.dossier import Shelf
from specialists.chains.intake import plan_for
from specialists.chains.own_material import read_own_material
from specialists.chains.run import Run
from specialists.evidence import passages
from specialists.evidence.passages import Need
from specialists.evidence.terms import mentions
from specialists.failures import Failure
from specialists.roster import Route
from specialists.sources.sites import publisher_of
from specialists.tasks import together
from specialists.team.notes import Reading
from specialists.team.scouting.names import namesakes, pick_names
from specialists.team.scouting.planner import Angle, Plan
from specialists.team.scouting.reader import Reader
from specialists.team.scouting.searches import Search

_MOST_LINKS = 10
_MOST_RIVALS = 4
_OPENING_SUBJECTS = 2  # the opening searches cover the first two
_FOLLOW_UP_ANGLES = 2
_INDEPENDENT_SOURCES = 2
_MOST_EXTRA_SEARCHES = 4


async def gather(run: Run) -> Shelf:
    return await run.step("shelf", _Gathering(run).everything)


async def gather_more(run: Run, shelf: Shelf, angles: Sequence[Angle]) -> Shelf:
    """The shelf after another round, aimed at these angles."""
    return await _Gathering(run).more(shelf, angles)


def no_sources(run: Run, shelf: Shelf) -> Failure:
    phrases = run.phrases
    unread = "; ".join(f"{page.url} ({page.reason})" for page in shelf.unread)
    lines = [
        phrases("no_sources"),
        phrases("searched", queries="; ".join(shelf.queries)) if shelf.queries else "",
        phrases("could_not_read", pages=unread) if unread else "",
    ]
    return Failure("\n".join(filter(None, lines)))


class _Gathering:
    def __init__(self, run: Run) -> None:
        self._run, self._assignment, self._library = run, run.assignment, run.dossier.library
        self._is_comparison = run.assignment.basis is Route.COMPARE
        self._earlier = run.earlier.work.shelf if run.earlier and run.assignment.intent == "extend" else None
        # All that a search may be told.
        self._question = "\n".join(filter(None, [run.commission.question, run.assignment.meaning]))
        self._subjects: asyncio.Future[Sequence[str]] = asyncio.get_running_loop().create_future()
        self._reader = Reader(
            run.desk,
            run.tools.web,
            self._library,
            run.assignment.choice,
            fresh=run.commission.time_bound,
            subjects=lambda: asyncio.shield(self._subjects),
            on_read=run.report_progress,
            docs=run.pages_read,
        )

    async def everything(self) -> Shelf:
        run, docs = self._run, self._reader.docs
        docs += self._earlier.docs if self._earlier else ()
        own = [self._library.add(source) for source in await read_own_material(run)]
        docs += [doc for doc in own if doc not in docs]
        if self._assignment.points_at_names and own:
            names = await self._names(self._question, own)
            self._name(names[: run.tools.settings.max_subjects + 1])  # one too many is refused, not dropped
        elif self._earlier:
            self._name(self._earlier.plan.subjects)
        reading_links = self._reader.read_links(self._assignment.brought.links[:_MOST_LINKS])
        await together([reading_links, self._reader.read_results(self._opening()), self._follow_plan()])
        plan = await self._plan()
        if self._is_comparison and len(plan.subjects) < 2:
            plan = await self._with_rivals(plan)
        if self._assignment.needs_web:
            await self._drop_namesakes()
            await self._fill_in(plan)
        shelf = self._shelf(plan)
        if not shelf.docs:
            raise no_sources(run, shelf)
        return shelf

    async def more(self, shelf: Shelf, angles: Sequence[Angle]) -> Shelf:
        self._reader.docs[:], self._reader.unread[:] = shelf.docs, shelf.unread
        self._subjects.set_result(shelf.plan.owners)
        self._name(shelf.plan.subjects)
        await self._reader.read_results(self._search(list(map(_aim_at, angles))), optional=True)
        await self._drop_namesakes()
        return self._shelf(shelf.plan)

    def _name(self, subjects: Sequence[str]) -> None:
        """Tell searches of the subjects that the asker only pointed at."""
        if unnamed := [name for name in subjects if not mentions(self._question, name)]:
            first, *later = self._question.split("\n")
            self._question = "\n".join([first, ", ".join(unnamed), *later])

    def _shelf(self, plan: Plan) -> Shelf:
        reader, queries = self._reader, tuple(dict.fromkeys(self._run.searches.queries))
        read = {self._library[doc].url for doc in reader.docs}
        unread = {page.url: page for page in reader.unread if page.url not in read}
        return Shelf(plan=plan, docs=tuple(reader.docs), queries=queries, unread=tuple(unread.values()))

    def _opening(self) -> list[Search]:
        """The searches begun beside the router will do, unless the router has since narrowed the question."""
        run, choice = self._run, self._assignment.choice
        is_wanted = self._assignment.needs_web and not self._earlier
        if (
            is_wanted
            and run.opening_searches
            and self._question == run.commission.question
            and not choice.only
        ):
            return run.opening_searches
        for search in run.opening_searches:
            search.cancel()
        return run.searches.opening(self._question, choice) if is_wanted else []

    def _search(self, aims: Sequence[str]) -> list[Search]:
        return self._run.searches.start(self._question, aims, self._assignment.choice)

    async def _plan(self) -> Plan:
        only_tables = all(self._library[doc].origin == "query" for doc in self._reader.docs)
        if self._assignment.is_notes or (
            only_tables and self._reader.docs and not self._assignment.needs_web
        ):
            return Plan(subjects=(), angles=())
        earlier = self._earlier.plan if self._earlier else None
        plan = await asyncio.shield(plan_for(self._run, self._question, earlier))
        if self._is_comparison and len(plan.subjects) > (limit := self._run.tools.settings.max_subjects):
            raise Failure(self._run.phrases("too_many_subjects", limit=limit, count=len(plan.subjects)))
        if earlier and self._is_comparison and self._keeps_dimensions():
            is_wider = any(name not in earlier.subjects for name in plan.subjects)
            known = {angle.heading for angle in earlier.angles}
            added = [] if is_wider else [angle for angle in plan.angles if angle.heading not in known][:1]
            return plan.on((*earlier.angles, *added))
        count = self._run.commission.angle_count
        count = min(count, _FOLLOW_UP_ANGLES) if earlier and not self._is_comparison else count
        return plan.on(plan.angles[:count])

    def _keeps_dimensions(self) -> bool:
        earlier = self._run.earlier
        return bool(earlier and earlier.work.assessment and earlier.language == self._run.commission.language)

    async def _follow_plan(self) -> None:
        """Search for what only the plan can name: further subjects, or what a follow-up adds."""
        plan = await self._plan()
        self._subjects.set_result(plan.owners)
        if not self._assignment.needs_web:
            return
        aims = list(map(_aim_on, plan.subjects[_OPENING_SUBJECTS:])) if self._is_comparison else []
        if earlier := self._earlier:
            aims = [_aim_on(name) for name in plan.subjects if name not in earlier.plan.subjects]
            aims += [_aim_at(angle) for angle in plan.angles if angle not in earlier.plan.angles]
            aims = aims or ["What the last line of the question asks."]
        await self._reader.read_results(self._search(aims))

    async def _with_rivals(self, plan: Plan) -> Plan:
        """Competitors come from the pages that were found, never from a model's memory."""
        subject = plan.subjects[0] if plan.subjects else self._run.commission.question
        public = [doc for doc in self._reader.docs if not self._library[doc].is_own]
        if not public:
            raise no_sources(self._run, self._shelf(plan))
        names = await self._names(f"Competitors of, or alternatives to: {subject}", public, plan.subjects)
        rivals = [name for name in names if name.casefold() != subject.casefold()][:_MOST_RIVALS]
        if len(plan.subjects) + len(rivals) < 2:
            raise Failure(self._run.phrases("no_rivals", subject=subject))
        self._subjects = asyncio.get_running_loop().create_future()
        self._subjects.set_result((*plan.owners, *rivals))
        await self._reader.read_results(self._search(list(map(_aim_on, rivals))))
        return plan.model_copy(update={"subjects": (*plan.subjects, *rivals)})

    async def _names(self, wanted: str, docs: Sequence[int], subjects: Sequence[str] = ()) -> list[str]:
        (selection,) = await self._reading(docs).select([Need(wanted, subjects)], self._run.commission)
        return await pick_names(self._run.desk, wanted, passages.show(self._library, selection.passages))

    async def _drop_namesakes(self) -> None:
        public = [doc for doc in self._reader.docs if not self._library[doc].is_own]
        if self._assignment.meaning and public:
            others = await namesakes(self._run.desk, self._assignment.meaning, self._library, public)
            self._reader.docs[:] = [
                doc for doc in self._reader.docs if doc not in others or doc not in public
            ]

    async def _fill_in(self, plan: Plan) -> None:
        """One more search for each angle that fewer than two independent sources speak to."""
        needs = [Need(angle.keywords) for angle in plan.angles]
        selections = await self._reading(self._reader.docs).select(needs, self._run.commission)
        thin = [
            angle
            for angle, selection in zip(plan.angles, selections, strict=True)
            if len({publisher_of(self._library[doc].url or "") for doc in selection.matching_docs})
            < _INDEPENDENT_SOURCES
        ]
        if thin:
            # Where nothing at all was found, the topic is at fault and not the angles.
            thin = thin[: _MOST_EXTRA_SEARCHES if self._reader.docs else 1]
            await self._reader.read_results(self._search(list(map(_aim_at, thin))), optional=True)
            await self._drop_namesakes()

    def _reading(self, docs: Sequence[int]) -> Reading:
        return Reading(self._library, list(docs), self._run.tools.settings.context_chars)


def _aim_at(angle: Angle) -> str:
    return f"{angle.heading}: {angle.keywords}"


def _aim_on(subject: str) -> str:
    return f"The own pages of {subject}, and no other subject."
