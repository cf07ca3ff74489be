"""Finds a table's header, below any title and above the data, and names its columns."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, zip_longest

from specialists.sources.tables.cells import UNIT, Kind, kind
from specialists.sources.tables.rows import Numbered, filled_texts, has_figures, is_metadata, is_remark, texts
from specialists.sources.tables.spelling import free_name

_HEAD = 60  # rows in which the header is looked for
_UNIT = re.compile(rf"{UNIT}|[(\[].+[)\]]")


def header_place(rows: Sequence[Numbered]) -> int | None:
    """The fullest row above the data, or None if the data starts at once."""
    head = rows[:_HEAD]
    sizes = [len(filled_texts(row)) for row in head]
    wide = [place for place, size in enumerate(sizes) if 2 * size > sorted(sizes)[len(sizes) * 3 // 4]]
    kinds = [[kind(cell) for cell in head[place].cells] for place in wide]
    usual = [_usual(column) for column in zip_longest(*kinds[1:], fillvalue="empty")]
    is_data = (_is_data(head[place], row, usual) for place, row in zip(wide, kinds, strict=True))
    first = next((place for place, found in zip(wide, is_data, strict=True) if found), None)
    if first is None:
        first = next((place for place in wide if not is_metadata(head[place])), wide[0]) + 1

    def merit(place: int) -> tuple[bool, int, bool]:
        follows_gap = place > 0 and head[place].number > head[place - 1].number + 1
        fullness = sizes[place] + (not has_figures(head[place]))
        return not is_metadata(head[place]), fullness, follows_gap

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
    return any(own == other for own, other in pairs) and not (is_series or is_named or is_metadata(row))


def with_groups(header: list[str], above: Numbered) -> list[str]:
    """Names that are missing or repeated take the name of the merged cell above them."""
    if len(filled_texts(above)) < 2 or is_remark(above):
        return header
    names, group = [], ""
    for name, own in zip(header, texts(above.cells) + [""] * len(header), strict=False):
        group = own or group
        names.append(f"{group} {name}".strip() if name and header.count(name) > 1 else name or own)
    return names


def is_units(rows: Sequence[Numbered]) -> bool:
    if len(rows) < 2 or has_figures(rows[0]):
        return False
    pairs = zip(texts(rows[0].cells), rows[1].cells, strict=False)
    return any(_UNIT.fullmatch(text) and kind(cell) == "number" for text, cell in pairs)


def unique_names(names: Sequence[str]) -> list[str]:
    taken: dict[str, str] = {}
    for place, name in enumerate(names, 1):
        free = free_name(name[:120] or f"column_{place}", taken)
        taken[free.lower()] = free
    return list(taken.values())
