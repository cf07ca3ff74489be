"""Whether the evidence holds each figure and date of a sentence."""

from collections.abc import Iterator
from decimal import Decimal

from specialists.check.amounts import Amount, Hedge, times
from specialists.check.dates import Date, Day, Time
from specialists.check.reading import Reading, read_figures
from specialists.check.units import PERCENT, POINTS, Caption, is_currency

# How far a rounded figure may lie from the true one, as a share of it.
ROUNDED = Decimal("0.05")  # to the last digit written: 38.8 as 39
ROUNDED_TO_ZEROS = Decimal("0.01")  # from a thousand up, with no hedge: 1,987 as 2,000
HEDGED = Decimal("0.1")  # "about 2,000"
BOUNDED = Decimal("0.25")  # "over 100", which is true of all above it


def unsupported_figures(sentence: str, evidence: str) -> list[str]:
    """The figures and dates of `sentence`, as written there, that `evidence` does not hold."""
    said, known = read_figures(sentence), read_figures(evidence)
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
    if any(_supports(amount, said, known.captions) for amount in known.amounts):
        return True
    # Names and idioms are figures only where the evidence has another number in the same place.
    if said.stem and not said.is_year:
        return all(amount.stem != said.stem for amount in known.amounts)
    if said.idiomatic:
        return not any(_contradicts(amount, said) for amount in known.amounts)
    return False


def _holds_decade(known: Reading, said: Amount) -> bool:
    lead = said.digits[:-2] if said.digits.endswith("00") and said.digits != "2000" else said.digits[:-1]
    short = len(said.digits) == 2
    if any(str(year)[2 if short else 0 :].startswith(lead) for year in _years(known)):
        return True
    return any(
        amount.digits == said.digits or (amount.decade and said.digits.endswith(amount.digits))
        for amount in known.amounts
    ) or any(amount.decade and amount.digits.endswith(said.digits) for amount in known.amounts)


_NO_NOUNS = frozenset(
    {"", "of", "the", "to", "in", "and", "or", "i", "a", "that", "for", "look", "time", "party"}
)


def _contradicts(known: Amount, said: Amount) -> bool:
    alike = known.noun == said.noun and known.ordinal == said.ordinal
    return alike and said.noun not in _NO_NOUNS and not known.is_year


def _supports(known: Amount, said: Amount, captions: frozenset[Caption]) -> bool:
    if said.version or not known.values:
        return f"{known.digits.replace(',', '.')}.".startswith(f"{said.digits}.") and not said.unit
    if (
        known.stem
        and known.stem != said.stem
        and not (said.ordinal or (said.stem == "" and known.stem in _TAGS))
    ):
        return False
    if known.negative != said.negative and not (said.falls if known.negative else known.falls):
        return False
    return any(
        _same_unit(unit, known, said, captions) and _rounds_to(value, stated, said)
        for value, unit in meanings(known, captions)
        for stated in said.values
    )


_TAGS = frozenset({"x", "no", "q", "fy", "top"})


def meanings(known: Amount, captions: frozenset[Caption]) -> Iterator[tuple[Decimal, str]]:
    """Each value and unit that a figure may have, given the headers of its table."""
    for value in known.values:
        yield value, known.unit
        if known.noun or known.scale > 1:
            continue
        for caption in captions:
            if not known.unit or (is_currency(known.unit) and caption.unit in ("", known.unit)):
                yield times(value, caption.scale), known.unit or caption.unit
        if not known.unit and 0 < value < 1:
            yield value.scaleb(2), PERCENT


def _same_unit(unit: str, known: Amount, said: Amount, captions: frozenset[Caption]) -> bool:
    if unit or not said.unit:
        return unit == said.unit or (not said.unit and not known.unit and unit != PERCENT)
    if said.unit == POINTS:
        return known.noun in ("", "point")
    # A bare cell may be money, unless a header has named the currency.
    return is_currency(said.unit) and not known.noun and not any(is_currency(c.unit) for c in captions)


def _last_place(value: Decimal) -> Decimal:
    return Decimal(1).scaleb(int(value.as_tuple().exponent))


def _rounds_to(true: Decimal, stated: Decimal, said: Amount) -> bool:
    if true == stated:
        return True
    if said.is_year or said.ordinal or said.stem or not true:
        return False
    gap = abs(true - stated)
    written, zeros = _last_place(stated), _last_place(stated.normalize())
    if said.hedge is Hedge.ABOUT:
        step = written if written < said.scale else zeros
        return gap <= min(step / 2, true * HEDGED)
    if said.hedge:
        return (true > stated) == (said.hedge is Hedge.OVER) and gap < zeros and gap <= true * BOUNDED
    if gap <= min(written / 2, true * ROUNDED):
        return True
    return (
        stated >= 1000
        and zeros >= 100
        and written >= said.scale
        and gap <= min(zeros / 2, true * ROUNDED_TO_ZEROS)
    )
