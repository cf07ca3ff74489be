"""Reads the citations in a model's text: `[Doc 3:L10-L12]` for lines, `[S4]` for findings."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import sentencex

LINE_MARK = re.compile(r"[\[(【]\s*Doc(?:ument)?\.?\s*\d[^\[\]()【】\n]{0,120}[\])】]", re.IGNORECASE)
FINDING_MARK = re.compile(r"[\[【]\s*S\d+(?:[\s,;、，–-]+S?\d+)*\s*[\]】]|\(S\d+(?:[\s,;]+S\d+)+\)")

_DOC = re.compile(r"Doc(?:ument)?\.?\s*(\d{1,6})", re.IGNORECASE)
_LINES = re.compile(r"(\d{1,7})(?:\s*[-–—]\s*L?(\d{1,7}))?", re.IGNORECASE)
_IDS = re.compile(r"(\d{1,6})(?:\s*[-–]\s*S?(\d{1,6}))?")
_LONGEST_ID_RANGE = 10
_ORNAMENT = re.compile(r"\*\*|(?<!\w)__|__(?!\w)|`|(?<![\w*])\*(?=\w)|(?<=[\w.])\*(?![\w*])")


class Lines(NamedTuple):
    doc: int
    first: int | None  # None where only the document is cited
    last: int | None


class Marked(NamedTuple):
    """A sentence, and the citation marks that were taken out of it."""

    text: str
    marks: str


def cited_lines(marks: str) -> Iterator[Lines]:
    _, *pieces = _DOC.split(marks)
    for doc, rest in zip(pieces[::2], pieces[1::2], strict=True):
        spans = _LINES.findall(rest)
        yield from (Lines(int(doc), int(first), int(last or first)) for first, last in spans)
        if not spans:
            yield Lines(int(doc), None, None)


def cited_ids(marks: str) -> tuple[str, ...]:
    spans = ((int(first), int(last or first)) for first, last in _IDS.findall(marks))
    numbers = (n for first, last in spans for n in range(first, min(last, first + _LONGEST_ID_RANGE) + 1))
    return tuple(dict.fromkeys(f"S{number}" for number in numbers))


def unadorned(text: str) -> str:
    """Without Markdown emphasis, which only code may add."""
    return " ".join(_ORNAMENT.sub("", text).split())


def marked_sentences(paragraph: str, mark: re.Pattern[str]) -> list[Marked]:
    """A mark belongs to the sentence that it stands in or follows, before or after the full stop."""
    paragraph = unadorned(paragraph)
    pieces = [piece.rstrip() for piece in mark.split(paragraph)]
    pieces[1:-1] = [piece if piece.strip(",;") else "" for piece in pieces[1:-1]]
    sentences = sentencex.segment("en", "".join(pieces))
    ends = list(accumulate(map(len, sentences)))
    marks = [""] * len(sentences)
    for found, position in zip(mark.findall(paragraph), accumulate(map(len, pieces)), strict=False):
        if sentences:
            marks[min(bisect_left(ends, position), len(sentences) - 1)] += found
    marked = map(Marked, map(str.strip, sentences), marks)
    return [sentence for sentence in marked if any(map(str.isalnum, sentence.text))]
