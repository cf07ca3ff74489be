"""A page as Markdown that reads well unrendered, and in which no string can become markup."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import groupby
from typing import assert_never
from urllib.parse import quote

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

# Terminal escapes, what XML forbids, and the overrides that reorder what a reader sees.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]")
_INLINE_MARKUP = re.compile(
    r"""[\\`*]
    | (?<![^\W_])_ | _(?![^\W_])      # inside a word, an underscore is harmless
    | ~(?![\d$€£]) | (?<=\S)~         # "~5" can open a strikethrough, but never close one
    | <(?!\ ) | &(?=\#?\w*(?:;|$))
    | (?<=\])[(:]                     # what makes brackets a link
    | :(?=//) | (?<=www)\.            # bare addresses, which some renderers link
    """,
    re.VERBOSE | re.IGNORECASE,
)
_BLOCK_MARKUP = re.compile(r"^(\d+(?=[.)](?: |$))|(?=>|~~~|#+(?: |$)|[-+](?:[- ]|$)))")


def to_markdown(page: Page) -> str:
    return "\n\n".join(filter(None, map(_block, page.blocks))) + "\n"


def printable(text: str) -> str:
    """The text on one line, without characters that a terminal or a file format would act on."""
    return _UNPRINTABLE.sub("", re.sub(r"[^\S\u00a0\u202f\u3000]+", " ", text))


def address(span: Span) -> str | None:
    """Where the span links to, in a spelling that ends no link early in any medium."""
    if span.url is None or not span.url.lower().startswith(("http://", "https://")):
        return None
    return quote(span.url, safe="%/:?#@!$&'*+,;=~", errors="replace")


def figure(value: float) -> str:
    """A chart's value in full, without separators, which differ between languages."""
    return f"{Decimal(f'{value:.15g}'):f}"


def chart_table(chart: Chart) -> Table:
    header = ("", *(series.name for series in chart.series))
    figures = (map(figure, series.values) for series in chart.series)
    rows = zip(chart.categories, *figures, strict=True)
    return Table(rows=tuple(tuple(map(plain, row)) for row in (header, *rows)))


def _block(block: Block) -> str:
    match block:
        case Heading():
            return f"{'#' * block.level} " + re.sub(r"(?<= )(?=#+$)", r"\\", _line(plain(block.text)))
        case Paragraph():
            return _line(block.text)
        case Items():
            return "\n".join(
                f"{f'{number}.' if block.numbered else '-'} {_line(item)}"
                for number, item in enumerate(block.items, 1)
            )
        case Quotation():
            return f"> {_line(plain(block.text))}"
        case Table():
            return "\n".join(_table(block))
        case Chart():
            return f"{_line((Span(text=block.title, bold=True),))}\n\n{_block(chart_table(block))}"
        case Note():
            return _line((Span(text=block.text, italic=True),))
        case _:
            assert_never(block)


def _table(table: Table) -> Iterator[str]:
    width = max(map(len, table.rows), default=0)
    for number, row in enumerate(table.rows):
        cells = [_inline(cell).replace("|", r"\|") for cell in row] + [""] * (width - len(row))
        yield f"| {' | '.join(cells)} |"
        if number == 0:
            yield "|" + " --- |" * width


def _line(text: Text) -> str:
    return _BLOCK_MARKUP.sub(r"\1\\", _inline(text), count=1)


def _inline(text: Text) -> str:
    spans = _merged(text)
    written = ""
    for span, following in zip(spans, [*spans[1:], plain(" ")[0]], strict=False):
        if url := address(span):
            written = re.sub(r"!$", r"\\!", written) + _link(span, url)
        else:
            written += _emphasised(span, written[-1:] or " ", "[" if following.url else following.text[0])
    return written.strip()


def _merged(text: Text) -> list[Span]:
    """Neighbours of one style as one span, so that markup cannot hide across their seam."""
    filled = (span for span in text if printable(span.text))
    return [
        Span(text=printable("".join(span.text for span in run)), url=url, bold=bold, italic=italic)
        for (url, bold, italic), run in groupby(filled, lambda span: (address(span), span.bold, span.italic))
    ]


def _link(span: Span, url: str) -> str:
    label = _emphasised(span, " ", " ")
    if not re.fullmatch(r"[^\[\]]*(\[\w+\][^\[\]]*)*", span.text):
        label = re.sub(r"[\[\]]", r"\\\g<0>", label)
    target = re.sub(r"&(?=#?\w+;)", r"\\&", url)
    return f"[{label}]({target})"


def _emphasised(span: Span, before: str, after: str) -> str:
    """Markers work only beside a word or a space, so punctuation at a tight edge stays outside them."""
    marker = "*" * (2 * span.bold + span.italic)
    start = _margin(span.text, before)
    end = len(span.text) - _margin(span.text[::-1], after)
    if not marker or start >= end or (before == "*" and start == 0):
        return _escaped(span.text, before)
    head, core, tail = span.text[:start], span.text[start:end], span.text[end:]
    return f"{_escaped(head, before)}{marker}{_escaped(core, '*')}{marker}{_escaped(tail, '*')}"


def _margin(text: str, neighbour: str) -> int:
    margin = r"^\s*" if neighbour == " " or text[0].isspace() else r"^[\W_]*"
    return len(text) - len(re.sub(margin, "", text))


def _escaped(text: str, before: str) -> str:
    """Whether a character is markup can depend on the one before it."""
    return _INLINE_MARKUP.sub(lambda found: "\\" * (found.start() > 0) + found[0], before + text)[1:]
