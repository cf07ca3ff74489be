"""Finds the tables in a grid: each one's header and data, apart from titles, totals and notes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, zip_longest

from specialists.failures import Unreadable
from specialists.sources.tables.cells import Cell, Spanned, kind
from specialists.sources.tables.footer import inner_totals, take_footer
from specialists.sources.tables.grids import Row
from specialists.sources.tables.header import header_place, is_units, unique_names, with_groups
from specialists.sources.tables.rows import Numbered, filled_texts, has_content, has_figures, is_remark, texts


@dataclass(frozen=True)
class Outline:
    names: list[str]
    units: list[str]
    columns: list[Sequence[Cell]]
    aside: list[Numbered]  # rows that are not data
    remarks: list[str]


def find_tables(grid: Sequence[Row]) -> Iterator[Outline]:
    rows = [Numbered(number, row) for number, row in enumerate(grid, 1) if has_content(row)]
    starts = [0, *_later_headers(rows), len(rows)]
    for start, end in pairwise(starts):
        if start < end:
            yield _outline(rows[start:end])


def with_merged_numbers_both_ways(outline: Outline) -> Outline:
    """Such a number may be an amount, which counts once, or a label, which holds for each of its rows."""
    names, units, columns = [*outline.names], [*outline.units], [*outline.columns]
    for place, cells in enumerate(outline.columns):
        if any(isinstance(cell, Spanned) for cell in cells):
            columns[place] = ["" if isinstance(cell, Spanned) else cell for cell in cells]
            names.append(f"{names[place]} (merged, repeated on each row)")
            units.append(units[place])
            columns.append(cells)
    return replace(outline, names=names, units=units, columns=columns)


def _later_headers(rows: Sequence[Numbered]) -> Iterator[int]:
    """After a gap, words where there were figures, with figures below again, begin another table."""
    seen_data = False
    gaps = [place for place in range(1, len(rows)) if rows[place].number > rows[place - 1].number + 1]
    for start, place in pairwise([0, *gaps]):
        before = rows[max(start, place - 3) : place]
        seen_data = seen_data or (place - start > 1 and has_figures(before[-1]) and not is_remark(before[-1]))
        if not seen_data:
            continue
        header, *below = [row for row in rows[place : place + 3] if len(filled_texts(row)) > 1] or [
            rows[place]
        ]
        is_new = texts(header.cells) not in (texts(row.cells) for row in rows[: min(place, 5)])
        if below and is_new and _is_header_of(header, below[0]):
            seen_data = False
            yield place


def _is_header_of(header: Numbered, row: Numbered) -> bool:
    pairs = [(kind(name), kind(cell)) for name, cell in zip(header.cells, row.cells, strict=False)]
    return not has_figures(header) and ("text", "number") in pairs


def _outline(rows: list[Numbered]) -> Outline:
    place = header_place(rows)
    if place is None:
        above, header, body = [], [], rows
    else:
        above, header, body = rows[:place], texts(rows[place].cells), rows[place + 1 :]
        _refuse_overflow(rows[place], body)
        if above and above[-1].number + 1 == rows[place].number:
            header = with_groups(header, above[-1])
        if len(header) > 1:  # printed reports repeat their header on each page
            above += [row for row in body if row.cells == rows[place].cells]
            body = [row for row in body if row.cells != rows[place].cells]
    units = texts(body.pop(0).cells) if is_units(body[:2]) else []
    below = take_footer(body) if max(len(header), len(rows[0].cells)) > 1 else []
    columns = list(zip_longest(*(row.cells for row in body), fillvalue=""))
    columns += [("",) * len(body)] * (len(header) - len(columns))
    described = zip_longest(header, units[: len(columns)], columns, fillvalue="")
    kept = [(name, unit.strip("-–"), cells) for name, unit, cells in described if name or has_content(cells)]
    return Outline(
        names=unique_names([name for name, _, _ in kept]),
        units=[unit for _, unit, _ in kept],
        columns=[cells for _, _, cells in kept],
        aside=[*above, *below],
        remarks=[*(["It has no header row."] if place is None else []), *inner_totals(body)],
    )


def _refuse_overflow(header: Numbered, body: Sequence[Numbered]) -> None:
    width = len(header.cells)
    for row in body:
        if len(row.cells) > width and has_content(row.cells[width:]):
            raise Unreadable(
                f"Row {row.number} has {len(row.cells)} cells, but the header in row {header.number} has "
                f"{width}. Put quotation marks around values that hold the separator, or send it as .xlsx."
            )
