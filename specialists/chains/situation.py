"""The question as a source, for what the asker says of their own case."""

from collections.abc import Sequence

from specialists.chains.dossier import Assignment, Dossier
from specialists.evidence.findings import Finding
from specialists.sources.text import Line, SourceText

_TITLE = "The question"


def with_situation(findings: Sequence[Finding], assignment: Assignment, dossier: Dossier) -> list[Finding]:
    """The findings, with all that the asker has said so far in place of what they had said before."""
    if not assignment.situation:
        return list(findings)
    said = " ".join(" ".join([assignment.commission.question, *assignment.commission.wishes]).split())
    doc = dossier.library.add(SourceText(title=_TITLE, origin="question", lines=(Line(said),)))
    quote = dossier.library.quote(doc, 1, 1)
    assert quote
    number = max([dossier.next_finding_number(), *(int(finding.id[1:]) + 1 for finding in findings)])
    quotes = (quote.model_copy(update={"tier": "primary"}),)
    situation = Finding(id=f"S{number}", claim=said, quotes=quotes, tier="primary", confidence="high")
    return [*(finding for finding in findings if finding.quotes[0].title != _TITLE), situation]
