"""Figures from tables: the model proposes SQL, DuckDB computes, and the rows become findings."""

from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import BaseModel

from specialists.documents.page import Series
from specialists.evidence.findings import Finding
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


class Query(Record):
    title: str
    sql: str
    chart: Literal["none", "bar", "line"] = "none"


class _Queries(BaseModel):
    queries: list[Query]


class Computed(Record):
    query: Query
    result: Result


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

    async def run(query: Query, may_repair: bool = True) -> Computed | BadQuery:
        try:
            return Computed(query=query, result=await workbook.query(query.sql))
        except BadQuery as error:
            repaired = await propose(f"{query.sql}\n\n{error}") if may_repair else []
            return await run(repaired[0], may_repair=False) if repaired else error

    outcomes = await together(map(run, await propose()))
    computed = [outcome for outcome in outcomes if isinstance(outcome, Computed)]
    if not computed:
        cause = f" The last error was: {outcomes[-1]}" if outcomes else ""
        raise Failure(f"I could not compute anything from the table. Try naming the columns to use.{cause}")
    return computed


def findings_from(computed: Sequence[Computed], library: Library, first_id: int) -> list[Finding]:
    findings: list[Finding] = []
    for each in computed:
        result, header = each.result, " | ".join(each.result.columns)
        lines = tuple(Line(" | ".join(row), header=header) for row in result.rows)
        doc = library.add(SourceText(title=", ".join(result.tables), origin="query", lines=lines))
        for first in range(1, len(lines) + 1, MAX_QUOTE_LINES):
            quote = library.quote(doc, first, len(lines))
            assert quote
            rows = (zip(result.columns, row, strict=True) for row in result.rows[first - 1 : quote.last])
            finding = Finding(
                id=f"S{first_id + len(findings)}",
                claim="; ".join(", ".join(f"{column} {cell}" for column, cell in row) for row in rows),
                quotes=(quote.model_copy(update={"query": result.sql}),),
                tier="primary",
                confidence="high",
                angle=each.query.title,
            )
            findings.append(finding)
    return findings


def plots_from(computed: Sequence[Computed]) -> list[Plot]:
    return [plot for each in computed for plot in _plot(each)][:_MOST_CHARTS]


def _plot(computed: Computed) -> Iterator[Plot]:
    """Nothing, unless the rows can be drawn whole: a chart of some of them would mislead."""
    query, result = computed.query, computed.result
    if query.chart == "none" or not 2 <= len(result.rows) <= _MOST_POINTS:
        return
    categories, *columns = zip(*result.rows, strict=True)
    named = zip(result.columns[1:], columns, strict=True)
    series = [Series(name=name, values=tuple(map(float, cells))) for name, cells in named if _numeric(cells)]
    if 0 < len(series) <= _MOST_SERIES and len(set(categories)) == len(categories):
        yield Plot(
            title=query.title, is_line=query.chart == "line", categories=categories, series=tuple(series)
        )


def _numeric(cells: Sequence[str]) -> bool:
    return all(cell.removeprefix("-").replace(".", "", 1).isdecimal() for cell in cells)
