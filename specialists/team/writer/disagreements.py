"""Finds sources that give different figures for one thing, so that a document can't show just one of them."""

import re
from collections.abc import Iterator, Sequence, Set
from itertools import combinations

from specialists.check.figures import unsupported_figures
from specialists.check.reading import read_figures
from specialists.evidence.findings import Finding, Quote
from specialists.evidence.terms import terms

_YEAR = re.compile(r"\b(?:in|for|by|of|since) ((?:19|20)\d\d)\b", re.IGNORECASE)
_NAME = re.compile(r"(?:[A-Z][\w+#]*|\bversion)[ -]$")
_LEAST_WORDS = 3
_MOST = 3


def disagreements(findings: Sequence[Finding], cited: Set[str]) -> tuple[tuple[Quote, Quote], ...]:
    """Only claims that are the same but for their figures. Subtler cases are left to the specialists."""
    alike: dict[frozenset[str], list[Finding]] = {}
    for finding in findings:
        words = frozenset(term for term in terms(finding.claim) if not term.isdigit())
        if len(words) >= _LEAST_WORDS and finding.quotes[0].origin != "query":
            alike.setdefault(words | {finding.subject, *_numbered_names(finding.claim)}, []).append(finding)
    pairs = (pair for group in alike.values() for pair in combinations(group, 2))
    return tuple((a.quotes[0], b.quotes[0]) for a, b in pairs if cited & {a.id, b.id} and _differ(a, b))[
        :_MOST
    ]


def _numbered_names(claim: str) -> Iterator[str]:
    """Python 3.12 and 3.13, or the second and the third edition, are two subjects."""
    for amount in read_figures(claim).amounts:
        follows_a_name = not amount.unit and _NAME.search(claim[: amount.start])
        if amount.version or amount.ordinal or follows_a_name:
            yield amount.digits


def _differ(one: Finding, other: Finding) -> bool:
    if one.quotes[0].source == other.quotes[0].source:
        return False
    theirs, ours = unsupported_figures(one.claim, other.claim), unsupported_figures(other.claim, one.claim)
    # Revenue in two different years is no disagreement; two different founding years are.
    is_series = _YEAR.findall(one.claim) != _YEAR.findall(other.claim) and len(theirs) > 1
    return bool(theirs and ours) and not is_series
