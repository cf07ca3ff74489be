"""Headings, paragraphs, lists and small print as blocks. In rich text, text cannot be markup."""

from collections.abc import Iterable, Iterator, Sequence

from bot.replies.blocks.limits import PIECE, batches, size
from bot.replies.blocks.text import Json, cut, inline, plain_text
from specialists.documents.page import Heading, Span, Text

_HEADER_LENGTH = 150
_NOTE_LENGTH = 2000


def rich_text(*elements: Json) -> Json:
    return {"type": "rich_text", "elements": list(elements)}


def section(elements: list[Json], kind: str = "rich_text_section") -> Json:
    return {"type": kind, "elements": elements}


def paragraph(text: Iterable[Span], kind: str = "rich_text_section") -> list[Json]:
    return [rich_text(section(run, kind)) for run in batches(inline(text), PIECE)]


def after_blank_line(block: Json) -> Json:
    """Slack leaves next to no room between blocks of rich text."""
    (first,) = block["elements"]
    return rich_text(section([{"type": "text", "text": "\n"}, *first["elements"]]))


def heading(block: Heading) -> list[Json]:
    if block.level == 1 and len(block.text) <= _HEADER_LENGTH:
        return [{"type": "header", "text": plain_text(block.text, _HEADER_LENGTH)}]
    return paragraph([Span(text=block.text, bold=True)])


def note(text: str) -> list[Json]:
    return [
        {"type": "context", "elements": [plain_text(piece, _NOTE_LENGTH)]}
        for piece in cut(text, _NOTE_LENGTH)
    ]


def listing(items: Sequence[Text], numbered: bool) -> Iterator[Json]:
    """An empty item keeps its place, because citations refer to the numbers."""
    done = 0
    for batch in batches((inline(item) or inline([Span(text="–")]) for item in items), PIECE):
        # Only an item that is alone in its batch can be too long. Its rest follows as paragraphs.
        first, *rest = batches(batch[0], PIECE) if size(batch) > PIECE else [batch[0]]
        element = section([section(item) for item in (first, *batch[1:])], "rich_text_list")
        style = {"style": "ordered", "offset": done} if numbered else {"style": "bullet"}
        yield rich_text(element | style)
        yield from (rich_text(section(run)) for run in rest)
        done += len(batch)
