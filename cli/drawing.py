"""A page in the terminal. Strings enter only as rich Text, so none is read as markup."""

from itertools import cycle
from typing import assert_never

from rich import box
from rich import table as tables
from rich import text as texts
from rich.bar import Bar
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.style import Style

from specialists.documents.markdown import address, chart_table, figure, printable
from specialists.documents.page import (
    Block,
    Chart,
    Heading,
    Items,
    Note,
    Page,
    Paragraph,
    Quotation,
    Series,
    Table,
    Text,
    plain,
)

_COLOURS = ("cyan", "yellow", "green", "magenta", "red", "blue")
_LEVELS = "▁▂▃▄▅▆▇█"
_CHART_WIDTH = 40


def draw(page: Page) -> RenderableType:
    return Group(*[part for block in page.blocks for part in (texts.Text(), _block(block))][1:])


def _block(block: Block) -> RenderableType:
    match block:
        case Heading():
            return _text(plain(block.text), "bold underline" if block.level == 1 else "bold")
        case Paragraph():
            return _text(block.text)
        case Items():
            return _items(block)
        case Quotation():
            return Padding(_text(plain(block.text), "italic"), (0, 4), expand=False)
        case Table():
            return _table(block)
        case Chart():
            picture = _bars(block) if block.kind == "bar" else _lines(block)
            return Group(_text(plain(block.title), "bold"), picture)
        case Note():
            return _text(plain(block.text), "dim")
        case _:
            assert_never(block)


def _text(text: Text, style: str = "") -> texts.Text:
    drawn = texts.Text(style=style, overflow="fold")
    for span in text:
        url = address(span)
        look = Style(bold=span.bold or None, italic=span.italic or None, link=url, color=url and "cyan")
        drawn.append(printable(span.text), look)
    return drawn


def _grid() -> tables.Table:
    return tables.Table.grid(padding=(0, 1))


def _items(items: Items) -> RenderableType:
    grid = _grid()
    grid.add_column(justify="right", no_wrap=True)
    for number, item in enumerate(items.items, 1):
        grid.add_row(texts.Text(f"{number}." if items.numbered else "•"), _text(item))
    return grid


def _table(table: Table, *, is_ruled: bool = True) -> RenderableType:
    header, *rows = table.rows or [()]
    drawn = tables.Table(*map(tables.Column, map(_text, header)), box=box.ROUNDED, show_lines=is_ruled)
    for row in rows:
        drawn.add_row(*map(_text, row))
    return drawn


def _bars(chart: Chart) -> RenderableType:
    values = [0, *(value for series in chart.series for value in series.values)]
    low, high = min(values), max(values)
    grid = _grid()
    grid.add_column()
    grid.add_column(justify="right", no_wrap=True)
    for place, category in enumerate(chart.categories):
        for number, (series, colour) in enumerate(zip(chart.series, cycle(_COLOURS))):
            value = series.values[place]
            bar = Bar(
                high - low or 1, min(0, value) - low, max(0, value) - low, width=_CHART_WIDTH, color=colour
            )
            name = _text(plain(series.name if len(chart.series) > 1 or place == 0 else ""), colour)
            grid.add_row(_text(plain("" if number else category)), texts.Text(figure(value)), bar, name)
    return grid


def _lines(chart: Chart) -> RenderableType:
    """Each series' shape, from its lowest value to its highest, and then the figures."""
    grid = _grid()
    for series, colour in zip(chart.series, cycle(_COLOURS)):
        if series.values:
            grid.add_row(_text(plain(series.name)), texts.Text(_shape(series), colour, overflow="fold"))
    return Group(grid, _table(chart_table(chart), is_ruled=False))


def _shape(series: Series) -> str:
    low, high = min(series.values), max(series.values)
    levels = (round((value - low) / (high - low or 1) * (len(_LEVELS) - 1)) for value in series.values)
    return "".join(_LEVELS[level] * max(1, _CHART_WIDTH // len(series.values)) for level in levels)
