"""One Slack message, and the same content without blocks for when Slack refuses them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from bot.replies.blocks import limits
from bot.replies.blocks.text import Json, cut, escape, shorten

_PREVIEW_LENGTH = 300

Run = tuple[str, str | None]  # unescaped text, and the address that it links to


@dataclass(frozen=True)
class Message:
    text: str  # escaped; with blocks, it is what a notification shows
    blocks: list[Json] = field(default_factory=list)

    def plain(self) -> list["Message"]:
        """Everything but the buttons, as messages that have only text."""
        if not self.blocks:
            return [self]
        lines = ("".join(part) for line in _lines(self.blocks) for part in _markup(line))
        texts = ("".join(batch).strip() for batch in limits.batches(lines, limits.TEXT, len))
        return [Message(text) for text in texts if text] or [Message(self.text)]


def with_preview(blocks: list[Json]) -> Message:
    """The message for these blocks, with their first words as its notification."""
    opening = " ".join("".join(text for text, _ in line) for line in _lines(blocks[:3]))
    return Message(escape(shorten(opening, _PREVIEW_LENGTH)) or "–", blocks)


def _markup(line: Iterable[Run]) -> Iterator[list[str]]:
    """A line in parts that each fit a message, never split inside a link or an escape."""
    tokens = [
        f"<{url}|{escape(piece)}>".replace("\n", " ") if url else escape(piece)
        for text, url in (*line, ("\n", None))
        for piece in cut(text, 500)
    ]
    return limits.batches(tokens, limits.TEXT, len)


def _lines(blocks: Iterable[Json]) -> Iterator[list[Run]]:
    for block in blocks:
        match block["type"]:
            case "rich_text":
                for element in block["elements"]:
                    yield from _prose_lines(element)
            case "header" | "context":
                yield _runs(block.get("text", block))
            case "table":
                for row in block["rows"]:
                    runs = [run for cell in row for run in ((" | ", None), *_runs(cell))]
                    yield [(text.replace("\n", " · "), url) for text, url in runs[1:]]
            case "data_visualization":
                yield [(block["title"], None)]
                for series in block["chart"]["series"]:
                    points = ", ".join(f"{point['label']} {point['value']:.15g}" for point in series["data"])
                    yield [(f"{series['name']}: {points}", None)]


def _prose_lines(element: Json) -> Iterator[list[Run]]:
    if element["type"] != "rich_text_list":
        yield _runs(element)
        return
    for number, item in enumerate(element["elements"], element.get("offset", 0) + 1):
        yield [(f"{number}. " if element["style"] == "ordered" else "• ", None), *_runs(item)]


def _runs(node: Json) -> list[Run]:
    if "elements" in node:
        return [run for child in node["elements"] for run in _runs(child)]
    return [(node["text"], node.get("url"))]
