"""Fills a run's shelf: finds and reads what its plan needs, and no more."""

import asyncio
from collections.abc import Iterable, Sequence

from specialists.chains.dossier import Shelf
from specialists.chains.own_material import read_own_material
from specialists.chains.run import Run
from specialists.chains.scoping import scope
from specialists.documents.document import Unread
from specialists.evidence import passages
from specialists.evidence.passages import Need
from specialists.evidence.terms import mentions
from specialists.failures import Failure
from specialists.roster import Route
from specialists.tasks import together
from specialists.team.scouting.names import namesakes, pick_names
from specialists.team.scouting.planner import Angle, Plan
from specialists.team.scouting.reader import Reader
from specialists.team.scouting.searches import Search

_MOST_LINKS = 10
_MOST_RIVALS = 4
_QUERY_SECONDS = 1  # for an opening search to say what it looks for


async def gather(run: Run) -> Shelf:
    return await run.step("shelf", lambda: _Gathering(run).everything())


async def gather_more(run: Run, shelf: Shelf, angles: Sequence[Angle]) -> Shelf:
    """The shelf after another round, aimed at these angles."""
    return await _Gathering(run).more(shelf, angles)


def could_not_read(run: Run, unread: Iterable[Unread]) -> str:
    pages = "; ".join(f"{page.url} ({page.reason})" for page in unread)
    return pages and run.phrases("could_not_read", pages=pages)


def no_sources(run: Run, shelf: Shelf) -> Failure:
    phrases = run.phrases
    lines = [
        phrases("no_sources"),
        phrases("searched", queries="; ".join(shelf.queries)) if shelf.queries else "",
        could_not_read(run, shelf.unread),
    ]
    return Failure("\n".join(filter(None, lines)))


class _Gathering:
    def __init__(self, run: Run) -> None:
        self._run, self._assignment, self._library = run, run.assignment, run.dossier.library
        self._is_comparison = run.assignment.basis is Route.COMPARE
        self._earlier = run.earlier.work.shelf if run.earlier and run.assignment.intent == "extend" else None
        # All that a search may be told.
        self._question = "\n".join(filter(None, [run.commission.question, run.assignment.meaning]))
        self._owners: asyncio.Future[list[str]] = asyncio.get_running_loop().create_future()
        self._reader = Reader(
            run.desk,
            run.tools.web,
            self._library,
            run.assignment.choice,
            fresh=run.commission.time_bound,
            subjects=lambda: asyncio.shield(self._owners),
            on_read=run.report_progress,
            docs=run.pages_read,
        )

    async def everything(self) -> Shelf:
        await self._start_from_what_is_there()
        reading_links = self._reader.read_links(self._assignment.brought.links[:_MOST_LINKS])
        opening = self._opening()
        await together([reading_links, self._reader.read_results(opening), self._follow_plan(opening)])
        plan = await self._plan()
        if self._is_comparison and len(plan.subjects) < 2:
            plan = await self._with_rivals(plan)
        await self._drop_namesakes()
        if self._assignment.needs_web and not self._reader.docs:
            # Where nothing at all was found, the topic is at fault and not the angles: one more try will do.
            await self._search_for(plan.angles[:1])
        shelf = self._shelf(plan)
        if not shelf.docs:
            raise no_sources(self._run, shelf)
        return shelf

    async def more(self, shelf: Shelf, angles: Sequence[Angle]) -> Shelf:
        self._reader.docs[:], self._reader.unread[:] = shelf.docs, shelf.unread
        self._owners.set_result(list(shelf.plan.owners))
        self._name(shelf.plan.subjects)
        await self._search_for(angles)
        return self._shelf(shelf.plan)

    async def _start_from_what_is_there(self) -> None:
        own = [self._library.add(source) for source in await read_own_material(self._run)]
        self._reader.docs[:] = dict.fromkeys([*(self._earlier.docs if self._earlier else ()), *own])
        if self._assignment.points_at_names and own:
            names = await self._names(self._question, own)
            self._name(names[: self._run.tools.settings.max_subjects + 1])  # one too many gets a refusal
        elif self._earlier:
            self._name(self._earlier.plan.subjects)
        elif self._run.turn.request.watch and (watched := self._run.earlier) and watched.work.shelf:
            self._name(watched.work.shelf.plan.subjects)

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
        is_narrowed = self._question != run.commission.question or choice.only
        if is_wanted and run.opening_searches and not is_narrowed:
            return run.opening_searches
        for search in run.opening_searches:
            search.cancel()
        return run.searches.opening(self._question, choice) if is_wanted else []

    async def _search(self, aims: Sequence[str], *, optional: bool = False) -> None:
        searches = self._run.searches.start(self._question, aims, self._assignment.choice)
        await self._reader.read_results(searches, optional=optional)

    async def _search_for(self, angles: Sequence[Angle]) -> None:
        await self._search([angle.shown() for angle in angles], optional=True)
        await self._drop_namesakes()

    async def _plan(self) -> Plan:
        only_tables = {self._library[doc].origin for doc in self._reader.docs} == {"query"}
        if self._assignment.is_notes or (only_tables and not self._assignment.needs_web):
            return Plan(subjects=(), angles=())
        return await scope(self._run, self._question, self._earlier.plan if self._earlier else None)

    async def _follow_plan(self, opening: Sequence[Search]) -> None:
        """Search for what only the plan can name: further subjects, or what a follow-up adds."""
        plan, searches = await self._plan(), self._run.searches
        self._owners.set_result(list(plan.owners))
        if self._assignment.needs_web and self._earlier:
            await self._search(searches.aims_beyond(self._earlier.plan, plan))
        elif self._assignment.needs_web and self._is_comparison:
            if opening and searches.unsearched(plan.subjects):
                await asyncio.wait(opening, timeout=_QUERY_SECONDS)
            await self._search(searches.aims_on(searches.unsearched(plan.subjects)), optional=True)

    async def _with_rivals(self, plan: Plan) -> Plan:
        """Competitors come from the pages that were found, never from a model's memory."""
        subject = plan.subjects[0] if plan.subjects else "this"
        wanted = ", ".join(plan.subjects) or self._question
        if not (public := self._public_docs()):
            raise no_sources(self._run, self._shelf(plan))
        names = await self._names(f"Competitors of, or alternatives to: {wanted}", public, plan.subjects)
        rivals = [name for name in names if name.casefold() != subject.casefold()][:_MOST_RIVALS]
        if len(plan.subjects) + len(rivals) < 2:
            raise Failure(self._run.phrases("no_rivals", subject=subject))
        self._owners.result().extend(rivals)
        await self._search(self._run.searches.aims_on(rivals))
        return plan.model_copy(update={"subjects": (*plan.subjects, *rivals)})

    async def _names(self, wanted: str, docs: Sequence[int], subjects: Sequence[str] = ()) -> list[str]:
        (selection,) = await self._run.reading(docs).select([Need(wanted, subjects)], self._run.commission)
        return await pick_names(self._run.desk, wanted, passages.show(self._library, selection.passages))

    async def _drop_namesakes(self) -> None:
        if self._assignment.needs_web and self._assignment.meaning and (public := self._public_docs()):
            others = await namesakes(self._run.desk, self._assignment.meaning, self._library, public)
            self._reader.docs[:] = [doc for doc in self._reader.docs if doc not in others & set(public)]

    def _public_docs(self) -> list[int]:
        return [doc for doc in self._reader.docs if not self._library[doc].is_own]
