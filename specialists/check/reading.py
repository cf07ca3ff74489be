"""Every figure in a text: its dates, its times and its amounts."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from heapq import nsmallest
from math import log10

from specialists.check.amounts import Amount, amounts_in
from specialists.check.captions import cells_in
from specialists.check.dates import Date, Time, blanked, dates_in, month_pattern, times_in
from specialists.check.numerals import rough_values
from specialists.check.units import conversions

Figure = Date | Time | Amount

LIKELY_LINES = 20  # how many lines of the documents are read in search of one figure

# One character for one, so that offsets hold in the text as it was written.
_PLAIN = str.maketrans(
    "０１２３４５６７８９．％＄￥～−–‑‐’\u00a0\u202f\u2009٫٬٪*_İ",
    "0123456789.%$¥~----'   .,%  I",
)


@dataclass(frozen=True)
class Reading:
    dates: list[Date]
    times: list[Time]
    amounts: list[Amount]


@lru_cache(maxsize=16)
def read_figures(text: str) -> Reading:
    text = text.translate(_PLAIN)
    dates = dates_in(text)
    rest = blanked(text, [(date.start, date.end) for date in dates])
    times = list(times_in(rest))
    rest = blanked(rest, [(time.start, time.end) for time in times])
    amounts = [
        replace(amount, start=amount.start + line.start(), end=amount.end + line.start())
        for line in re.finditer(".+", rest)
        for amount in amounts_in(line[0])
    ]
    # A year may head a column, and "000s" is a caption.
    values = [amount for amount in amounts if not amount.is_year and amount.digits != "000"]
    cells = list(cells_in(blanked(rest, [(amount.start, amount.end) for amount in values])))
    starts = [cell.start for cell in cells]
    placed = [replace(amount, cell=cells[bisect(starts, amount.start) - 1]) for amount in amounts]
    return Reading(dates, times, placed)


@dataclass(frozen=True)
class _Line:
    text: str  # under its header, if it is a row of a table
    lower: str
    logs: list[float]  # the logarithm of each number in it


@lru_cache(maxsize=32)
def _lines(document: str) -> list[_Line]:
    lines, header = [], ""
    for line in document.translate(_PLAIN).split("\n"):
        header = header if "|" in line else ""
        lines.append(_Line(header + line, line.lower(), [log10(each) for each in rough_values(line) if each]))
        header = header or (f"{line}\n" if "|" in line else "")
    return lines


def read_likely_lines(figure: Figure, documents: Sequence[str]) -> Iterator[Reading]:
    """Read the few lines that may hold `figure`, likeliest first. Reading them all would take too long."""
    lines = [line for document in documents for line in _lines(document)]
    for _, text in nsmallest(LIKELY_LINES, set(_ranked(figure, lines))):
        yield _read_line(text)


# A cache of its own, so that lines do not push out the cited text.
_read_line = lru_cache(maxsize=1024)(read_figures.__wrapped__)


def _ranked(figure: Figure, lines: list[_Line]) -> Iterator[tuple[float, str]]:
    if isinstance(figure, Amount):
        factors = [Decimal(1), *(factor for _, factor in conversions(figure.measure))]
        wanted = {round(log10(each * factor) % 1, 9) for each in figure.values if each for factor in factors}
        for line in lines:
            # Only the leading digits are compared, since the scale may be a word or a caption.
            gap = min((abs((log - each + 0.5) % 1 - 0.5) for log in line.logs for each in wanted), default=1)
            is_verbatim = figure.digits.lower() in line.lower
            if is_verbatim or gap < (0.13 if figure.hedge else 0.025):
                hints = (figure.name, figure.noun, figure.unit.replace("USD", "$"))
                shared = is_verbatim + sum(hint in line.lower for hint in hints) / 4
                yield gap - shared / 1000, line.text
        return
    if isinstance(figure, Date):
        pattern = re.compile("|".join(month_pattern(day.month) for day in figure.readings))
        parts = [part for day in figure.readings for part in (day.day, day.year) if part]
    else:
        pattern = re.compile(r"\d(?:[:h]\d\d| ?[ap]\.?m\b| uhr)")
        parts = [part for each in figure.minutes for part in (each // 60, each // 60 % 12, each % 60) if part]
    for line in lines:
        if pattern.search(line.lower):
            yield -sum(log10(part) in line.logs for part in parts), line.text
