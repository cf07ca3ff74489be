"""Arithmetic that knows money from percentages."""

from dataclasses import dataclass
from decimal import Decimal


class BadFormula(ValueError):
    """Its message says what is wrong, for the rewrite."""


@dataclass(frozen=True)
class Term:
    value: Decimal
    money: int = 0  # the power of the currency: money over money is a plain ratio
    percent: bool = False
    periods: bool = False  # a rate times it is still a rate
    ratio: bool = False  # "× 100" makes it a percentage


class Arithmetic:
    """Recursive descent over sums, products and parentheses."""

    def __init__(self, tokens: list[str], terms: dict[str, Term], formula: str) -> None:
        self._ahead = ["", *reversed(tokens)]
        self._terms = terms
        self._formula = formula

    def result(self) -> Term:
        term = self._sum()
        self._expect("")
        if term.money not in (0, 1, -1):
            raise BadFormula(f"{self._formula} multiplies money by money.")
        return term

    def _expect(self, token: str) -> None:
        if self._ahead.pop() != token:
            raise BadFormula(f"{self._formula} is not a complete formula.")

    def _sum(self) -> Term:
        left = self._product()
        while self._ahead[-1] in ("+", "−"):
            sign = 1 if self._ahead.pop() == "+" else -1
            right = self._product()
            if left.percent != right.percent and (right if left.percent else left).value != 1:
                raise BadFormula(f"{self._formula} adds a percentage to an amount. Write A × (1 + 20%).")
            left = Term(
                left.value + sign * right.value,
                money=left.money or right.money,
                percent=left.percent or right.percent,
                ratio=left.ratio or right.ratio,
            )
        return left

    def _product(self) -> Term:
        left = self._factor()
        while self._ahead[-1] in ("×", "÷"):
            operator, right = self._ahead.pop(), self._factor()
            left = _multiplied(left, right) if operator == "×" else self._divided(left, right)
        return left

    def _divided(self, left: Term, right: Term) -> Term:
        if not right.value:
            raise BadFormula(f"{self._formula} divides by zero.")
        return Term(
            left.value / right.value,
            money=left.money - right.money,
            percent=left.percent and not right.percent,
            ratio=left.money == right.money,
        )

    def _factor(self) -> Term:
        token = self._ahead[-1]
        if token not in self._terms and token not in ("(", "−"):
            raise BadFormula(f"{self._formula} is not a complete formula.")
        self._ahead.pop()
        if token == "−":
            term = self._factor()
            return Term(-term.value, term.money, term.percent)
        if token == "(":
            term = self._sum()
            self._expect(")")
            return term
        return self._terms[token]


def _multiplied(left: Term, right: Term) -> Term:
    if left.ratio and not left.percent and right.value == (1 if right.percent else 100):
        return Term(left.value, percent=True)
    percent = (left.percent and (right.percent or right.periods)) or (right.percent and left.periods)
    return Term(left.value * right.value, left.money + right.money, percent)
