"""A watch's report: only what has changed since the thread was last told."""

from specialists.chains.dossier import Turn
from specialists.chains.gathering import could_not_read, gather
from specialists.chains.replies import delivery, message
from specialists.chains.run import Run
from specialists.chains.steps import formatter, researcher, writer
from specialists.documents.document import Document
from specialists.host import Reply
from specialists.team.changes import changes
from specialists.team.writer.materials import Update


async def watch(run: Run) -> Reply:
    if document := await _update(run):
        return await delivery(run, document)
    # A page that was given or cited may have changed unseen.
    missed = (page for page in (await gather(run)).unread if page.url in run.assignment.brought.links)
    return message(run, *filter(None, [run.phrases("nothing_new"), could_not_read(run, missed)]))


async def _update(run: Run) -> Document | None:
    library, seen = run.dossier.library, _lines_last_read(run)
    if any(line.text not in seen for doc in (await gather(run)).docs for line in library[doc].lines):
        findings = await formatter(run, researcher)
        run.work.changes = await changes(run.desk, run.dossier.findings_before(run.turn), seen, findings)
    document = await writer(run, Update(run.work.changes)) if run.work.changes else None
    _forget_old_rounds(run)
    return document


def _lines_last_read(run: Run) -> set[str]:
    """Only each page's latest text, so that a price that goes back to what it was is news again."""
    finished = [turn for turn in run.dossier.before(run.turn)[::-1] if turn.finished]
    read = ((doc, run.dossier.library[doc]) for doc in _docs_of(finished))
    latest = {source.url or doc: source for doc, source in read if source.lines}
    return {line.text for source in latest.values() for line in source.lines}


def _docs_of(turns: list[Turn]) -> list[int]:
    return [doc for turn in turns if turn.work.shelf for doc in turn.work.shelf.docs]


def _forget_old_rounds(run: Run) -> None:
    """Or an hourly watch would grow its thread by megabytes a month."""
    dossier = run.dossier
    asked = [turn for turn in dossier.turns if turn is run.turn or not turn.request.watch]
    dossier.turns = [turn for turn in dossier.turns if turn in asked or turn.work.document]
    reports = [turn for turn in dossier.turns if turn.request.watch and turn.work.document]
    dossier.library.release(keep=_docs_of([*asked, *reports[-1:]]))  # a follow-up builds on the last report
