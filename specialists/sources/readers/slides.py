"""A PowerPoint deck: each slide's text, tables, chart data and speaker's notes."""

from collections.abc import Iterable
from typing import BinaryIO

from pptx import Presentation
from pptx.chart.chart import Chart
from pptx.shapes.autoshape import Shape
from pptx.shapes.base import BaseShape
from pptx.shapes.graphfrm import GraphicFrame
from pptx.shapes.group import GroupShape
from pptx.table import Table
from pptx.text.text import TextFrame

from specialists.sources.readers.lines import Lines
from specialists.sources.text import Line


def read_slides(file: BinaryIO) -> tuple[Line, ...]:
    lines = Lines()
    for number, slide in enumerate(Presentation(file).slides, 1):
        lines.turn_to(number)
        title = slide.shapes.title
        lines.heading(title.text if title else "")
        if title:  # a slide's title is often its claim, so it can be cited too
            _write_text(title.text_frame, lines)
        _write_shapes((shape for shape in slide.shapes if shape != title), lines)
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame):
            _write_text(notes, lines)
    return lines.finish()


def _write_shapes(shapes: Iterable[BaseShape], lines: Lines) -> None:
    for shape in shapes:
        if isinstance(shape, GroupShape):
            _write_shapes(shape.shapes, lines)
        elif isinstance(shape, Shape):
            _write_text(shape.text_frame, lines)
        elif isinstance(shape, GraphicFrame) and shape.has_table:
            lines.table(_grid(shape.table), headed=shape.table.first_row)
        elif isinstance(shape, GraphicFrame) and shape.has_chart:
            _write_chart(shape.chart, lines)


def _write_text(frame: TextFrame, lines: Lines) -> None:
    for paragraph in frame.paragraphs:
        lines.paragraph(paragraph.text)


def _grid(table: Table) -> list[list[str]]:
    """Merged cells are repeated, so that each row stands alone."""
    grid = [[cell.text for cell in row.cells] for row in table.rows]
    for top, row in enumerate(table.rows):
        for left, cell in enumerate(row.cells):
            if cell.is_merge_origin:
                for covered in grid[top : top + cell.span_height]:
                    covered[left : left + cell.span_width] = [cell.text] * cell.span_width
    return grid


def _write_chart(chart: Chart, lines: Lines) -> None:
    if chart.has_title:
        _write_text(chart.chart_title.text_frame, lines)
    try:
        plots = [(list(plot.categories), list(plot.series)) for plot in chart.plots]
    except (ValueError, NotImplementedError):  # a kind of chart that python-pptx cannot read
        return
    for categories, series in plots:
        columns = [["" if value is None else f"{value:.15g}" for value in one.values] for one in series]
        rows = zip(categories, *columns, strict=False)
        lines.table([["", *(one.name for one in series)], *rows], headed=True)
