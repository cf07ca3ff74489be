"""The first layer of the check: what code can decide."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal

from specialists.check.addresses import addresses_in
from specialists.check.dates import blanked
from specialists.check.figures import unsupported_figures
from specialists.check.formulas import BadFormula, evaluate_formulas
from specialists.check.reading import read_figures
from specialists.evidence.findings import Finding, grounds_of, quotes_of

_ALL_OF_THEM = re.compile(r"\b(?:the|these|all|die|den|der|alle|les|des|ces|l[oa]s|d?[oa]s|de|i|dei) $", re.I)


@dataclass(frozen=True)
class Draft:
    """A sentence as a model wrote it."""

    text: str
    cites: tuple[str, ...]
    premise: str = ""  # what its place in a table asserts besides: a rating

    def shown(self) -> str:
        return " ".join(
            filter(None, [self.premise, self.text, f"[{', '.join(self.cites)}]" if self.cites else ""])
        )


@dataclass(frozen=True)
class Rejection:
    reason: str


@dataclass
class Rules:
    findings: Mapping[str, Finding]
    language: str
    _derived: list[tuple[set[str], str]] = field(default_factory=list)

    def apply(self, draft: Draft) -> Draft | Rejection:
        """The draft with its formulas worked out, or why it can't stand."""
        if unknown := [cited for cited in draft.cites if cited not in self.findings]:
            return Rejection(f"cites {', '.join(unknown)}, which is not among the findings")
        grounds = grounds_of(quotes_of(self.findings[cited] for cited in draft.cites))
        try:
            worked = evaluate_formulas(draft.text, grounds, self.language)
        except BadFormula as error:
            return Rejection(str(error))
        self._derived += [(set(draft.cites), result) for result in worked.results]
        # A result may be repeated by a sentence that cites all that it was derived from.
        repeatable = (result for cites, result in self._derived if cites <= set(draft.cites))
        stated = self._without_headcount(worked.bare)
        return objection(stated, "\n".join([grounds, *repeatable])) or replace(draft, text=worked.text)

    def _without_headcount(self, text: str) -> str:
        """No source says how many subjects a comparison has, as in "the cheapest of the three"."""
        subjects = len({finding.subject for finding in self.findings.values()} - {""})
        counts = [
            (amount.start, amount.end)
            for amount in read_figures(text).amounts
            if subjects and Decimal(subjects) in amount.values and amount.digits.isalpha() and not amount.unit
            if _ALL_OF_THEM.search(text, 0, amount.start)
        ]
        return blanked(text, counts)


def objection(text: str, grounds: str) -> Rejection | None:
    if addresses_in(text, grounds):
        return Rejection("has an address of its own")
    if figures := unsupported_figures(text, grounds):
        return Rejection(f"the quotes do not hold {', '.join(figures)}")
    return None
