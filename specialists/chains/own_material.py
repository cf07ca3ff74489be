"""Reads what the asker brought: files, tables, notes, forwarded messages and the thread."""

import asyncio
import re
from collections.abc import Sequence

from specialists.chains.run import Run
from specialists.request import Attachment, Remark
from specialists.roster import Route
from specialists.sources.files import read_file
from specialists.sources.readers.markdown import read_markdown
from specialists.sources.tables.workbook import Workbook, open_workbook
from specialists.sources.text import Line, Origin, SourceText
from specialists.tasks import together

NOTES_TITLE = "Pasted notes"
_LINE_BREAK = re.compile(r"(?<!\|)\n")  # but not between the rows of a table


async def read_own_material(run: Run) -> list[SourceText]:
    """A file that can't be read ends the run: an answer without it is not the one asked for."""
    assignment, brought = run.assignment, run.assignment.brought
    sources = await together(_file(run, each) for each in brought.files)
    if brought.has_tables:
        sources += await _tables(run)
    # What is typed or forwarded with a request for research is hearsay, and may be the very thing to check.
    origin: Origin = "question" if assignment.needs_web else "notes"
    notes = await asyncio.to_thread(_typed, brought.notes)
    sources.append(SourceText(title=NOTES_TITLE, origin=origin, lines=tuple(notes)))
    sources.append(await asyncio.to_thread(_conversation, "Forwarded message", origin, brought.forwarded))
    if assignment.uses_thread or assignment.points_at_names:
        sources.append(
            await asyncio.to_thread(_conversation, "This thread", "thread", await run.host.remarks())
        )
    return [source for source in sources if source.lines]


def workbook_of(run: Run) -> asyncio.Task[Workbook]:
    async def load() -> Workbook:
        tools, brought = run.tools, run.assignment.brought
        paths = await together(run.host.download(each) for each in brought.table_files)
        files = [(each.name, path) for each, path in zip(brought.table_files, paths, strict=True)]
        opening = open_workbook(tools.isolation, tools.files, files, brought.pasted_tables)
        return await run.resources.enter_async_context(opening)

    return run.once("workbook", load)


async def _file(run: Run, attachment: Attachment) -> SourceText:
    path = await run.host.download(attachment)
    return await read_file(run.tools.isolation, run.tools.files, attachment.name, path)


async def _tables(run: Run) -> list[SourceText]:
    """For an analysis only the summary: figures come from queries, never from a model's reading of rows."""
    workbook, assignment = await asyncio.shield(workbook_of(run)), run.assignment
    if assignment.basis in (Route.ANALYSIS, Route.STORY) and not assignment.points_at_names:
        title = ", ".join(each.name for each in assignment.brought.table_files) or "Pasted table"
        lines = tuple(Line(line.strip()) for line in workbook.summary.splitlines() if line.strip())
        return [SourceText(title=title, origin="query", lines=lines)]
    return list(workbook.texts)


def _conversation(title: str, origin: Origin, remarks: Sequence[Remark]) -> SourceText:
    """Each line keeps its speaker, as its heading."""
    lines = tuple(line._replace(heading=remark.author) for remark in remarks for line in _typed(remark.text))
    return SourceText(title=title, origin=origin, lines=lines)


def _typed(message: str) -> Sequence[Line]:
    """Nobody hard-wraps a message, so each of its lines stands apart."""
    return read_markdown(_LINE_BREAK.sub("\n\n", message), title="", origin="notes").lines
