"""The Changes role: holds each of today's findings against the known one that is most like it."""

import re

from tests.standins.claude.mind.checker import NEGATION
from tests.standins.claude.mind.reading import findings_in
from tests.standins.claude.mind.words import likeness


def classify(task):
    known = findings_in(task["known"]).values()
    return "\n".join(
        f"{name}: {_kind(now.claim, known)}" for name, now in findings_in(task["findings"]).items()
    )


def _kind(claim, known):
    before = max(known, key=lambda finding: likeness(finding.claim, claim), default=None)
    if not before or likeness(before.claim, claim) < 0.6:
        return "new"
    if bool(NEGATION.search(claim)) != bool(NEGATION.search(before.claim)):
        return f"contradicted {before.id}"
    return "same" if re.findall(r"\d+", claim) == re.findall(r"\d+", before.claim) else f"changed {before.id}"
