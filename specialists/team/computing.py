"""Figures from tables: the model proposes SQL, DuckDB computes, and the rows become findings."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import BaseModel

from specialists.documents.page import Series
from specialists.documents.wording import Phrases
from specialists.evidence.findings import Finding, Quote
from specialists.evidence.library import MAX_QUOTE_LINES, Library
from specialists.failures import Failure
from specialists.model.desk import Desk
from specialists.record import Record
from specialists.sources.tables.workbook import BadQuery, Result, Workbook
from specialists.sources.text import Line, SourceText
from specialists.tasks import together
from specialists.team.commission import Commission

_MOST_QUERIES = 6
_MOST_CHARTS, _MOST_POINTS, _MOST_SERIES = 2, 20, 6
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_YEAR = re.compile(r"(19|20)\d\d")
_WORDS = re.compile(r"\W*[^\W\d]")


class Query(Record):
    title: str
    sql: str
    chart: Literal["none", "bar", "line"] = "none"


class _Queries(BaseModel):
    queries: list[Query]


class Computed(Record):
    query: Query
    result: Result | None = None  # None if its repair failed too
    error: str = ""


class Plot(Record):
    """A chart whose words have not been checked yet."""

    title: str
    is_line: bool
    categories: tuple[str, ...]
    series: tuple[Series, ...]


async def compute(desk: Desk, commission: Commission, workbook: Workbook) -> list[Computed]:
    async def propose(failed: str = "") -> list[Query]:
        prompt = desk.prompt(
            "queries",
            4000,
            tables=workbook.summary,
            question=commission.question,
            language=commission.language,
            failed=failed,
        )
        return (await desk.model.shaped(prompt, _Queries)).queries[:_MOST_QUERIES]

    async def attempt(query: Query) -> Computed:
        try:
            return Computed(query=query, result=await workbook.query(query.sql))
        except BadQuery as error:
            return Computed(query=query, error=str(error))

    async def run(query: Query) -> Computed:
        first = await attempt(query)
        repairs = [] if first.result else await propose(f"{query.sql}\n\n{first.error}")
        second = await attempt(repairs[0]) if repairs else first
        return second if second.result else first

    computed = await together(map(run, await propose()))
    if not any(each.result for each in computed):
        cause = f" The error was: {computed[-1].error}" if computed else ""
        raise Failure(f"I could not compute anything from the table. Try naming the columns to use.{cause}")
    return computed


def findings_from(
    computed: Sequence[Computed], library: Library, first_id: int, phrases: Phrases
) -> list[Finding]:
    findings: list[Finding] = []
    for each in computed:
        for claim, quote in _quoted(each.result, library, phrases("no_rows")) if each.result else ():
            finding = Finding(
                id=f"S{first_id + len(findings)}",
                claim=claim,
                quotes=(quote,),
                tier="primary",
                confidence="high",
                angle=each.query.title,
            )
            findings.append(finding)
    return findings


def _quoted(result: Result, library: Library, no_rows: str) -> Iterator[tuple[str, Quote]]:
    """The rows, a few at a time, as claim and quote. That there are none is an answer too."""
    header = " | ".join(result.columns)
    lines = tuple(Line(" | ".join(row), header=header) for row in result.rows) or (Line(no_rows),)
    doc = library.add(SourceText(title=", ".join(result.tables), origin="query", lines=lines))
    for first in range(1, len(lines) + 1, MAX_QUOTE_LINES):
        quote = library.quote(doc, first, len(lines))
        assert quote
        rows = (zip(result.columns, row, strict=True) for row in result.rows[first - 1 : quote.last])
        claim = "; ".join(", ".join(f"{column} {cell}" for column, cell in row) for row in rows)
        yield (
            claim or f"{', '.join(result.columns)}: {no_rows}",
            quote.model_copy(update={"query": result.sql}),
        )


def plots_from(computed: Sequence[Computed]) -> list[Plot]:
    return [plot for each in computed for plot in _plot(each)][:_MOST_CHARTS]


def _plot(computed: Computed) -> Iterator[Plot]:
    """Nothing, unless every figure can be drawn: the title may be about the one left out."""
    query, result = computed.query, computed.result
    rows = [row for row in result.rows if any(row[1:])] if result else []
    if not result or query.chart == "none" or not 2 <= len(rows) <= _MOST_POINTS:
        return
    categories, *columns = zip(*rows, strict=True)
    named = zip(result.columns[1:], columns, strict=True)
    figures = [(name, cells) for name, cells in named if not _is_label(cells)]
    if not all(_is_drawable(cells) for _, cells in figures):
        return
    series = tuple(Series(name=name, values=tuple(map(float, cells))) for name, cells in figures)
    if 0 < len(series) <= _MOST_SERIES and len(set(categories)) == len(categories):
        yield Plot(title=query.title, is_line=query.chart == "line", categories=categories, series=series)


def _is_label(cells: Sequence[str]) -> bool:
    """Words, or the one year that all rows are from."""
    is_one_year = len(set(cells)) == 1 and all(map(_YEAR.fullmatch, cells))
    return is_one_year or (any(cells) and all(map(_WORDS.match, filter(None, cells))))


def _is_drawable(cells: Sequence[str]) -> bool:
    """Years are known by their values, since a column may be named in any language."""
    return all(map(_NUMBER.fullmatch, cells)) and not all(map(_YEAR.fullmatch, cells))
