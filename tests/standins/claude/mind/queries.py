"""The Queries role: SQL from the schema that it is shown, on the columns that the question names."""

import re
from typing import NamedTuple

from tests.standins.claude.mind.words import terms

_NAME = r'"(?:[^"]|"")+"|\w+'
_TABLE = re.compile(rf"^Table ({_NAME}).*\n((?:- .*\n?)+)", re.MULTILINE)
_COLUMN = re.compile(rf"^- ({_NAME}) ([A-Z]+)[^:\n]*:(.*)", re.MULTILINE)


class Column(NamedTuple):
    sql: str
    type: str
    outline: str

    @property
    def words(self):
        return " ".join(self.sql.replace('"', "").replace("_", " ").split())

    @property
    def is_time(self):
        return self.type in ("DATE", "TIMESTAMP") or self.words.lower() == "year"

    @property
    def is_measure(self):
        return bool(re.search("INT|DOUBLE|DECIMAL|FLOAT", self.type)) and not self.is_time


def propose(task):
    if task["results"] or not (tables := _TABLE.findall(task["tables"])):
        return {"queries": []}
    asked = terms(task["question"])
    table, listing = max(tables, key=lambda table: len(asked & terms(" ".join(table))))
    columns = [Column(*column) for column in _COLUMN.findall(listing)]
    columns.sort(key=lambda column: -len(asked & terms(column.words)) / (len(terms(column.words)) or 1))
    counting = _query("Rows in the table", f'SELECT count(*) AS "row count" FROM {table}')
    if task["failed"]:
        return {"queries": [counting]}
    wants_total = re.search(r"\b(total|sum)\b", task["question"], re.IGNORECASE)
    return {"queries": [*_telling(table, columns, wants_total), counting]}


def _telling(table, columns, wants_total):
    group = next((c for c in columns if c.outline.strip().startswith("one of")), None)
    time = next((c for c in columns if c.is_time), None)
    measure = next((c for c in columns if c.is_measure), None)
    if not measure:
        if group:
            sql = f'SELECT {group.sql}, count(*) AS "row count" FROM {table} GROUP BY 1 ORDER BY 2 DESC, 1'
            yield _query(f"Rows by {group.words}", sql, "bar")
        return
    name, function = ("total", "sum") if wants_total else ("average", "avg")
    label = f"{name} {measure.words}"
    value = f'round({function}({measure.sql}), 2) AS "{label}"'
    if group:
        rows = f"{table} WHERE {group.sql} IS NOT NULL"
        sql = f"SELECT {group.sql}, {value} FROM {rows} GROUP BY 1 ORDER BY 2 DESC"
        yield _query(f"{label.capitalize()} by {group.words}", sql, "bar")
    if time:
        year = time.sql if time.type not in ("DATE", "TIMESTAMP") else f"year({time.sql})"
        sql = f'SELECT {year} AS "year", {value} FROM {table} GROUP BY 1 ORDER BY 1 LIMIT 20'
        yield _query(f"{label.capitalize()} by year", sql, "line")
    extremes = (
        f'min({measure.sql}) AS "lowest {measure.words}", max({measure.sql}) AS "highest {measure.words}"'
    )
    yield _query(f"Range of {measure.words}", f"SELECT {value}, {extremes} FROM {table}")


def _query(title, sql, chart="none"):
    return {"title": title, "sql": sql, "chart": chart}
