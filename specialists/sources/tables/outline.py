"""Finds the tables in a grid: each one's header and data, apart from titles, totals and notes."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from typing import NamedTuple

from specialists.failures import Unreadable
from specialists.sources.tables.cells import UNIT, Cell, Kind, amount, kind, tidy
from specialists.sources.tables.grids import Row
from specialists.sources.tables.spelling import free_name, spelled

_HEAD = 60  # rows in which the header is looked for
_TOTAL = (
    r"(grand |sub-? ?)?totals?|totale|total général|sum|summe|gesamt(summe)?|insgesamt|zwischensumme|totaal"
    r"|average|итого|всего|合計|合计|总计|小計|합계"
)
_IS_TOTAL = re.compile(rf"\s*({_TOTAL}):?\s*", re.IGNORECASE)
_MENTIONS_TOTAL = re.compile(rf"\b({_TOTAL})\b", re.IGNORECASE)
_REMARK = re.compile(
    r"[#*†©]\D|```|(sources?|notes?|quelle|generated|exported)\b|.*:$|\(\d+ rows", re.IGNORECASE
)
_UNIT = re.compile(rf"{UNIT}|[(\[].+[)\]]")


class Numbered(NamedTuple):
    number: int
    cells: Row


@dataclass(frozen=True)
class Outline:
    names: list[str]
    units: list[str]
    columns: list[Sequence[Cell]]
    aside: list[Numbered]  # rows that are not data
    remarks: list[str]


def find_tables(grid: Sequence[Row]) -> Iterator[Outline]:
    rows = [Numbered(number, row) for number, row in enumerate(grid, 1) if _has_content(row)]
    starts = [0, *_later_headers(rows), len(rows)]
    for start, end in pairwise(starts):
        if start < end:
            yield _outline(rows[start:end])


def texts(row: Row) -> list[str]:
    return [tidy(spelled(cell)) for cell in row]


def _has_content(cells: Sequence[Cell]) -> bool:
    return any(isinstance(cell, float) or cell.strip() for cell in cells)


def _filled(row: Numbered) -> list[str]:
    return [text for text in texts(row.cells) if text]


def _later_headers(rows: Sequence[Numbered]) -> Iterator[int]:
    """After a gap, words where there were figures, with figures below again, begin another table."""
    seen_data = False
    gaps = [place for place in range(1, len(rows)) if rows[place].number > rows[place - 1].number + 1]
    for start, place in pairwise([0, *gaps]):
        before = rows[max(start, place - 3) : place]
        seen_data = seen_data or (
            place - start > 1 and _has_figures(before[-1]) and not _is_remark(before[-1])
        )
        if not seen_data:
            continue
        header, *below = [row for row in rows[place : place + 3] if len(_filled(row)) > 1] or [rows[place]]
        is_new = texts(header.cells) not in (texts(row.cells) for row in rows[: min(place, 5)])
        if below and is_new and _is_header_of(header, below[0]):
            seen_data = False
            yield place


def _has_figures(row: Numbered) -> bool:
    return len(_filled(row)) > 1 and any(kind(cell) in {"number", "date", "year"} for cell in row.cells)


def _is_header_of(header: Numbered, row: Numbered) -> bool:
    pairs = [(kind(name), kind(cell)) for name, cell in zip(header.cells, row.cells, strict=False)]
    return not _has_figures(header) and ("text", "number") in pairs


def _is_remark(row: Numbered) -> bool:
    return _REMARK.match(_filled(row)[0]) is not None


def _outline(rows: list[Numbered]) -> Outline:
    place = _header_place(rows[:_HEAD])
    if place is None:
        above, header, body = [], [], rows
    else:
        above, header, body = rows[:place], texts(rows[place].cells), rows[place + 1 :]
        _refuse_overflow(rows[place], body)
        body = [row for row in body if row.cells != rows[place].cells]  # repeated on each printed page
        if above and above[-1].number + 1 == rows[place].number:
            header = _with_groups(header, above[-1])
    units = texts(body.pop(0).cells) if _is_units(body[:2]) else []
    below = _take_footer(body) if max(len(header), len(rows[0].cells)) > 1 else []
    columns = list(zip_longest(*(row.cells for row in body), fillvalue=""))
    columns += [("",) * len(body)] * (len(header) - len(columns))
    described = zip_longest(header, units[: len(columns)], columns, fillvalue="")
    kept = [(name, unit.strip("-–"), cells) for name, unit, cells in described if name or _has_content(cells)]
    return Outline(
        names=_unique([name for name, _, _ in kept]),
        units=[unit for _, unit, _ in kept],
        columns=[cells for _, _, cells in kept],
        aside=[*above, *below],
        remarks=[*(["It has no header row."] if place is None else []), *_inner_totals(body)],
    )


def _header_place(head: Sequence[Numbered]) -> int | None:
    """The fullest row above the data, or None if the data starts at once."""
    sizes = [len(_filled(row)) for row in head]
    wide = [place for place, size in enumerate(sizes) if 2 * size > sorted(sizes)[len(sizes) * 3 // 4]]
    kinds = [[kind(cell) for cell in head[place].cells] for place in wide]
    usual = [_usual(column) for column in zip_longest(*kinds[1:], fillvalue="empty")]
    is_data = (_is_data(head[place], row, usual) for place, row in zip(wide, kinds, strict=True))
    first = next((place for place, found in zip(wide, is_data, strict=True) if found), None)
    if first is None:
        first = next((place for place in wide if not _is_remark(head[place])), wide[0]) + 1

    def merit(place: int) -> tuple[bool, int, bool]:
        follows_gap = place > 0 and head[place].number > head[place - 1].number + 1
        fullness = sizes[place] + (not _has_figures(head[place]))
        return sizes[place] > 2 or not _is_remark(head[place]), fullness, follows_gap

    return max(range(first), key=merit, default=None)


def _usual(kinds: Sequence[Kind]) -> Kind:
    counts = Counter(each for each in reversed(kinds) if each != "empty")  # ties go to later rows
    return counts.most_common(1)[0][0] if counts else "empty"


def _is_data(row: Numbered, kinds: Sequence[Kind], usual: Sequence[Kind]) -> bool:
    """Its figures are like those below, and are not the 1, 2, 3 or the years that name columns."""
    pairs = [pair for pair in zip(kinds, usual, strict=False) if pair[0] not in {"text", "empty"}]
    counted = [int(text) for text in texts(row.cells) if text.isdecimal() and len(text) < 5]
    is_series = len(counted) == len(pairs) > 2 and all(b == a + 1 for a, b in pairwise(counted))
    is_named = ("text", "number") in zip(kinds, usual, strict=False) and kinds.count("text") > len(pairs)
    is_metadata = len(_filled(row)) <= 2 and _is_remark(row)
    return any(own == other for own, other in pairs) and not (is_series or is_named or is_metadata)


def _refuse_overflow(header: Numbered, body: Sequence[Numbered]) -> None:
    width = len(header.cells)
    for row in body:
        if len(row.cells) > width and _has_content(row.cells[width:]):
            raise Unreadable(
                f"Row {row.number} has {len(row.cells)} cells, but the header in row {header.number} has "
                f"{width}. Put quotation marks around values that hold the separator, or send it as .xlsx."
            )


def _with_groups(header: list[str], above: Numbered) -> list[str]:
    """Names that are missing or repeated take the name of the merged cell above them."""
    if len(_filled(above)) < 2 or _is_remark(above):
        return header
    names, group = [], ""
    for name, own in zip(header, texts(above.cells) + [""] * len(header), strict=False):
        group = own or group
        names.append(f"{group} {name}".strip() if name and header.count(name) > 1 else name or own)
    return names


def _is_units(rows: Sequence[Numbered]) -> bool:
    if len(rows) < 2 or _has_figures(rows[0]):
        return False
    pairs = zip(texts(rows[0].cells), rows[1].cells, strict=False)
    return any(_UNIT.fullmatch(text) and kind(cell) == "number" for text, cell in pairs)


def _take_footer(body: list[Numbered]) -> list[Numbered]:
    """Removes the totals and notes at the end of the body, and returns them."""
    end = len(body)
    for place in range(len(body) - 1, max(0, len(body) - _HEAD), -1):
        row = body[place]
        filled = _filled(row)
        is_lone = len(filled) == 1 and kind(filled[0]) == "text"
        is_apart = row.number > body[place - 1].number + 1
        is_note = is_lone and (is_apart or _is_remark(row) or len(filled[0].split()) > 5)
        if is_note or (is_apart and len(filled) == 2 and _is_remark(row)) or _is_total(row, body[:place]):
            end = place
        elif not is_lone:
            break
    footer = body[end:]
    del body[end:]
    return footer


def _is_total(row: Numbered, above: Sequence[Numbered]) -> bool:
    label = _filled(row)[0]
    if _IS_TOTAL.fullmatch(label):
        # A label that recurs is a category, and a full row of other words is a company called Total.
        recurs = any(row.cells[0] == other.cells[0] != "" for other in above)
        has_words = any(kind(text) in {"text", "date"} for text in _filled(row)[1:])
        return not recurs and (not has_words or _adds_up(row, above))
    is_unlabelled = all(kind(text) in {"number", "year"} for text in _filled(row))
    lacks_label = is_unlabelled and len(_filled(row)) < len(_filled(above[-1])) and row.cells[0] == ""
    return bool(lacks_label or _MENTIONS_TOTAL.search(label)) and _adds_up(row, above)


def _adds_up(row: Numbered, above: Sequence[Numbered]) -> bool:
    def value(cells: Row, place: int) -> float:
        cell = cells[place] if place < len(cells) else ""
        found = amount(cell, ".") or amount(cell, ",")
        return float(found.number) if found else 0

    totals = {place: total for place in range(len(row.cells)) if (total := value(row.cells, place))}
    return len(above) > 1 and any(
        math.isclose(total, sum(value(other.cells, place) for other in above), rel_tol=1e-4)
        for place, total in totals.items()
    )


def _inner_totals(body: Sequence[Numbered]) -> Iterator[str]:
    labels = {
        cell for row in body for cell in row.cells[:2] if isinstance(cell, str) and not cell[-1:].isdigit()
    }
    if totals := sorted(filter(_MENTIONS_TOTAL.search, labels))[:3]:
        examples = ", ".join(repr(label[:40]) for label in totals)
        yield f"Rows labelled {examples} are among the data. If they sum other rows, exclude them."


def _unique(names: Sequence[str]) -> list[str]:
    taken: dict[str, str] = {}
    for place, name in enumerate(names, 1):
        free = free_name(name[:120] or f"column_{place}", taken)
        taken[free.lower()] = free
    return list(taken.values())
