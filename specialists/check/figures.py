"""Whether the evidence holds each figure and date of a sentence."""

import re
from collections.abc import Iterator
from decimal import Decimal

from specialists.check.amounts import Amount, Hedge, times
from specialists.check.dates import Date, Day, Time
from specialists.check.reading import Reading, read_figures
from specialists.check.units import PERCENT, POINTS, is_currency, may_be_alike

# How far a rounded figure may lie from the true one, as a share of it.
ROUNDED = Decimal("0.05")  # to the last digit written: 38.8 as 39
ROUNDED_TO_ZEROS = Decimal("0.01")  # a measure, never a count, with no hedge: 3700.66 as 3,700
HEDGED = Decimal("0.1")  # "about 2,000"
BOUNDED = Decimal("0.25")  # "over 100", which is true of all above it

_COUNTS_NOTHING = re.compile(".{0,2}|the|and|that|for|with|can|look|time|party|thing|way|more")
_MEASURES = {"kb", "mb", "gb", "tb", "pb", "second", "minute", "hour", "day", "week", "month", "year"}
_MERE_TAGS = ("x", "no", "fy", "top")


def unsupported_figures(sentence: str, evidence: str) -> list[str]:
    """The figures and dates of `sentence`, as written there, that `evidence` does not hold."""
    said = read_figures(sentence)
    if not (said.dates or said.times or said.amounts):
        return []
    known = read_figures(evidence)
    missing: list[Date | Time | Amount] = [
        *(date for date in said.dates if not any(_holds_day(known, day) for day in date.readings)),
        *(time for time in said.times if not any(time.minutes & other.minutes for other in known.times)),
        *(amount for amount in said.amounts if not _holds_amount(known, amount)),
    ]
    missing.sort(key=lambda figure: figure.start)
    return list(dict.fromkeys(sentence[figure.start : figure.end] for figure in missing))


def _years(known: Reading) -> set[int]:
    dated = {day.year for date in known.dates for day in date.readings if day.year}
    return dated | {int(amount.digits) for amount in known.amounts if amount.is_year and not amount.decade}


def _holds_day(known: Reading, said: Day) -> bool:
    days = [day for date in known.dates for day in date.readings]
    years = {day.year for day in days if day.month == said.month and said.day in (None, day.day)}
    if said.year is None or said.year in years:
        return bool(years)
    # A quote often says "on 4 March", and leaves the year to its context.
    return years == {None} and said.year in _years(known)


def _holds_amount(known: Reading, said: Amount) -> bool:
    if said.decade:
        return _holds_decade(known, said)
    if said.is_year and int(said.digits) in _years(known):
        return True
    if any(_supports(amount, said) for amount in known.amounts):
        return True
    # Names and idioms are figures only where the evidence has another number in the same place.
    if said.stem and not said.is_year:
        return all(amount.stem != said.stem for amount in known.amounts)
    if said.idiomatic:
        return not any(_contradicts(amount, said) for amount in known.amounts)
    return False


def _holds_decade(known: Reading, said: Amount) -> bool:
    century = len(said.digits) == 4 and said.digits.endswith("00") and said.digits != "2000"
    span = re.compile(rf"(?:\d\d)?{said.digits[: -2 if century else -1]}\d{{{2 if century else 1}}}")
    return any(span.fullmatch(str(year)) for year in _years(known)) or any(
        amount.decade and (said.digits.endswith(amount.digits) or amount.digits.endswith(said.digits))
        for amount in known.amounts
    )


def _contradicts(known: Amount, said: Amount) -> bool:
    alike = known.noun == said.noun and known.ordinal == said.ordinal
    return alike and not known.is_year and not _COUNTS_NOTHING.fullmatch(said.noun)


def _supports(known: Amount, said: Amount) -> bool:
    if not known.values or (said.version and not re.search(r"\.\d{3}$", known.digits)):
        return f"{known.digits.replace(',', '.')}.".startswith(f"{said.digits.replace(',', '.')}.")
    if known.stem not in ("", said.stem, said.name, *_MERE_TAGS) and not said.ordinal:
        return False
    if known.noun != said.noun and {known.noun, said.noun} <= _MEASURES:
        return False
    if known.negative != said.negative and not (said.falls if known.negative else known.falls):
        return False
    return any(
        _same_unit(unit, known, said) and _rounds_to(value, stated, said)
        for value, unit in _meanings(known)
        for stated in said.values
    )


def _meanings(known: Amount) -> Iterator[tuple[Decimal, str]]:
    """Each value and unit that a figure may have, given its captions."""
    bare = not known.noun and known.scale == 1
    for value in known.values:
        if not (bare and known.cell.scaled) or known.unit == PERCENT:
            yield value, known.unit
        for caption in known.cell.captions if bare else ():
            if not known.unit or (is_currency(known.unit) and caption.unit in ("", known.unit)):
                yield times(value, caption.scale), known.unit or caption.unit
        if bare and not known.unit and 0 < value < 1:
            yield value.scaleb(2), PERCENT


def _same_unit(unit: str, known: Amount, said: Amount) -> bool:
    if unit or not said.unit:
        return may_be_alike(unit, said.unit) or (not said.unit and not known.unit and unit != PERCENT)
    if said.unit == PERCENT:
        return known.cell.unlabelled
    if said.unit == POINTS:
        return known.noun in ("", "point")
    # A bare number may be money, unless a caption has named the currency.
    return not known.noun and not any(is_currency(caption.unit) for caption in known.cell.captions)


def _last_place(value: Decimal) -> Decimal:
    return Decimal(1).scaleb(int(value.as_tuple().exponent))


def _rounds_to(true: Decimal, stated: Decimal, said: Amount) -> bool:
    if true == stated:
        return True
    if said.is_year or said.ordinal or said.stem or not true:
        return False
    if said.unit == PERCENT and 99 < true < 100 and not said.hedge:
        return False  # 99.9% is not 100%
    gap = abs(true - stated)
    written, zeros = _last_place(stated), _last_place(stated.normalize())
    if said.hedge is Hedge.ABOUT:
        step = written if written < said.scale else zeros
        return gap <= min(step / 2, true * HEDGED)
    if said.hedge:
        return (true > stated) == (said.hedge is Hedge.OVER) and gap < zeros and gap <= true * BOUNDED
    if gap <= min(written / 2, true * ROUNDED):
        return True
    measured = true != true.to_integral() and stated >= 1000 and written >= said.scale
    return measured and gap <= min(zeros / 2, true * ROUNDED_TO_ZEROS)
