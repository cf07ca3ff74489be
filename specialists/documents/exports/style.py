"""What Word and PDF have in common: colours, direction and proportions."""

import unicodedata
from collections.abc import Iterator
from itertools import zip_longest

from specialists.documents.markdown import printable, table_as_lists
from specialists.documents.page import Code, Heading, Page, Table, Text
from specialists.record import Record

INK = "1F2328"
MUTED = "59636E"
ACCENT = "0B5CAD"
RULE = "D1D9E0"
SHADE = "F0F3F6"
SERIES = (ACCENT, "D97706", "15803D", "9333EA", "BE123C", "0E7490")
OFFICE_FONT = "Calibri"
OFFICE_CODE_FONT = "Consolas"

_UPRIGHT_COLUMNS = 5
_MOST_COLUMNS = 12


def words(text: Text) -> str:
    return printable("".join(span.text for span in text))


def strings(page: Page) -> str:
    """Everything that the page shows."""

    def within(value: object) -> Iterator[str]:
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict):
            hidden = {"url", "type", "kind", "language"}
            yield from within([part for key, part in value.items() if key not in hidden])
        elif isinstance(value, (list, tuple)):
            for part in value:
                yield from within(part)

    return printable(" ".join(within(page.model_dump())))


def has_code(page: Page) -> bool:
    def within(value: object) -> bool:
        if isinstance(value, Record):
            return (
                isinstance(value, Code)
                or getattr(value, "code", False)
                or within(tuple(vars(value).values()))
            )
        return isinstance(value, tuple) and any(map(within, value))

    return within(page)


def title(page: Page) -> str:
    return next(
        (
            printable(block.text)[:200]
            for block in page.blocks
            if isinstance(block, Heading) and block.level == 1
        ),
        "",
    )


def is_right_to_left(text: str) -> bool:
    """By the share of letters, since an Arabic sentence often opens with a product's Latin name."""
    directions = [unicodedata.bidirectional(character) for character in text]
    return 2 * (directions.count("R") + directions.count("AL")) > directions.count("L")


def is_landscape(page: Page) -> bool:
    tables = (block for block in page.blocks if isinstance(block, Table))
    return any(len(row) > _UPRIGHT_COLUMNS for table in tables for row in table.rows)


def without_wide_tables(page: Page) -> Page:
    """A table with more columns than paper has room for becomes lists."""
    parts = (
        table_as_lists(block) if isinstance(block, Table) and len(columns(block)) > _MOST_COLUMNS else [block]
        for block in page.blocks
    )
    return Page(blocks=tuple(block for part in parts for block in part))


def columns(table: Table) -> list[tuple[Text, ...]]:
    return list(zip_longest(*table.rows, fillvalue=()))


def shares(table: Table) -> list[float]:
    """Each column's share of the width: more for more text, within bounds."""
    texts = columns(table)
    least = max(8, 1.5 * len(texts))  # among many wide columns, a narrow one must still hold a word
    weights = [min(36, max(least, *(len(words(cell)) + 4 for cell in column))) for column in texts]
    return [weight / sum(weights) for weight in weights]
