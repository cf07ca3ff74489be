"""Turns a file into grids of cells, one for each sheet, without judging what the cells mean."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from specialists.failures import Unreadable
from specialists.settings import FileSettings
from specialists.sources.readers.archives import parts_within
from specialists.sources.readers.charset import decode
from specialists.sources.tables.cells import Cell, Mark, Spanned, kind

Row = list[Cell]

_SEPARATORS = "\t;|,"  # a tie goes to the one that is least likely to stand in a value
_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class Grid:
    rows: list[Row]
    sheet: str = ""
    mark: Mark | None = None  # the decimal mark that this kind of file suggests
    is_hidden: bool = False
    has_merges: bool = False


def read_grids(path: Path, settings: FileSettings) -> Iterator[Grid]:
    """The content decides, since exports often call a text file .xls."""
    with path.open("rb") as file:
        is_workbook = file.read(4) in _SIGNATURES
    if is_workbook:
        yield from _sheets(path, settings)
    else:
        yield _delimited(decode(path.read_bytes()))


def _sheets(path: Path, settings: FileSettings) -> Iterator[Grid]:
    if zipfile.is_zipfile(path):  # an old .xls is not packed
        parts_within(path, settings.max_unpacked_mb)
    try:
        with (
            path.open("rb") as file,
            CalamineWorkbook.from_filelike(file) as workbook,
        ):
            for sheet in workbook.sheets_metadata:
                if sheet.typ == SheetTypeEnum.WorkSheet:
                    yield _sheet(workbook, sheet.name, is_hidden=sheet.visible != SheetVisibleEnum.Visible)
    except PasswordError as error:
        raise Unreadable("It is protected by a password. Send a copy without one.") from error
    except CalamineError as error:
        raise Unreadable(f"It is damaged, or is no workbook ({error}). Save it again as .xlsx.") from error


def _sheet(workbook: CalamineWorkbook, name: str, *, is_hidden: bool) -> Grid:
    try:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
        merges = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # OpenDocument
        sheet, merges = workbook.get_sheet_by_name(name, load_merged_cells=False), []
    rows = [list(map(_cell, row)) for row in sheet.iter_rows()]
    _, margin = sheet.start or (0, 0)  # empty columns on the left are not in the rows
    for (top, left), (bottom, _) in merges:
        _fill_down(rows[top : bottom + 1], left - margin)
    return Grid(rows, name, is_hidden=is_hidden, has_merges=bool(merges))


def _fill_down(rows: list[Row], column: int) -> None:
    if rows and 0 <= column < len(rows[0]):
        value = rows[0][column]
        for row in rows[1:]:
            if any(cell != "" for cell in row):
                row[column] = Spanned(value) if isinstance(value, float) and kind(value) != "year" else value


def _cell(value: object) -> Cell:
    if isinstance(value, (str, float)):
        return value
    return float(value) if type(value) is int else str(value)


def _delimited(text: str) -> Grid:
    if re.match(r"\s*<(!doctype|html|\?xml|table)", text, re.IGNORECASE):
        raise Unreadable("It is a web page, such as a login page. Save the table as CSV or .xlsx.")
    declared = re.match(r'"?sep=(.)"?[\r\n]', text)
    separator = declared[1] if declared else _separator(text[:100_000])
    csv.field_size_limit(len(text) + 2**17)
    # Tab-separated files seldom escape the quotation marks in their text.
    is_literal = separator == "\t" and re.search(r'(^|\t)"[^"\t\n]*"[^"\t\r\n]', text, re.MULTILINE)
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        skipinitialspace=True,
        strict=True,
        quoting=csv.QUOTE_NONE if is_literal else csv.QUOTE_MINIMAL,
    )
    rows: list[Row] = []
    try:
        rows.extend(reader)  # type: ignore[arg-type]  # a list of strings is a Row that nobody else holds
    except csv.Error as error:
        raise Unreadable(
            f"Row {len(rows) + 1} has a stray or unclosed quotation mark. Mend it, or send it as .xlsx."
        ) from error
    if declared:
        rows[0] = []
    return Grid(rows, mark="." if separator == "," else None)


def _separator(sample: str) -> str:
    """The one that cuts most rows into the same number of cells."""
    if re.fullmatch(r"[^,;|\t\r\n]+(\s+-?[\d.]+(,\d+)?)+,?\s*", sample):
        return ";"  # one column of decimal commas

    def agreement(separator: str) -> int:
        rows = islice(csv.reader(io.StringIO(sample, newline=""), delimiter=separator), 200)
        return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)

    best = max(_SEPARATORS, key=agreement)
    return best if agreement(best) > 1 or best in sample.partition("\n")[0] else ","
