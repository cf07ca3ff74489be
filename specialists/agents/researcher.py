"""The Researcher and the Competitive Analyst: they decide what the Writer reads, and take notes on it."""

from specialists.research.context import Context
from specialists.research.gathering import Sources
from specialists.research.notes import Notes
from specialists.research.own_material import NOTES_TITLE
from specialists.research.rounds import take_notes
from specialists.roster import Route
from specialists.task import Kind, Task

_POINTERS, _FULL_ACCOUNT = 5, 12
_MOST_NOTE_LINES = 300


async def researcher(context: Context, task: Task, sources: Sources) -> Notes:
    return await take_notes(context, task, sources, "researcher", _count(task))


async def competitive_analyst(context: Context, task: Task, sources: Sources) -> Notes:
    return await take_notes(context, task, sources, "competitive_analyst", _count(task))


async def own_notes(context: Context, task: Task, sources: Sources) -> Notes:
    """The asker's material, taken as notes on itself."""
    library, docs = context.library, sources.found.docs
    if any(len(library[doc].lines) > _MOST_NOTE_LINES for doc in docs):
        return await researcher(context, task, sources)  # too long to be notes: someone has to choose from it
    # Pasted notes keep their own shape, in which a mark may stand on a line below its claim.
    texts = (
        task.inputs.notes
        if library[doc].title == NOTES_TITLE
        else "\n".join(f"{line.text} [{doc}:{at}]" for at, line in enumerate(library[doc].lines, start=1))
        for doc in docs
    )
    return Notes(text="\n".join(texts), found=sources.found, excerpts=tuple(map(library.whole, docs)))


def _count(task: Task) -> int:
    """The Writer reads the sources too. Every other reader has only the notes."""
    is_for_the_writer = task.route in (Route.RESEARCH, Route.COMPARE) and task.kind is not Kind.WATCH
    return _POINTERS if is_for_the_writer and not task.only else _FULL_ACCOUNT
