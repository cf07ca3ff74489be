"""Stores the tables of one file in the database. This runs in an isolated process."""

import csv
import gc
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Literal

from duckdb import DuckDBPyConnection

from specialists.failures import Unreadable
from specialists.settings import FileSettings
from specialists.sources.tables.cells import Cell
from specialists.sources.tables.columns import Column, read_columns
from specialists.sources.tables.database import connect
from specialists.sources.tables.grids import Grid, read_grids
from specialists.sources.tables.outline import Outline, find_tables, with_merged_numbers_both_ways
from specialists.sources.tables.result import Loaded
from specialists.sources.tables.rows import texts
from specialists.sources.tables.spelling import free_name, quoted, spelled, within
from specialists.sources.tables.summary import summarise
from specialists.sources.text import Line, SourceText

TEXT_ROWS = 200
_ASIDE_CHARACTERS = 500


def load(
    database: Path, settings: FileSettings, name: str, source: Path | Sequence[Sequence[str]]
) -> list[Loaded]:
    """Load a file, or pasted rows."""
    is_file = isinstance(source, Path)
    grids = read_grids(source, settings) if isinstance(source, Path) else [Grid([[*row] for row in source])]
    with _without_collector(), connect(database, settings, sealed=False) as connection:
        store = _Store(connection, database.with_suffix(".csv"), name, "file" if is_file else "notes")
        loaded = [table for grid in grids for table in store.add(grid)]
    if not any(each.table for each in loaded):
        raise Unreadable("It has no rows of data.")
    return loaded


@contextmanager
def _without_collector() -> Iterator[None]:
    """Rows hold no cycles, and searching a million of them for some would double the time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


class _Store:
    def __init__(
        self, connection: DuckDBPyConnection, staging: Path, file: str, origin: Literal["file", "notes"]
    ) -> None:
        self._connection, self._staging, self._file, self._origin = connection, staging, file, origin

    def add(self, grid: Grid) -> list[Loaded]:
        try:
            return [self._table(grid, outline) for outline in find_tables(grid.rows)]
        except Unreadable as error:
            raise Unreadable(f'Sheet "{grid.sheet}": {error}' if grid.sheet else str(error)) from error

    def _table(self, grid: Grid, outline: Outline) -> Loaded:
        if grid.has_merges:
            outline = with_merged_numbers_both_ways(outline)
        title = f"{self._file}, sheet {grid.sheet}" if grid.sheet else self._file
        aside = {row.number: " | ".join(filter(None, texts(row.cells))) for row in outline.aside}
        notes = [Line(text) for text in aside.values()]
        count = len(outline.columns[0])
        if not count:
            return self._loaded(title, [*notes, Line(" | ".join(outline.names))])
        columns = [
            replace(column, unit=column.unit or unit)
            for column, unit in zip(
                read_columns(outline.names, outline.columns, grid.mark), outline.units, strict=True
            )
        ]
        table = self._name(grid)
        self._insert(table, columns, outline.columns)
        left_out = [f"row {number} ({text[:60]!r})" for number, text in aside.items()]
        summary = [
            f"Table {quoted(table)}, from {title}{' (hidden)' * grid.is_hidden}: {count} rows",
            *summarise(self._connection, table, columns),
            *outline.remarks,
            *([f"Not loaded as data: {', '.join(within(left_out, _ASIDE_CHARACTERS))}."] if aside else []),
        ]
        if count > TEXT_ROWS:
            title += f" (first {TEXT_ROWS} of {count:,} rows)"
        return self._loaded(title, [*self._lines(table, columns), *notes], table, "\n".join(summary))

    def _loaded(self, title: str, lines: list[Line], table: str | None = None, summary: str = "") -> Loaded:
        text = SourceText(title=title, origin=self._origin, lines=tuple(lines))
        return Loaded(text=text, file=self._file, table=table, summary=summary)

    def _name(self, grid: Grid) -> str:
        words = re.findall(r"[^\W_]+", f"{PurePath(self._file).stem} {grid.sheet}".lower())
        taken = {name for (name,) in self._connection.sql("SHOW TABLES").fetchall()}
        return free_name("_".join(words)[:60] or "data", taken)

    def _insert(self, table: str, columns: Sequence[Column], cells: Sequence[Sequence[Cell]]) -> None:
        """Through a clean CSV file, which is DuckDB's one fast way in without NumPy or Arrow."""
        stored: list[Iterable[Cell]] = [
            map(column.spellings.get, values, values) if column.spellings else values
            for column, values in zip(columns, cells, strict=True)
        ]
        with self._staging.open("w", encoding="utf-8", errors="replace", newline="") as file:
            csv.writer(file).writerows(zip(*stored, strict=True))
        self._connection.execute(
            f"CREATE TABLE {quoted(table)} AS FROM read_csv(?, columns = ?, header = false, "
            """auto_detect = false, delim = ',', quote = '"', escape = '"', max_line_size = 20000000)""",
            [str(self._staging), {column.name: column.type for column in columns}],
        )
        self._staging.unlink()

    def _lines(self, table: str, columns: Sequence[Column]) -> list[Line]:
        header = " | ".join(f"{each.name} ({each.unit})" if each.unit else each.name for each in columns)
        rows = self._connection.sql(f"FROM {quoted(table)} LIMIT {TEXT_ROWS}").fetchall()
        return [Line(" | ".join(map(spelled, row)), header=header) for row in rows]
