"""Slack's blocks, drawn in a terminal."""

from rich import box
from rich.console import Group
from rich.padding import Padding
from rich.style import Style
from rich.table import Column, Table
from rich.text import Text

from tests.standins.slack.screen import Shown, read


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
        case "rich_text":
            yield from (_list(e) if e["type"] == "rich_text_list" else _inline(e) for e in block["elements"])


def _list(element):
    grid = Table.grid(padding=(0, 1))
    for number, item in enumerate(element["elements"], element.get("offset", 0) + 1):
        grid.add_row(f"{number}." if element["style"] == "ordered" else "•", _inline(item))
    return grid


def _inline(node):
    if "elements" in node:
        return Text.assemble(*map(_inline, node["elements"]))
    link = {"link": node["url"], "color": "blue"} if "url" in node else {}
    return Text(node["text"], Style(**node.get("style", {}), **link))
