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
    # A page that the asker named may have changed unseen.
    missed = (page for page in (await gather(run)).unread if page.url in run.assignment.brought.links)
    return message(run, *filter(None, [run.phrases("nothing_new"), could_not_read(run, missed)]))


async def _update(run: Run) -> Document | None:
    library, earlier = run.dossier.library, [turn for turn in run.dossier.before(run.turn) if turn.finished]
    seen = {line.text for doc in _docs_of(earlier) for line in library[doc].lines}
    news = []
    if any(line.text not in seen for doc in (await gather(run)).docs for line in library[doc].lines):
        findings = await formatter(run, researcher)
        news = await changes(
            run.desk, [found for turn in earlier[::-1] for found in turn.findings], seen, findings
        )
    document = await writer(run, Update(news)) if news else None
    _forget_old_rounds(run)
    return document


def _docs_of(turns: list[Turn]) -> list[int]:
    return [doc for turn in turns if turn.work.shelf for doc in turn.work.shelf.docs]


def _forget_old_rounds(run: Run) -> None:
    """Or an hourly watch would grow its thread by megabytes a month."""
    dossier = run.dossier
    asked = [turn for turn in dossier.turns if turn is run.turn or not turn.request.watch]
    dossier.turns = [turn for turn in dossier.turns if turn in asked or turn.work.document]
    dossier.library.release(keep=_docs_of(asked))
