"""The Storyteller: an arc over most of the findings, and a record of the rest."""

import re

from tests.standins.claude.mind.reading import findings_in
from tests.standins.claude.mind.words import cited, count

_AGAINST = re.compile(r"\b(not|limit\w*|risk\w*|problem\w*|difficult|cannot|only|but)\b")
_STORY_WORDS = 120


def tell(task):
    findings = list(findings_in(task["findings"]).values())
    kept = findings[: max(len(findings) * 5 // 6, 1)]
    against = sorted(kept[1:], key=lambda finding: not _AGAINST.search(finding.claim))[: len(kept) // 4]
    rest = [finding for finding in kept[1:] if finding not in against]
    beats = {
        "hook": kept[:1],
        "complication": against,
        "evidence": rest[:-3],
        "peak": rest[-3:-1],
        "resolution": rest[-1:],
    }
    record = [f"{role}: {', '.join(finding.id for finding in beat)}" for role, beat in beats.items() if beat]
    if left_out := findings[len(kept) :]:
        record.append(f"left out {', '.join(finding.id for finding in left_out)}: adds little to the case")
    prose = []
    for finding in (finding for beat in beats.values() for finding in beat[:3]):
        if count(" ".join(prose)) < _STORY_WORDS:
            prose.append(cited(finding.sentences[0], finding.id))
    return "\n".join([f"Framework: {task['framework'] or 'SCQA'}", *record, "", " ".join(prose)])
