"""Tells totals and notes from data."""

import math
import re
from collections.abc import Iterator, Sequence

from specialists.sources.tables.cells import amount, kind
from specialists.sources.tables.grids import Row
from specialists.sources.tables.rows import Numbered, filled_texts, is_remark

_TAIL = 60  # rows in which they are looked for
_TOTAL = (
    r"(grand |sub-? ?)?totals?|totale|total général|sum|summe|gesamt(summe)?|insgesamt|zwischensumme|totaal"
    r"|average|итого|всего|合計|合计|总计|小計|합계"
)
_IS_TOTAL = re.compile(rf"\s*({_TOTAL}):?\s*", re.IGNORECASE)
_MENTIONS_TOTAL = re.compile(rf"\b({_TOTAL})\b", re.IGNORECASE)


def take_footer(body: list[Numbered]) -> list[Numbered]:
    """Removes the totals and notes at the end of the body, and returns them."""
    end = len(body)
    for place in range(len(body) - 1, max(0, len(body) - _TAIL), -1):
        row = body[place]
        filled = filled_texts(row)
        is_lone = len(filled) == 1 and kind(filled[0]) == "text"
        is_apart = row.number > body[place - 1].number + 1
        is_note = is_lone and (is_apart or is_remark(row) or len(filled[0].split()) > 5)
        if is_note or (is_apart and len(filled) == 2 and is_remark(row)) or _is_total(row, body[:place]):
            end = place
        elif not is_lone:
            break
    footer = body[end:]
    del body[end:]
    return footer


def _is_total(row: Numbered, above: Sequence[Numbered]) -> bool:
    label = filled_texts(row)[0]
    if _IS_TOTAL.fullmatch(label):
        # A label that recurs is a category, and a full row of other words is a company called Total.
        recurs = any(row.cells[0] == other.cells[0] != "" for other in above)
        has_words = any(kind(text) in {"text", "date"} for text in filled_texts(row)[1:])
        return not recurs and (not has_words or _adds_up(row, above))
    is_unlabelled = all(kind(text) in {"number", "year"} for text in filled_texts(row))
    lacks_label = (
        is_unlabelled and len(filled_texts(row)) < len(filled_texts(above[-1])) and row.cells[0] == ""
    )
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


def inner_totals(body: Sequence[Numbered]) -> Iterator[str]:
    labels = {
        cell for row in body for cell in row.cells[:2] if isinstance(cell, str) and not cell[-1:].isdigit()
    }
    if totals := sorted(filter(_MENTIONS_TOTAL.search, labels))[:3]:
        examples = ", ".join(repr(label[:40]) for label in totals)
        yield f"Rows labelled {examples} are among the data. If they sum other rows, exclude them."
