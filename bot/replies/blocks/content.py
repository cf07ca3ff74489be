"""A page as a list of blocks, each of which fits a message."""

from typing import assert_never

from bot.replies.blocks import figures, prose
from bot.replies.blocks.text import Json
from specialists.documents.page import (
    Block,
    Chart,
    Heading,
    Items,
    Note,
    Page,
    Paragraph,
    Quotation,
    Table,
    plain,
)


def content(page: Page) -> list[Json]:
    """A heading shares a block with the prose under it, which keeps them close and in one message."""
    blocks: list[Json] = []
    under_heading = False
    for block in page.blocks:
        drawn = _draw(block)
        if under_heading and drawn and drawn[0]["type"] == "rich_text":
            drawn[0] = prose.rich_text(*blocks.pop()["elements"], *drawn[0]["elements"])
            under_heading = False
        else:
            under_heading = isinstance(block, Heading) and [b["type"] for b in drawn] == ["rich_text"]
        blocks += drawn
    return blocks


def _draw(block: Block) -> list[Json]:
    match block:
        case Heading():
            return prose.heading(block)
        case Paragraph():
            return prose.paragraph(block.text)
        case Items():
            return list(prose.listing(block.items, block.numbered))
        case Quotation():
            return prose.paragraph(plain(block.text), "rich_text_quote")
        case Table():
            return figures.table(block)
        case Chart():
            return figures.chart(block)
        case Note():
            return prose.note(block.text)
    assert_never(block)
