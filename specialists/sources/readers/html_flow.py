"""Walks HTML in reading order, and writes its headings, paragraphs and tables."""

from collections.abc import Iterator
from itertools import zip_longest

from resiliparse.parse.html import ElementNode, Node, TextNode

from specialists.sources.readers.lines import Lines
from specialists.sources.readers.sentences import joined, unwrap

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_BLOCKS = _HEADINGS | {
    *("address", "article", "aside", "blockquote", "center", "div", "footer", "header", "main", "section"),
    *("p", "pre", "hr", "figure", "figcaption", "details", "summary", "dl", "dt", "dd", "ol", "ul", "li"),
    *("table", "caption", "tr", "td", "th", "form", "fieldset", "button", "label"),
}
_WHOLE = _HEADINGS | {"pre", "table"}
_CALLOUT = ".note, .tip, .warning, .caution, .admonition, .callout"
_BLOCK_END = "\n\n"
_WIDEST_SPAN = 100
_LONGEST_CELL = 1500


def write_flow(root: ElementNode, lines: Lines) -> None:
    pending: list[str] = []
    for piece in _flow(root, whole=_WHOLE):
        if isinstance(piece, str):
            pending.append(piece)
            continue
        _write_text(pending, lines)
        pending.clear()
        if piece.tag == "table":
            _write_table(piece, lines)
        elif piece.tag == "pre":
            lines.code(_text(piece))
        elif piece.closest(_CALLOUT):  # "Note" does not head the text that follows its box
            lines.paragraph(_text(piece))
        else:
            lines.heading(_text(piece))
    _write_text(pending, lines)


def _flow(root: ElementNode, whole: frozenset[str]) -> Iterator[str | ElementNode]:
    """Text, line breaks and the elements to be taken whole. A stack, since unclosed tags nest deeply."""
    stack: list[Node | str] = [*reversed(root.child_nodes.values())]
    while stack:
        node = stack.pop()
        if isinstance(node, str):
            yield node
        elif isinstance(node, TextNode):
            yield (node.text or "") if root.tag == "pre" else joined(node.text or "")
        elif isinstance(node, ElementNode):
            if node.tag in whole and not _is_layout(node):
                yield node
            elif node.tag != "svg":
                before, after = _edges(node)
                stack += [after, *reversed(node.child_nodes.values()), before]


def _edges(element: ElementNode) -> tuple[str, str]:
    if element.tag in _BLOCKS:
        return _BLOCK_END, _BLOCK_END
    if element.tag == "br":
        return "\n", ""
    if element.tag == "sup" and (element.text or "").lstrip("-−")[:1].isdigit():
        return "^", ""  # or 10⁶ would read 106
    return "", ""


def _text(element: ElementNode) -> str:
    return "".join(piece for piece in _flow(element, whole=frozenset()) if isinstance(piece, str))


def _write_text(pieces: list[str], lines: Lines) -> None:
    for block in "".join(pieces).split(_BLOCK_END):
        for paragraph in unwrap(block.split("\n")) if block.strip() else ():
            lines.paragraph(paragraph)


def _is_layout(element: ElementNode) -> bool:
    """Whether it is a table that arranges the page, rather than one of data."""
    if element.tag != "table":
        return False
    if element.getattr("role") == "presentation" or element.query_selector("table, h1, h2, pre"):
        return True
    cells = element.query_selector_all("td").values()
    return not element.query_selector("th") and any(len(cell.text or "") > _LONGEST_CELL for cell in cells)


def _write_table(table: ElementNode, lines: Lines) -> None:
    if caption := table.query_selector("caption"):
        lines.paragraph(_text(caption))
    rows = table.query_selector_all("tr").values()
    grid = _grid(rows)
    depth = next((place for place, row in enumerate(rows) if not _is_header(row)), 0)
    # A header of several rows becomes one: "Price" above "Monthly" is "Price Monthly".
    header = [" ".join(dict.fromkeys(column)) for column in zip_longest(*grid[:depth], fillvalue="")]
    lines.table([header, *grid[depth:]], headed=any(map(str.strip, header)))


def _is_header(row: ElementNode) -> bool:
    has_data = any(_cell_text(cell) for cell in row.query_selector_all("td").values())
    return bool(row.closest("thead") or (row.query_selector("th") and not has_data))


def _grid(rows: list[ElementNode]) -> list[list[str]]:
    """Merged cells are repeated, so that each row stands alone and each value is under its header."""
    grid: list[dict[int, str]] = [{} for _ in rows]
    for top, row in enumerate(rows):
        left = 0
        cells = row.query_selector_all("td, th").values()
        for cell in cells:
            while left in grid[top]:
                left += 1
            width = _span(cell, "colspan") if len(cells) > 1 else 1
            spanned = dict.fromkeys(range(left, left + width), _cell_text(cell))
            for covered in grid[top : top + _span(cell, "rowspan")]:
                covered.update(spanned)
    return [[row.get(column, "") for column in range(max(row, default=-1) + 1)] for row in grid]


def _span(cell: ElementNode, name: str) -> int:
    span = (cell.getattr(name) or "").strip()[:4]
    return min(max(int(span), 1), _WIDEST_SPAN) if span.isdecimal() else 1


def _cell_text(cell: ElementNode) -> str:
    """Comparison tables say yes and no with icons, whose labels are then the text."""
    if text := _text(cell).strip():
        return text
    icon = cell.query_selector("[aria-label], [alt], [title], title")
    if icon is None:
        return ""
    return icon.getattr("aria-label") or icon.getattr("alt") or icon.getattr("title") or icon.text or ""
