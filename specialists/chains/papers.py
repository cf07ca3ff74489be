"""The papers behind a document: its evidence, and the version with quotes that is exported."""

from collections import Counter
from collections.abc import Iterator, Sequence

from specialists.chains.dossier import Dossier, Turn
from specialists.check.addresses import without_addresses
from specialists.documents.page import Block, Heading, Items, Note, Page, Paragraph, Quotation, Span, plain
from specialists.documents.wording import Phrases
from specialists.evidence.findings import Finding, Quote
from specialists.failures import Failure
from specialists.team.storyteller import Story


def evidence_page(dossier: Dossier, request_id: str, phrases: Phrases) -> Page:
    turn = _with_document(dossier, request_id, phrases)
    work = turn.work
    inferences = [inference.shown() for inference in work.analysis.inferences] if work.analysis else []
    unread = tuple(page.shown() for page in work.shelf.unread) if work.shelf else ()
    failed = [f"{each.query.title} · {each.error}" for each in work.computed or () if each.result is None]
    return Page(
        blocks=(
            Heading(text=phrases("evidence"), level=1),
            *findings_blocks(turn.findings, phrases),
            *_listing(phrases("inferences_heading"), inferences),
            *([Note(text=phrases("unchecked", specialist=phrases("data-analyzer")))] if inferences else []),
            *(story_blocks(work.story, phrases) if work.story else ()),
            *_listing(phrases("cut"), [f"“{cut.sentence}” · {cut.reason}" for cut in turn.cut]),
            *([Heading(text=phrases("unread")), Items(items=unread)] if unread else []),
            *_listing(phrases("uncomputed"), list(map(without_addresses, failed))),
            *_listing(phrases("account"), _account(turn)),
        )
    )


def export_page(dossier: Dossier, request_id: str | None, phrases: Phrases) -> Page:
    turn = _with_document(dossier, request_id, phrases)
    document = turn.work.document
    assert document
    assert turn.reply
    appendix = (block for quote in document.cited_quotes for block in _quote_blocks(quote, phrases))
    return Page(blocks=(*turn.reply.page.blocks, Heading(text=phrases("quotes")), *appendix))


def findings_blocks(findings: Sequence[Finding], phrases: Phrases) -> Iterator[Block]:
    for finding in findings:
        standing = f" · {phrases(finding.tier)} · {phrases(finding.confidence)} · "
        address = Span(text=finding.url or phrases("unknown").lower(), url=finding.url)
        yield Paragraph(
            text=(Span(text=finding.id, bold=True), Span(text=f" {finding.claim}{standing}"), address)
        )
        for quote in finding.quotes:
            yield from _quote_blocks(quote, phrases)


def story_blocks(story: Story, phrases: Phrases) -> list[Block]:
    beats = [f"{beat.role}: {', '.join(beat.findings)}" for beat in story.beats]
    omitted = [f"{name} {phrases('left_out')}: {reason}" for name, reason in story.omitted.items()]
    return _listing(phrases("story_record"), [story.framework, *beats, *omitted])


def _with_document(dossier: Dossier, request_id: str | None, phrases: Phrases) -> Turn:
    """That request's turn, or else the latest whose document is more than a follow-up's answer."""
    for turn in reversed(dossier.turns):
        if (
            turn.reply
            and turn.reply.kind == "document"
            and (turn.request.id == request_id if request_id else turn.is_main)
        ):
            return turn
    raise Failure(phrases("no_document"))


def _quote_blocks(quote: Quote, phrases: Phrases) -> Iterator[Block]:
    page = phrases("page", page=quote.page) if quote.page else ""
    where = " · ".join(
        filter(None, [quote.citation, page, quote.heading, str(quote.date or ""), quote.query])
    )
    yield Quotation(text="\n".join(filter(None, [quote.header, quote.text])))
    yield Paragraph(text=(Span(text=quote.title, url=quote.link, italic=True), Span(text=f" · {where}")))


def _account(turn: Turn) -> list[str]:
    calls, usd = (
        Counter(call.purpose for call in turn.calls),
        dict.fromkeys((c.purpose for c in turn.calls), 0.0),
    )
    for call in turn.calls:
        usd[call.purpose] += call.usd
    stages = " · ".join(f"{stage} {seconds:.1f} s" for stage, seconds in turn.stages.items())
    return [stages, *(f"{purpose} × {calls[purpose]}: ${spent:.4f}" for purpose, spent in usd.items())]


def _listing(heading: str, lines: Sequence[str]) -> list[Block]:
    items = tuple(plain(line) for line in lines if line)
    return [Heading(text=heading), Items(items=items)] if items else []
