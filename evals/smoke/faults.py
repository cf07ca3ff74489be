"""What can be counted about a run. Each fault is laid at the door of the specialist whose work it is."""

import re
from collections.abc import Iterator

from evals.smoke.cases import CHAINS, Case
from specialists.state import Turn
from specialists.documents.document import Document
from specialists.documents.formats import WORDS, Format
from specialists.documents.layout import word_count
from specialists.documents.wording import phrases_for
from specialists.evidence.findings import Finding
from specialists.evidence.library import Library
from specialists.record import Record
from specialists.roster import Route, Specialist
from specialists.team.commission import Commission
from specialists.team.writer.writer import NothingPassed


class Fault(Record):
    what: str
    by: Specialist | None = None  # None for the router, the search and the chain as a whole


def faults_of(case: Case, turn: Turn, library: Library, error: Exception | None) -> Iterator[Fault]:
    if turn.route is not case.route:
        yield Fault(what=f"routed to {turn.route}, not {case.route}")
    assignment, document = turn.work.assignment, turn.work.document
    if error:
        if not (case.ends_in == "no document" and _is_for_want_of_evidence(error, turn)):
            yield Fault(what=f"{type(error).__name__}: {error}", by=_at_work(turn))
    elif case.ends_in == "question":
        if not (turn.reply and turn.reply.choices):
            yield Fault(what="did not ask which meaning was meant")
    elif case.ends_in == "no document":
        yield Fault(what="answered, although its subject does not exist")
    elif assignment is None or document is None:
        yield Fault(what="replied without a document")
    else:
        yield from _in_understanding(case, assignment.commission, document)
        yield from _in_chain(turn)
        yield from _in_parts(document)
        yield from _in_citations(document, library)
        yield from _in_specialists(turn, document)


def _is_for_want_of_evidence(error: Exception, turn: Turn) -> bool:
    return isinstance(error, NothingPassed) or phrases_for(turn.language)("no_sources") in str(error)


def _at_work(turn: Turn) -> Specialist | None:
    """Who had the run when it ended. Notes that gave no finding are their author's fault."""
    chain = CHAINS.get(turn.route)
    if chain is None or "shelf" not in turn.stages:
        return None
    unfinished = next((each for each in chain if each not in turn.chain), None)
    return chain[0] if unfinished is Specialist.FORMATTER else unfinished


def _in_understanding(case: Case, commission: Commission, document: Document) -> Iterator[Fault]:
    for name in ("format", "language"):
        if getattr(document, name) != getattr(case, name):
            yield Fault(what=f"its {name} is {getattr(document, name)}, not {getattr(case, name)}")
    if case.time_bound and not commission.time_bound:
        yield Fault(what="was not taken to need recent sources")
    sentences = [*document.sentences, *(cell.evidence for cell in document.matrix if cell.evidence)]
    if not any(re.search(case.mentions, sentence.text) for sentence in sentences):
        yield Fault(what="the figure that was asked for is missing")


def _in_chain(turn: Turn) -> Iterator[Fault]:
    chain = CHAINS.get(turn.route, ())
    if tuple(turn.chain) != chain:
        yield Fault(what=f"its chain was {' → '.join(turn.chain)}")
    announced = len(chain) - 1  # the Formatter never appears
    if len(turn.narration) != announced or not all("→" in line for line in turn.narration.values()):
        yield Fault(what=f"narration is not one line with its handoff for each of {announced} specialists")


def _in_parts(document: Document) -> Iterator[Fault]:
    words, limit = word_count(document, phrases_for(document.language)), WORDS[document.format][1]
    if words > limit:
        yield Fault(what=f"{words} words, over the limit of {limit}", by=Specialist.WRITER)
    parts: dict[str, object] = {"bottom line": document.bottom_line, "sources": document.cited}
    if document.format is not Format.ANSWER:
        parts |= {"title": document.title, "body": document.sections}
        parts |= {"open questions": document.open_questions}
    if missing := [name for name, part in parts.items() if not part]:
        yield Fault(what=f"no {', no '.join(missing)}", by=Specialist.WRITER)


def _in_citations(document: Document, library: Library) -> Iterator[Fault]:
    findings = {finding.id: finding for finding in document.findings}
    for cited in sorted(document.cited):
        if cited not in findings:
            yield Fault(what=f"cites {cited}, which is no finding", by=Specialist.WRITER)
        elif not _is_quoted(findings[cited], library):
            yield Fault(what=f"{cited} does not resolve to lines of a source", by=Specialist.FORMATTER)


def _is_quoted(finding: Finding, library: Library) -> bool:
    lifted = [(quote, library.quote(quote.doc, quote.first, quote.last)) for quote in finding.quotes]
    return bool(lifted) and all(held and (held.text, held.url) == (q.text, q.url) for q, held in lifted)


def _in_specialists(turn: Turn, document: Document) -> Iterator[Fault]:
    rated = [cell for cell in document.matrix if cell.rating != "unknown"]
    if turn.route is Route.COMPARE and len({cell.subject for cell in rated}) < 2:
        yield Fault(what="the matrix rates fewer than two subjects", by=Specialist.COMPETITIVE_ANALYST)
    if not all(cell.evidence and cell.evidence.cites for cell in rated):
        yield Fault(what="a rated cell has no source", by=Specialist.COMPETITIVE_ANALYST)
    if turn.work.analysis and not turn.work.analysis.inferences:
        yield Fault(what="no inference names its findings", by=Specialist.DATA_ANALYZER)
    if turn.work.story and len({beat.role for beat in turn.work.story.beats}) < 2:
        yield Fault(what="the story has no arc", by=Specialist.STORYTELLER)
