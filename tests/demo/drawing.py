"""Slack's blocks, drawn in a terminal."""

from rich import box
from rich.console import Group
from rich.padding import Padding
from rich.panel import Panel
from rich.rule import Rule
from rich.style import Style
from rich.table import Column, Table
from rich.text import Text

from tests.standins.slack.screen import Shown, markers, read


def draw(message):
    parts = [part for block in message.blocks for part in _block(block)] or [Text(message.text)]
    if message.buttons:
        parts.append(Text(" ".join(f"[{label}]" for label in message.buttons), "cyan"))
    author = Text("Specialists", "bold magenta") if message.from_bot else Text("You", "bold green")
    return Group(author, Padding(Group(*parts), (0, 0, 0, 2), expand=False), "")


def without_progress(message):
    """A status as it will read when its step is over, since what is printed stays."""
    working = "Stop" in message.buttons
    return Shown(message.raw | {"blocks": message.blocks[:1]}) if working else message


def _block(block):
    match block["type"]:
        case "header":
            yield Text(read(block), "bold underline")
        case "context":
            yield Text(read(block), "dim")
        case "table":
            header, *rows = ([_inline(cell) for cell in row] for row in block["rows"])
            table = Table(*map(Column, header), box=box.ROUNDED, show_lines=True, border_style="dim")
            for row in rows:
                table.add_row(*row)
            yield table
        case "data_visualization":
            yield Text(block["title"], "bold")
            for series in block["chart"]["series"]:
                yield from (Text(f"{series['name']}, {p['label']}: {p['value']:g}") for p in series["data"])
        case "divider":
            yield Rule(style="dim")
        case "rich_text":
            yield from map(_prose, block["elements"])


def _prose(element):
    match element["type"]:
        case "rich_text_list":
            grid = Table.grid(padding=(0, 1))
            for marker, item in zip(markers(element), element["elements"], strict=True):
                grid.add_row(marker, _inline(item))
            return grid
        case "rich_text_preformatted":
            return Panel(Text(read(element), overflow="fold"), border_style="dim")
    return _inline(element)


def _inline(node):
    if "elements" in node:
        return Text.assemble(*map(_inline, node["elements"]))
    style = dict(node.get("style", {}))
    colour = "red" if style.pop("code", False) else None
    return Text(node["text"], Style(**style, link=node.get("url"), color="blue" if "url" in node else colour))
