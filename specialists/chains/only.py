"""`just run the <specialist>`: that specialist's own output, with its citations as links."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from specialists.chains.chains import CHAINS
from specialists.chains.gathering import gather, no_sources
from specialists.chains.papers import findings_blocks, story_blocks
from specialists.chains.replies import delivery
from specialists.chains.run import Run
from specialists.chains.steps import competitive_analyst, data_analyzer, formatter, researcher, storyteller
from specialists.check.addresses import without_addresses
from specialists.documents.page import Block, Heading, Note, Page, Paragraph, Span
from specialists.documents.references import References
from specialists.evidence.citations import FINDING_MARK, LINE_MARK, cited_ids, cited_lines, unadorned
from specialists.evidence.findings import Finding, Quote, grounds_of, quotes_of
from specialists.host import Reply
from specialists.roster import Route, Specialist
from specialists.team import notes


async def only(run: Run, specialist: Specialist) -> Reply:
    if specialist is Specialist.WRITER:  # whose output is a document, and so is checked like any other
        return await delivery(run, await CHAINS[run.assignment.basis or Route.RESEARCH].play(run))
    references = References(run.phrases)
    blocks = [*await _output(run, specialist, references), *references.blocks()]
    unchecked = Note(text=run.phrases("unchecked", specialist=run.phrases(specialist)))
    return Reply(kind="notes", page=Page(blocks=(*blocks, unchecked)), language=run.commission.language)


async def _output(run: Run, specialist: Specialist, references: References) -> list[Block]:
    if specialist is Specialist.RESEARCHER:
        return await _notes(run, await researcher(run), references)
    if specialist is Specialist.COMPETITIVE_ANALYST:
        return await _notes(run, await competitive_analyst(run), references)
    findings = await formatter(
        run, competitive_analyst if run.assignment.basis is Route.COMPARE else researcher
    )
    if specialist is Specialist.FORMATTER:
        return list(findings_blocks(findings, run.phrases))
    analysis = await data_analyzer(run, findings)
    if specialist is Specialist.DATA_ANALYZER:
        lines = [*(inference.shown() for inference in analysis.inferences), *analysis.open_questions]
        figures = [f"{f.claim} [{f.id}]" for f in analysis.findings if f.quotes[0].query]
        return list(_on_findings([*figures, *lines], analysis.findings, references))
    story = await storyteller(run, analysis)
    return [
        *_on_findings(story.prose.splitlines(), analysis.findings, references),
        *story_blocks(story, run.phrases),
    ]


async def _notes(run: Run, taken: Sequence[notes.Note], references: References) -> list[Block]:
    shelf = await gather(run)

    def quotes(marks: str) -> Iterator[Quote]:
        for doc, first, last in cited_lines(marks):
            quote = run.dossier.library.quote(doc, first or 1, last or 1, shelf.plan.owners)
            if quote and doc in shelf.docs:
                yield quote

    if not any(note.text for note in taken):
        raise no_sources(run, shelf)
    return [
        block
        for note in taken
        for block in (
            Heading(text=without_addresses(note.angle)),
            *_linked(note.text.splitlines(), LINE_MARK, quotes, references),
        )
    ]


def _on_findings(
    lines: Sequence[str], findings: Sequence[Finding], references: References
) -> Iterator[Block]:
    def quotes(marks: str) -> list[Quote]:
        return quotes_of(finding for finding in findings if finding.id in cited_ids(marks))

    return _linked(lines, FINDING_MARK, quotes, references)


def _linked(
    lines: Sequence[str],
    mark: re.Pattern[str],
    quotes: Callable[[str], Iterable[Quote]],
    references: References,
) -> Iterator[Block]:
    for typed in lines:
        grounds = grounds_of(quotes("".join(mark.findall(typed))))
        line = unadorned(without_addresses(typed, grounds)).lstrip("#-*• ")
        spans: list[Span] = []
        for text, marks in zip(mark.split(line), [*mark.findall(line), ""], strict=True):
            spans += [*([Span(text=text.rstrip())] if text.strip() else []), *references.marks(quotes(marks))]
        if spans:
            yield Paragraph(text=tuple(spans))
