"""Reads the Writer's Markdown into the blocks of a page. Nothing in it can become a link or HTML."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

from specialists.documents.page import Block, Code, Divider, Heading, Items, Paragraph, Span, Table, Text

INLINE_CODE = r"(?<![`\\])(?P<ticks>`+)(?!`).+?(?<!`)(?P=ticks)(?!`)"
# A character of Unicode's private use area holds the place of spans that code supplies, such as a citation.
PLACEHOLDER = re.compile("[\ue000-\uf8ff]")

_PARSER = MarkdownIt("zero", {"maxNesting": 100}).enable(
    ["heading", "list", "fence", "table", "blockquote", "hr", "newline", "escape", "backticks", "emphasis"]
)
# Markdown takes a placeholder for a letter, and `**so.**` then closes no emphasis before it.
_AFTER_EMPHASIS = re.compile("(?<=[*_])(?=[\ue000-\uf8ff])")
_BEFORE_PLACEHOLDER = re.compile(" (?=[\ue000-\uf8ff])")


def placeholder(number: int) -> str:
    return chr(0xE000 + number)


def plain_text(markdown: str) -> str:
    """One line as a reader sees it, with its placeholders."""
    (inline,) = Node(_PARSER.parseInline(_AFTER_EMPHASIS.sub(" ", markdown))).children
    return "".join(span.text for span in _spans(inline, Span(text="")))


def parse(markdown: str, fillings: Mapping[str, Text]) -> list[Block]:
    """The blocks, with each placeholder replaced by its filling."""
    return list(_Reader(fillings).blocks(Node(_PARSER.parse(_AFTER_EMPHASIS.sub(" ", markdown))).children))


def _spans(node: Node, style: Span) -> Iterator[Span]:
    for child in node.children:
        match child.type:
            case "strong":
                yield from _spans(child, style.replace(bold=True))
            case "em":
                yield from _spans(child, style.replace(italic=True))
            case "softbreak" | "hardbreak":
                yield Span(text="\n")
            case _:
                yield style.replace(text=child.content, code=child.type == "code_inline")


class _Reader:
    def __init__(self, fillings: Mapping[str, Text]) -> None:
        self._fillings = fillings

    def blocks(self, nodes: Sequence[Node], indent: int = 0) -> Iterator[Block]:
        for node in nodes:
            match node.type:
                case "heading":
                    words = "".join(span.text for span in self._text(node))
                    yield Heading(text=words, level=1 if node.tag == "h1" else 2 if node.tag == "h2" else 3)
                case "paragraph":  # nobody hard-wraps an answer, so each line stands apart
                    lines = groupby(self._text(node), key=lambda span: span.text == "\n")
                    yield from (Paragraph(text=tuple(spans)) for is_break, spans in lines if not is_break)
                case "fence":
                    yield Code(text=node.content.removesuffix("\n"), language=node.info.strip().split(" ")[0])
                case "table":
                    rows = (row for part in node.children for row in part.children)
                    yield Table(rows=tuple(tuple(map(self._text, row.children)) for row in rows))
                case "bullet_list" | "ordered_list":
                    yield from self._list(node, indent)
                case "hr":
                    yield Divider()
                case _:
                    yield from self.blocks(node.children, indent)

    def _list(self, node: Node, indent: int) -> Iterator[Block]:
        """Whatever an item holds besides its first line interrupts the list, which then goes on counting."""
        run = Items(items=(), numbered=node.tag == "ol", start=int(node.attrs.get("start", 1)), indent=indent)
        for item in node.children:
            rest = list(self.blocks(item.children, indent + 1))
            first = rest.pop(0) if rest and isinstance(rest[0], Paragraph) else None
            run = run.replace(items=(*run.items, first.text if isinstance(first, Paragraph) else ()))
            if rest:
                yield from (run, *rest)
                run = run.replace(items=(), start=run.start + len(run.items))
        if run.items:
            yield run

    def _text(self, node: Node) -> Text:
        spans: list[Span] = []
        for span in _spans(node.children[0], Span(text="")):
            text = _BEFORE_PLACEHOLDER.sub("", span.text)
            for piece in filter(None, re.split(f"({PLACEHOLDER.pattern})", text)):
                spans += self._fillings.get(piece, [span.replace(text=piece)])
        return tuple(spans)
