"""The Data Analyzer: pairs of findings that speak of the same things."""

from itertools import combinations

from tests.standins.claude.mind.reading import findings_in
from tests.standins.claude.mind.words import cited, clause, likeness

_OPENINGS = ("The pattern is", "The tension is", "The implication is", "The risk is")


def infer(task):
    findings = list(findings_in(task["findings"]).values())[:60]
    findings = [finding for finding in findings if finding.is_computed] or findings
    pairs = sorted(combinations(findings, 2), key=lambda pair: -likeness(pair[0].claim, pair[1].claim))
    used, inferences = set(), []
    for pair in [*pairs, *((finding,) for finding in findings)]:
        ids = [finding.id for finding in pair]
        if len(inferences) < len(_OPENINGS) and used.isdisjoint(ids):
            used.update(ids)
            facts = ", while ".join(dict.fromkeys(clause(finding.sentences[0]) for finding in pair))
            inferences.append(cited(f"{_OPENINGS[len(inferences)]} that {facts}", *ids))
    return "\n".join([*inferences, "? Would the same hold in your own case?", "? What would change it?"])
