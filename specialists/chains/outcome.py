"""A turn as plain data, for programs: what `specialists ask --json` prints."""

from typing import Any

from specialists.chains.dossier import Turn
from specialists.documents.document import Cell
from specialists.documents.layout import word_count
from specialists.documents.markdown import to_markdown
from specialists.documents.wording import phrases_for
from specialists.documents.words import count_words
from specialists.evidence.findings import Finding

Json = dict[str, Any]


def outcome(turn: Turn) -> Json:
    reply, story = turn.reply, turn.work.story
    document = turn.work.document if reply and reply.kind == "document" else None
    text = to_markdown(reply.page) if reply else ""
    findings = {finding.id: finding for finding in turn.findings}
    result: Json = {
        "route": turn.route,
        "chain": turn.chain,
        "narration": list(turn.narration.values()),
        "text": text,
        "words": word_count(document, phrases_for(document.language)) if document else count_words(text),
        "cut": [cut.model_dump() for cut in turn.cut],
        "findings": list(map(_finding, findings.values())),
        "cost_usd": round(turn.cost_usd, 6),
        "seconds": round(turn.seconds, 2),
        "stages": {stage: round(seconds, 3) for stage, seconds in turn.stages.items()},
        "calls": [call.model_dump() for call in turn.calls],
    }
    if reply and reply.choices:
        result["choices"] = reply.choices
    if document and document.matrix:
        result["matrix"] = [_cell(cell, findings) for cell in document.matrix]
    if story:
        result["story"] = {
            "framework": story.framework,
            "included": [{"id": name, "role": role} for name, role in story.included.items()],
            "omitted": [{"id": name, "reason": reason} for name, reason in story.omitted.items()],
        }
    return result


def _finding(finding: Finding) -> Json:
    quote = finding.quotes[0]
    return {
        "id": finding.id,
        "claim": finding.claim,
        "quote": quote.text,
        "citation": quote.citation,
        "source": quote.title,
        "url": finding.url or "unknown",
        "tier": finding.tier,
        "confidence": finding.confidence,
    }


def _cell(cell: Cell, findings: dict[str, Finding]) -> Json:
    finding = findings[cell.evidence.cites[0]] if cell.evidence else None
    return {
        "subject": cell.subject,
        "dimension": cell.dimension,
        "rating": cell.rating,
        "evidence": cell.evidence.text if cell.evidence else None,
        "url": (finding.url or "unknown") if finding else None,
        "tier": finding.tier if finding else None,
    }
