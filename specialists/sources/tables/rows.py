"""What a row looks like at a glance."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from specialists.sources.readers.sentences import tidy
from specialists.sources.tables.cells import Cell, kind
from specialists.sources.tables.grids import Row
from specialists.sources.tables.spelling import spelled

_REMARK = re.compile(
    r"[#*†©]\D|```|(sources?|notes?|quelle|generated|exported)\b|.*:$|\(\d+ rows", re.IGNORECASE
)


class Numbered(NamedTuple):
    number: int
    cells: Row


def texts(row: Row) -> list[str]:
    return [tidy(spelled(cell)) for cell in row]


def has_content(cells: Sequence[Cell]) -> bool:
    return any(isinstance(cell, float) or cell.strip() for cell in cells)


def filled_texts(row: Numbered) -> list[str]:
    return [text for text in texts(row.cells) if text]


def has_figures(row: Numbered) -> bool:
    return len(filled_texts(row)) > 1 and any(kind(cell) in {"number", "date", "year"} for cell in row.cells)


def is_remark(row: Numbered) -> bool:
    return _REMARK.match(filled_texts(row)[0]) is not None


def is_metadata(row: Numbered) -> bool:
    label, *values = filled_texts(row)
    return len(values) < 2 and (label.endswith(":") or re.match("# .|```", label) is not None)
