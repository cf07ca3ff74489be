"""A Word document, as it reads with its tracked changes accepted."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import qn
from docx.oxml.table import CT_Row
from docx.oxml.xmlchemy import BaseOxmlElement

from specialists.sources.readers.lines import Lines
from specialists.sources.readers.sentences import unwrap
from specialists.sources.text import Line

_PARAGRAPH, _TABLE, _ROW, _CELL, _TEXT = (qn(f"w:{name}") for name in ("p", "tbl", "tr", "tc", "t"))
_SIGNS = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
# Text that was moved or struck out, and the second copy of each text box.
_NOT_READ = ".//w:moveFrom | .//w:r[w:rPr/w:strike[not(@w:val='0' or @w:val='false')]] "
"| .//*[local-name()='Fallback']"
_RAISED = ".//w:r[w:rPr/w:vertAlign/@w:val='superscript']/w:t"


def read_word(file: BinaryIO) -> tuple[Line, ...]:
    document = docx.Document(file)
    body = document.element.body
    for element in body.xpath(_NOT_READ):
        element.getparent().remove(element)
    for raised in body.xpath(_RAISED):
        if (raised.text or "")[:1].isdigit():
            raised.text = f"^{raised.text}"  # or 10⁶ would read 106
    headings = {
        style.style_id for style in document.styles if (style.name or "").startswith(("Heading", "Title"))
    }
    lines = Lines()
    _write(body, headings, lines)
    for relation in document.part.rels.values():
        if relation.reltype in (RELATIONSHIP_TYPE.FOOTNOTES, RELATIONSHIP_TYPE.ENDNOTES):
            lines.heading("")
            _write(parse_xml(relation.target_part.blob), set(), lines)
    return lines.finish()


def _write(parent: BaseOxmlElement, headings: set[str], lines: Lines) -> None:
    for block in _nearest(parent, _PARAGRAPH, _TABLE):
        if block.tag == _TABLE:
            rows = list(_nearest(block, _ROW))
            lines.table(_grid(rows), headed=bool(block.xpath("w:tr[1]/w:trPr/w:tblHeader")))
        elif block.style in headings:
            lines.heading(_text(block))
        else:
            for paragraph in unwrap(_text(block).split("\n")):
                lines.paragraph(paragraph)


def _nearest(parent: BaseOxmlElement, *tags: str) -> Iterator[Any]:
    """Children of these kinds, also inside wrappers such as content controls, which python-docx skips."""
    for child in parent:
        if child.tag in tags:
            yield child
        else:
            yield from _nearest(child, *tags)


def _grid(rows: list[CT_Row]) -> Iterator[list[str]]:
    """Merged cells are repeated, so that each row stands alone."""
    above: list[str] = []
    for row in rows:
        texts = [""] * row.grid_before
        for cell in _nearest(row, _CELL):
            is_merged = cell.vMerge == "continue" and len(texts) < len(above)
            texts += [above[len(texts)] if is_merged else _text(cell)] * cell.grid_span
        yield (above := texts)


def _text(element: BaseOxmlElement) -> str:
    return "".join(
        (part.text or "") if part.tag == _TEXT else _SIGNS.get(part.tag, "\n")
        for part in element.iter(_TEXT, _PARAGRAPH, *_SIGNS)
    )
