"""Reads what the asker brought: files, tables, notes, forwarded messages and the thread."""

import asyncio
import re
from collections.abc import Sequence

from specialists.chains.assigning import holds_notes
from specialists.chains.intake import asked
from specialists.chains.run import Run
from specialists.request import Attachment, Remark
from specialists.roster import Route
from specialists.sources.files import read_file
from specialists.sources.readers.markdown import read_markdown
from specialists.sources.tables.workbook import Workbook, is_table, open_workbook
from specialists.sources.text import Line, SourceText
from specialists.tasks import together

_LINE_BREAK = re.compile(r"(?<!\|)\n")  # but not between the rows of a table


async def read_own_material(run: Run) -> list[SourceText]:
    """A file that can't be read ends the run: an answer without it is not the one asked for."""
    request, assignment = asked(run.turn), run.assignment
    sources = await together(_file(run, each) for each in request.attachments if not is_table(each.name))
    if assignment.has_tables:
        sources += await _tables(run)
    if holds_notes(request.text) or (assignment.is_notes and not sources):
        lines = await asyncio.to_thread(_typed, request.text)
        sources.append(SourceText(title="Pasted notes", origin="notes", lines=tuple(lines)))
    sources.append(await asyncio.to_thread(_conversation, "Forwarded message", request.forwarded))
    if assignment.uses_thread or assignment.points_at_names:
        sources.append(await asyncio.to_thread(_conversation, "This thread", await run.host.remarks()))
    return [source for source in sources if source.lines]


def workbook_of(run: Run) -> asyncio.Task[Workbook]:
    async def load() -> Workbook:
        tools, assignment = run.tools, run.assignment
        paths = await together(run.host.download(each) for each in assignment.table_files)
        files = [(each.name, path) for each, path in zip(assignment.table_files, paths, strict=True)]
        opening = open_workbook(tools.isolation, tools.files, files, assignment.pasted_tables)
        return await run.resources.enter_async_context(opening)

    return run.once("workbook", load)


async def _file(run: Run, attachment: Attachment) -> SourceText:
    path = await run.host.download(attachment)
    return await read_file(run.tools.isolation, run.tools.files, attachment.name, path)


async def _tables(run: Run) -> list[SourceText]:
    """For an analysis only the summary: figures come from queries, never from a model's reading of rows."""
    workbook, assignment = await asyncio.shield(workbook_of(run)), run.assignment
    if assignment.basis in (Route.ANALYSIS, Route.STORY) and not assignment.points_at_names:
        title = ", ".join(each.name for each in assignment.table_files) or "Pasted table"
        lines = tuple(Line(line.strip()) for line in workbook.summary.splitlines() if line.strip())
        return [SourceText(title=title, origin="query", lines=lines)]
    return list(workbook.texts)


def _conversation(title: str, remarks: Sequence[Remark]) -> SourceText:
    """Each line keeps its speaker, as its heading."""
    lines = tuple(line._replace(heading=remark.author) for remark in remarks for line in _typed(remark.text))
    return SourceText(title=title, origin="thread", lines=lines)


def _typed(message: str) -> Sequence[Line]:
    """Nobody hard-wraps a message, so each of its lines stands apart."""
    return read_markdown(_LINE_BREAK.sub("\n\n", message), title="", origin="notes").lines
