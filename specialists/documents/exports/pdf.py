"""A page as a PDF."""

from typing import assert_never

from fpdf import FontFace

from specialists.documents.exports import style
from specialists.documents.exports.pdf_chart import draw_chart
from specialists.documents.exports.sheet import Sheet
from specialists.documents.page import (
    Block,
    Chart,
    Heading,
    Items,
    Note,
    Page,
    Paragraph,
    Quotation,
    Span,
    Table,
    Text,
    plain,
)
from specialists.failures import Failure

_BODY, _SMALL = 10, 8.5  # points
_GAP, _INDENT = 2.6, 8


def to_pdf(page: Page) -> bytes:
    sheet = Sheet(page)
    for block in page.blocks:
        _block(sheet, block)
        sheet.ln(_GAP)
    return bytes(sheet.output())


def _block(sheet: Sheet, block: Block) -> None:
    match block:
        case Heading():
            sheet.ln(_GAP if sheet.y > sheet.t_margin else 0)
            sheet.need(30)  # a heading stays with what follows
            sheet.paragraph((Span(text=block.text, bold=True),), 18 if block.level == 1 else 12.5)
        case Paragraph():
            sheet.paragraph(block.text, _BODY)
        case Items():
            for number, item in enumerate(block.items, 1):
                _item(sheet, f"{number}." if block.numbered else "•", item)
        case Quotation():
            _quotation(sheet, block.text)
        case Table():
            _table(sheet, block)
        case Chart():
            draw_chart(sheet, block)
        case Note():
            sheet.paragraph(plain(block.text), _SMALL, style.MUTED)
        case _:
            assert_never(block)


def _item(sheet: Sheet, marker: str, text: Text) -> None:
    right_to_left = style.is_right_to_left(style.words(text))
    sheet.use(_BODY, right_to_left=right_to_left)
    sheet.need(sheet.leading)
    sheet.set_x(sheet.l_margin + (sheet.epw - _INDENT + 2 if right_to_left else 0))
    sheet.cell(_INDENT - 2, sheet.leading, sheet.shown(marker), align="L" if right_to_left else "R")
    sheet.paragraph(text, _BODY, indent=_INDENT)
    sheet.ln(1)


def _quotation(sheet: Sheet, text: str) -> None:
    sheet.need(12)
    page, top = sheet.page, sheet.y
    sheet.paragraph(plain(text), _BODY - 0.5, style.MUTED, _INDENT)
    x = sheet.l_margin + (sheet.epw - _INDENT / 2 if style.is_right_to_left(text) else _INDENT / 2)
    with sheet.local_context(draw_color=f"#{style.RULE}", line_width=0.7):
        sheet.line(x, top if sheet.page == page else sheet.t_margin, x, sheet.y)


def _table(sheet: Sheet, table: Table) -> None:
    rows = list(zip(*style.columns(table), strict=True))
    if not rows:
        return
    right_to_left = style.is_right_to_left(" ".join(style.words(cell) for row in rows for cell in row))
    step = -1 if right_to_left else 1
    sheet.use(_SMALL, right_to_left=right_to_left)
    sheet.set_draw_color(f"#{style.RULE}")
    try:
        with sheet.table(
            col_widths=style.shares(table)[::step],
            borders_layout="HORIZONTAL_LINES",
            headings_style=FontFace(emphasis="BOLD", fill_color=f"#{style.SHADE}"),
            num_heading_rows=min(1, len(rows) - 1),
            line_height=sheet.leading,
            markdown=True,
            padding=1.6,
            text_align="RIGHT" if right_to_left else "LEFT",
            v_align="TOP",
        ) as drawn:
            for number, row in enumerate(rows):
                # In the header, which is bold already, a bold marker would switch it off.
                cells = row if number else [style.emboldened(cell, False) for cell in row]
                drawn.row([sheet.marked(cell) for cell in cells][::step])
    except ValueError as error:  # fpdf2 cannot split a row between pages
        raise Failure("A row of the table is too long for a PDF page. Ask for Word instead.") from error
    sheet.ln(_GAP)
