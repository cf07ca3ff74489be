"""Has notes taken on every angle, and meanwhile searches again for the angles that have too few sources."""

from collections.abc import Callable, Coroutine, Sequence

from specialists.chains.dossier import Shelf
from specialists.chains.gathering import gather, gather_more
from specialists.chains.run import Run
from specialists.evidence.passages import Need
from specialists.model.desk import Desk
from specialists.sources.sites import publisher_of
from specialists.tasks import together
from specialists.team.commission import Commission
from specialists.team.notes import Note, Reading
from specialists.team.scouting.planner import Angle, Plan

TakeNotes = Callable[[Desk, Commission, Plan, Sequence[Angle], Reading], Coroutine[None, None, list[Note]]]

_INDEPENDENT_SOURCES = 2
_MOST_EXTRA_SEARCHES = 4


async def noted(run: Run, take_notes: TakeNotes) -> list[Note]:
    """An angle for which the search finds more is noted afresh. One that finds nothing has cost no time."""
    shelf = await gather(run)
    plan = shelf.plan

    async def afresh() -> list[Note]:
        angles = await _fill_in(run, shelf) if may_search(run) else []
        fuller = run.reading((await gather(run)).docs)
        return await take_notes(run.desk, run.commission, plan, angles, fuller) if angles else []

    first = take_notes(run.desk, run.commission, plan, plan.angles, run.reading(shelf.docs))
    notes, better = await together([first, afresh()])
    by_angle = {note.angle: note for note in [*notes, *better]}
    ordered = (by_angle[angle.heading] for angle in plan.angles if angle.heading in by_angle)
    return [*(note for note in notes if not note.angle), *ordered]


def may_search(run: Run) -> bool:
    """A second note taker, called by `just run the …`, works on the pages that the first one read."""
    return run.assignment.needs_web and not (run.has_begun("research") and run.has_begun("assessment"))


async def _fill_in(run: Run, shelf: Shelf) -> list[Angle]:
    """Search for each angle that too few independent sources speak to. Returns those that gained a page."""
    library, before = run.dossier.library, await _speaking_to(run, shelf, shelf.plan.angles)
    thin = [
        angle
        for angle, docs in before.items()
        if len({publisher_of(library[doc].url or "") for doc in docs}) < _INDEPENDENT_SOURCES
    ][:_MOST_EXTRA_SEARCHES]
    if not thin:
        return []
    run.work.shelf = await gather_more(run, shelf, thin)
    after = await _speaking_to(run, run.work.shelf, thin)
    return [angle for angle in thin if after[angle] - before[angle]]


async def _speaking_to(run: Run, shelf: Shelf, angles: Sequence[Angle]) -> dict[Angle, set[int]]:
    selections = await run.reading(shelf.docs).select(
        [Need(angle.keywords) for angle in angles], run.commission
    )
    return {angle: selection.matching_docs for angle, selection in zip(angles, selections, strict=True)}
