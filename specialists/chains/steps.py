"""Each specialist as a step of a chain: what it is handed, and what the thread is told."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from specialists.chains.dossier import Shelf
from specialists.chains.gathering import gather, gather_more, no_sources
from specialists.chains.intake import asked
from specialists.chains.own_material import workbook_of
from specialists.chains.run import Run
from specialists.documents.document import Document, Unread
from specialists.evidence.findings import Finding, quotes_of
from specialists.evidence.trust import is_own_page
from specialists.roster import Specialist
from specialists.sources.sites import links_in
from specialists.sources.text import Line, SourceText
from specialists.team import competitive_analyst as analyst
from specialists.team.computing import Computed, compute, findings_from, plots_from
from specialists.team.data_analyzer import Analysis, analyse
from specialists.team.formatter import format_notes
from specialists.team.notes import Note, Reading
from specialists.team.researcher import research
from specialists.team.scouting.planner import Plan, gaps
from specialists.team.storyteller import Story, tell
from specialists.team.writer.materials import Arc, Material, briefing
from specialists.team.writer.writer import write

NoteTaker = Callable[[Run], Awaitable[list[Note]]]

_EXTRA_ROUNDS = 2
_MOST_RECALLED = 40
_OTHER_UNREAD = 3
_MOST_NOTE_LINES = 300


async def researcher(run: Run) -> list[Note]:
    shelf = await gather(run)

    async def produce() -> list[Note]:
        return await _deepened(
            run, await research(run.desk, run.commission, shelf.plan, _reading(run, shelf))
        )

    return await run.step("research", produce)


async def competitive_analyst(run: Run) -> list[Note]:
    shelf = await gather(run)

    async def produce() -> list[Note]:
        notes = await analyst.assess(run.desk, run.commission, shelf.plan, _reading(run, shelf))
        return await _deepened(run, notes)

    return await run.step("assessment", produce)


async def formatter(run: Run, note_taker: NoteTaker) -> list[Finding]:
    """The note taker runs only if there are no findings yet: a follow-up may have brought its own."""
    if run.work.findings is not None:
        return run.work.findings
    notes = await (_own_notes(run) if run.assignment.is_notes else note_taker(run))
    shelf = await gather(run)

    async def produce() -> list[Finding]:
        findings = [*_recalled(run), *await _formatted(run, notes, shelf.plan)]
        if not findings and not run.assignment.has_tables and not run.turn.request.watch:
            run.work.shelf = run.work.research = run.work.assessment = None  # so that a retry starts afresh
            raise no_sources(run, shelf)
        return [*findings, *_situation(run, findings)]

    return await run.step("findings", produce)


async def computing(run: Run) -> list[Computed]:
    async def produce() -> list[Computed]:
        return await compute(run.desk, run.commission, await asyncio.shield(workbook_of(run)))

    return await run.step("computed", produce) if run.assignment.has_tables else []


async def data_analyzer(run: Run, findings: Sequence[Finding]) -> Analysis:
    async def produce() -> Analysis:
        computed = await computing(run)
        figures = findings_from(computed, run.dossier.library, run.dossier.next_finding_number())
        return await analyse(run.desk, run.commission, [*findings, *figures], plots_from(computed))

    _hand_over(run, Specialist.DATA_ANALYZER, findings)
    return await run.step("analysis", produce)


async def storyteller(run: Run, analysis: Analysis) -> Story:
    _hand_over(run, Specialist.STORYTELLER, analysis)
    return await run.step("story", lambda: tell(run.desk, run.commission, analysis))


async def writer(run: Run, material: Material) -> Document:
    async def produce() -> Document:
        document = await write(run.desk, run.commission, material, run.phrases)
        return document.model_copy(update={"unread": _missed_most(run)})

    passed_on = material if isinstance(material, Analysis | Arc) else briefing(material, run.phrases).findings
    _hand_over(run, Specialist.WRITER, passed_on)
    return await run.step("document", produce)


def _missed_most(run: Run) -> tuple[Unread, ...]:
    """Every link of the asker's and every subject's own page, then a few others. Evidence lists them all."""
    if not (shelf := run.work.shelf):
        return ()
    given = links_in(run.commission.question)
    vital = [page for page in shelf.unread if page.url in given or is_own_page(page.url, shelf.plan.subjects)]
    return (*vital, *[page for page in shelf.unread if page not in vital][:_OTHER_UNREAD])


def _hand_over(run: Run, to: Specialist, work: Sequence[Finding] | Analysis | Arc) -> None:
    """Only work done in this run is handed over: the first specialist has the "before" line."""
    if not run.turn.chain or run.turn.chain[0] is to:
        return
    phrases, specialist = run.phrases, run.phrases(to)
    findings = work.findings if isinstance(work, Analysis | Arc) else work
    counted = phrases.count("findings", len(findings))
    if isinstance(work, Arc):
        omitted = len(run.work.story.omitted) if run.work.story else 0
        text = phrases(
            "handoff_story",
            framework=work.framework,
            findings=counted,
            omitted=omitted,
            specialist=specialist,
        )
    elif isinstance(work, Analysis):
        inferences = phrases.count("inferences", len(work.inferences))
        text = phrases("handoff_inferences", inferences=inferences, findings=counted, specialist=specialist)
    else:
        text = phrases(
            "handoff_findings", findings=counted, sources=sources_of(run, findings), specialist=specialist
        )
    run.narrate(to, text)


def sources_of(run: Run, findings: Sequence[Finding]) -> str:
    return run.phrases.count("sources", len({quote.source for quote in quotes_of(findings)}))


def _reading(run: Run, shelf: Shelf) -> Reading:
    return Reading(run.dossier.library, shelf.docs, run.tools.settings.context_chars)


async def _formatted(run: Run, notes: Sequence[Note], plan: Plan) -> list[Finding]:
    first = run.dossier.next_finding_number()
    return await asyncio.to_thread(format_notes, notes, run.dossier.library, plan.subjects, first)


async def _deepened(run: Run, notes: list[Note]) -> list[Note]:
    """For "in depth": more rounds, each aimed at the gaps and disagreements of the one before."""
    shelf = await gather(run)
    covered = shelf.plan
    for _ in range(_EXTRA_ROUNDS if run.assignment.deep and run.assignment.needs_web else 0):
        angles = await gaps(run.desk, run.commission.question, covered, await _formatted(run, notes, covered))
        if not angles:
            break
        shelf = run.work.shelf = await gather_more(run, shelf, angles)
        covered = Plan(subjects=covered.subjects, angles=(*covered.angles, *angles))
        this_round = Plan(subjects=covered.subjects, angles=angles)
        notes = [*notes, *await research(run.desk, run.commission, this_round, _reading(run, shelf))]
    return notes


async def _own_notes(run: Run) -> list[Note]:
    """The asker's material, taken as notes on itself."""
    sources = {doc: run.dossier.library[doc] for doc in (await gather(run)).docs}
    if any(len(source.lines) > _MOST_NOTE_LINES for source in sources.values()):
        return await researcher(run)  # too long to be notes: someone has to choose from it
    # Pasted notes keep their own shape, in which a mark may stand on a line below its claim.
    return [
        Note(angle="", text=asked(run.turn).text, read=((doc, 1, len(source.lines)),))
        if source.origin == "notes"
        else Note.verbatim(doc, source.lines)
        for doc, source in sources.items()
    ]


def _recalled(run: Run) -> list[Finding]:
    """What a follow-up keeps of the earlier findings. A comparison rates every subject afresh."""
    keeps = run.earlier and run.assignment.intent == "extend" and run.work.assessment is None
    return run.earlier.findings[-_MOST_RECALLED:] if run.earlier and keeps else []


def _situation(run: Run, findings: Sequence[Finding]) -> list[Finding]:
    """The question is a source for what the asker says of their own case."""
    question = " ".join(run.commission.question.split())
    if not run.assignment.situation:
        return []
    library = run.dossier.library
    quote = library.quote(
        library.add(SourceText(title="The question", origin="question", lines=(Line(question),))), 1, 1
    )
    assert quote
    number = max([run.dossier.next_finding_number(), *(int(finding.id[1:]) + 1 for finding in findings)])
    return [Finding(id=f"S{number}", claim=question, quotes=(quote,), tier="primary", confidence="high")]
