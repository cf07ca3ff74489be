"""The numbers in a formula: each is copied exactly from the quotes, or is one of a few constants."""

import re
from collections.abc import Collection, Iterable
from decimal import Decimal
from itertools import pairwise

from specialists.check.amounts import Amount
from specialists.check.arithmetic import BadFormula, Term
from specialists.check.figures import unsupported_figures
from specialists.check.numerals import values_of
from specialists.check.reading import read_figures
from specialists.check.units import PERCENT, is_currency

# Operands that need no source: a whole, the calendar, the clock, and changes of unit.
CONSTANTS = frozenset({1, 4, 7, 12, 24, 52, 60, 100, 365, 1000, 1024})

_PRECISE_DIGITS = 4  # with so many, rounding an operand moves no result by a thousandth
_SMALL_CHANGE = re.compile("cent|centime|ct|pence|p")
# Units of one kind, without their plural s, and the constants that convert between them.
_MEASURES = {
    "[kmgtp]i?b|byte": (1000, 1024),
    "sec|second|min|minute|h|hour": (60,),
    "day|week|month|year": (4, 7, 12, 52, 365),
    "[kcm]?m": (100, 1000),
    "[km]?g": (1000,),
}


def read_operands(
    tokens: list[str], formula: str, evidence: str, language: str
) -> tuple[dict[str, Term], str]:
    """Each operand as a term, and one that is money, if any is."""
    operands = {token: _operand(token) for token in tokens if token not in "+−×÷()"}
    signed = {token: f"−{token}" for sign, token in pairwise(tokens) if sign == "−"}
    sourced = {
        token
        for token, amount in operands.items()
        if _is_unrounded(amount, evidence)
        and not all(unsupported_figures(form, evidence) for form in (token, signed.get(token, token)))
    }
    for token, amount in operands.items():
        if token not in sourced and not _is_constant(amount):
            raise BadFormula(f"{token} in {formula} is not in the cited quotes. Copy each figure exactly.")
    if not sourced:
        raise BadFormula(f"{formula} uses no figure from the cited quotes.")
    money = {amount.unit: token for token, amount in operands.items() if is_currency(amount.unit)}
    if len(money) > 1:
        raise BadFormula(f"{formula} mixes currencies.")
    if _mixes_units(operands.values(), has_money=bool(money)):
        raise BadFormula(f"{formula} mixes units. Convert one in the formula, as in (30 ÷ 100).")
    terms = {token: _term(each, evidence, language, token in sourced) for token, each in operands.items()}
    return terms, next(iter(money.values()), "")


def _operand(token: str) -> Amount:
    amounts = read_figures(token).amounts
    if len(amounts) != 1 or not _is_whole_operand(amounts[0], token):
        raise BadFormula(f"{token} is not a number. A formula takes numbers, + − × ÷ and parentheses.")
    return amounts[0]


def _is_whole_operand(amount: Amount, token: str) -> bool:
    """One word may follow, as in "40 seats". Anything more would be shown without being checked."""
    label = token[amount.end :].strip()
    return bool(amount.values) and amount.start == 0 and (not label or label.isalpha())


def _is_constant(amount: Amount) -> bool:
    if amount.unit == PERCENT:
        return amount.values[0] == 100
    return not amount.unit and not CONSTANTS.isdisjoint(amount.values)


def _is_unrounded(amount: Amount, evidence: str) -> bool:
    """A sum would multiply the error. Only digits are compared, since a caption may hold the scale."""
    said = _digits(amount.values)
    held = _digits(value for known in read_figures(evidence).amounts for value in known.values)
    return bool(said & held) or min(map(len, said)) >= _PRECISE_DIGITS


def _digits(values: Iterable[Decimal]) -> set[tuple[int, ...]]:
    return {value.normalize().as_tuple().digits for value in values}


def _mixes_units(operands: Collection[Amount], *, has_money: bool) -> bool:
    """Dollars with cents, or terabytes with gigabytes, and no constant that could convert them."""
    labels = {amount.noun for amount in operands}
    numbers = {amount.values[0] for amount in operands if not amount.unit}
    if has_money and any(map(_SMALL_CHANGE.fullmatch, labels)) and 100 not in numbers:
        return True
    return any(
        sum(bool(re.fullmatch(units, label)) for label in labels) > 1 and numbers.isdisjoint(factors)
        for units, factors in _MEASURES.items()
    )


def _term(amount: Amount, evidence: str, language: str, is_sourced: bool) -> Term:
    value = amount.values[0]
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", amount.digits):
        # "1.500" has two readings, and the sum must use the one that the evidence holds.
        readings = [each * amount.scale for each in values_of(amount.digits, frozenset({language}))]
        held = {each for known in read_figures(evidence).amounts for each in known.values}
        value = next((each for each in [*readings, *amount.values] if each in held), readings[0])
    if amount.unit == PERCENT:
        return Term(value / 100, percent=True)
    return Term(value, money=int(is_currency(amount.unit)), constant=not is_sourced)
