"""Each specialist as a step of a chain: what it is handed, and what the thread is told."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from specialists.chains.gathering import gather, gather_more, no_sources
from specialists.chains.handoffs import hand_over
from specialists.chains.noting import TakeNotes, may_search, noted
from specialists.chains.own_material import NOTES_TITLE, workbook_of
from specialists.chains.run import Run
from specialists.chains.situation import with_situation
from specialists.check.addresses import without_addresses
from specialists.documents.document import Document, Unread
from specialists.evidence.findings import Finding, quotes_of
from specialists.evidence.trust import is_own_page
from specialists.failures import Failure
from specialists.team import competitive_analyst as analyst
from specialists.team.computing import Computed, compute, findings_from, plots_from
from specialists.team.data_analyzer import Analysis, analyse
from specialists.team.formatter import format_notes
from specialists.team.notes import Note
from specialists.team.researcher import research
from specialists.team.scouting.planner import Plan, gaps
from specialists.team.storyteller import Story, tell
from specialists.team.uncomputed import uncomputed, with_uncomputed
from specialists.team.writer.materials import Arc, Material, briefing
from specialists.team.writer.writer import write

NoteTaker = Callable[[Run], Awaitable[list[Note]]]

_EXTRA_ROUNDS = 2
_MOST_RECALLED = 40
_OTHER_UNREAD = 3
_MOST_NOTE_LINES = 300


async def researcher(run: Run) -> list[Note]:
    await gather(run)
    return await run.step("research", lambda: _deepened(run, research))


async def competitive_analyst(run: Run) -> list[Note]:
    subjects = (await gather(run)).plan.subjects
    if len(subjects) < 2:
        raise Failure(run.phrases("no_rivals", subject=", ".join(subjects) or "this"))
    return await run.step("assessment", lambda: _deepened(run, analyst.assess))


async def formatter(run: Run, note_taker: NoteTaker) -> list[Finding]:
    """The note taker runs only if there are no findings yet: a follow-up may have brought its own."""
    if run.work.findings is not None:
        return run.work.findings
    notes = await (_own_notes(run) if run.assignment.is_notes else note_taker(run))
    shelf = await gather(run)

    async def produce() -> list[Finding]:
        findings = [*_recalled(run), *await _formatted(run, notes, shelf.plan)]
        is_sourced = any(finding.quotes[0].origin != "question" for finding in findings)
        if not is_sourced and not run.assignment.brought.has_tables and not run.turn.request.watch:
            run.work.shelf = run.work.research = run.work.assessment = None  # so that a retry starts afresh
            raise no_sources(run, shelf)
        return with_situation(findings, run.assignment, run.dossier)

    return await run.step("findings", produce)


async def computing(run: Run) -> list[Computed]:
    async def produce() -> list[Computed]:
        return await compute(run.desk, run.commission, await asyncio.shield(workbook_of(run)))

    return await run.step("computed", produce) if run.assignment.brought.has_tables else []


async def data_analyzer(run: Run, findings: Sequence[Finding]) -> Analysis:
    async def produce() -> Analysis:
        computed = await computing(run)
        figures = findings_from(computed, run.dossier.library, run.dossier.next_finding_number(), run.phrases)
        known = quotes_of(findings)
        new = [figure for figure in figures if figure.quotes[0] not in known]
        gap = without_addresses(uncomputed(computed, run.phrases))
        return await analyse(run.desk, run.commission, [*findings, *new], plots_from(computed), gap)

    hand_over(run, "analysis", findings)
    return await run.step("analysis", produce)


async def storyteller(run: Run, analysis: Analysis) -> Story:
    hand_over(run, "story", analysis)
    return await run.step("story", lambda: tell(run.desk, run.commission, analysis))


async def writer(run: Run, material: Material) -> Document:
    async def produce() -> Document:
        document = await write(run.desk, run.commission, material, run.phrases)
        document = with_uncomputed(run.desk, run.commission, document, run.work.computed or (), run.phrases)
        return document.model_copy(update={"unread": _missed_most(run)})

    passed_on = material if isinstance(material, Analysis) else briefing(material, run.phrases).findings
    hand_over(run, "document", run.work.story or passed_on if isinstance(material, Arc) else passed_on)
    return await run.step("document", produce)


def _missed_most(run: Run) -> tuple[Unread, ...]:
    """Every link of the asker's and every subject's own page, then a few others. Evidence lists them all."""
    if not (shelf := run.work.shelf):
        return ()
    given = run.assignment.brought.links
    vital = [page for page in shelf.unread if page.url in given or is_own_page(page.url, shelf.plan.owners)]
    return (*vital, *[page for page in shelf.unread if page not in vital][:_OTHER_UNREAD])


async def _formatted(run: Run, notes: Sequence[Note], plan: Plan) -> list[Finding]:
    first = run.dossier.next_finding_number()
    return await asyncio.to_thread(
        format_notes, notes, run.dossier.library, plan.subjects, first, plan.makers
    )


async def _deepened(run: Run, take_notes: TakeNotes) -> list[Note]:
    """For "in depth": more rounds, each aimed at the gaps and disagreements of the one before."""
    notes = await noted(run, take_notes)
    shelf = await gather(run)
    covered = shelf.plan
    for _ in range(_EXTRA_ROUNDS if run.assignment.deep and may_search(run) else 0):
        angles = await gaps(run.desk, run.commission.question, covered, await _formatted(run, notes, covered))
        if not angles:
            break
        shelf = run.work.shelf = await gather_more(run, shelf, angles)
        covered = covered.on((*covered.angles, *angles))
        notes = [*notes, *await research(run.desk, run.commission, covered, angles, run.reading(shelf.docs))]
    return notes


async def _own_notes(run: Run) -> list[Note]:
    """The asker's material, taken as notes on itself."""
    sources = {doc: run.dossier.library[doc] for doc in (await gather(run)).docs}
    if any(len(source.lines) > _MOST_NOTE_LINES for source in sources.values()):
        return await researcher(run)  # too long to be notes: someone has to choose from it
    # Pasted notes keep their own shape, in which a mark may stand on a line below its claim.
    return [
        Note(angle="", text=run.assignment.brought.notes, read=((doc, 1, len(source.lines)),))
        if source.title == NOTES_TITLE
        else Note.verbatim(doc, source.lines)
        for doc, source in sources.items()
    ]


def _recalled(run: Run) -> list[Finding]:
    """What a follow-up keeps of the earlier findings. A comparison rates every subject afresh."""
    keeps = run.earlier and run.assignment.intent == "extend" and run.work.assessment is None
    return run.earlier.findings[-_MOST_RECALLED:] if run.earlier and keeps else []
