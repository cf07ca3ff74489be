"""Divides the Writer's Markdown into passages, which are checked one by one, and reads their marks.

A passage is a line (a paragraph, heading, list item or table row) or a fenced block of code.
"""

import re
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from specialists.documents.parsing import INLINE_CODE, PLACEHOLDER, placeholder, plain_text
from specialists.evidence.citations import CITATION, marked_sentences

MEMORY, ASSUMED = "[memory]", "[assumed]"

Kind = Literal["text", "heading", "item", "row", "code", "layout"]

_MARK = re.compile(rf"{INLINE_CODE}| ?(?P<mark>{CITATION}|\[(?i:memory|assumed)\])")
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_PREFIX = re.compile(r"[\s>]*(?:(?P<heading>#{1,6} +)|(?P<item>(?:[-*+]|\d{1,2}[.)]) +)|(?P<row>\|))?")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
# What a reader can't see could divide a figure that then reads as one.
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2060-\u2069\ue000-\uf8ff\ufeff]"
)


class Sentence(NamedTuple):
    text: str  # plain
    marks: dict[str, str]  # by placeholder
    column: int = 0  # in a table row


@dataclass(frozen=True)
class Passage:
    text: str

    @cached_property
    def kind(self) -> Kind:
        if _FENCE.match(self.text.partition("\n")[0]):
            return "code"
        if not any(map(str.isalnum, self.text)):
            return "layout"
        match self._start.lastgroup:
            case "heading" | "item" | "row" as kind:
                return kind
        return "text"

    @property
    def prefix(self) -> str:
        """The Markdown that makes it a heading, an item or a row."""
        return self._start[0]

    @property
    def introduces(self) -> bool:
        """Whether what follows is read under it."""
        is_label = self.kind == "text" and re.fullmatch(r"\*\*[^*]+\*\*", self.text.strip())
        return self.kind == "heading" or bool(is_label) or self.masked()[0].rstrip("* ").endswith((":", "："))

    @property
    def cells(self) -> list[str]:
        return self._cells(self.masked()[0])

    def masked(self, first: int = 0) -> tuple[str, dict[str, str]]:
        """The text with a placeholder for each citation or other mark, and the marks by placeholder."""
        marks: dict[str, str] = {}

        def mask(found: re.Match[str]) -> str:
            if not found["mark"]:
                return re.sub(r"(?<!\\)\|", r"\\|", found[0]) if self.kind == "row" else found[0]
            marks[sign := placeholder(first + len(marks))] = found["mark"].lower()
            return sign

        return (self.text if self.kind == "code" else _MARK.sub(mask, self.text)), marks

    def sentences(self, first: int = 0) -> list[Sentence]:
        """Its sentences as a reader sees them, each with its marks. Code has none."""
        if self.kind in ("code", "layout"):
            return []
        text, marks = self.masked(first)
        return [
            Sentence(sentence, {sign: marks[sign] for sign in signs}, column)
            for column, cell in enumerate(self._cells(text))
            for sentence, signs in marked_sentences(plain_text(cell), PLACEHOLDER)
        ]

    def is_row_label(self, sentence: Sentence) -> bool:
        """Whether it stands in a row's first cell, where a mark is for the whole row."""
        return self.kind == "row" and sentence.column == 0

    def _cells(self, text: str) -> list[str]:
        text = text[len(self.prefix) :].strip()
        return _CELL_BORDER.split(text.removesuffix("|")) if self.kind == "row" else [text]

    @cached_property
    def _start(self) -> re.Match[str]:
        found = _PREFIX.match(self.text)
        assert found  # every part of the pattern is optional
        return found


class _Splitter:
    def __init__(self) -> None:
        self._code: list[str] = []
        self._fence = ""

    def feed(self, line: str) -> Iterator[Passage]:
        line = _INVISIBLE.sub("", line)
        if self._fence:
            self._code.append(line)
            if line.strip().startswith(self._fence) and not line.strip().strip(self._fence[0]):
                yield Passage("\n".join(self._code))
                self._fence = ""
        elif opening := _FENCE.match(line):
            self._code, self._fence = [line], opening[1]
        else:
            yield Passage(line)

    def end(self) -> Iterator[Passage]:
        return self.feed(self._fence) if self._fence else iter(())


def passages_in(text: str) -> list[Passage]:
    splitter = _Splitter()
    return [*(each for line in text.strip("\n").split("\n") for each in splitter.feed(line)), *splitter.end()]


async def streamed_passages(lines: AsyncIterator[str]) -> AsyncIterator[Passage]:
    splitter = _Splitter()
    async for line in lines:
        for passage in splitter.feed(line):
            yield passage
    for passage in splitter.end():
        yield passage


def lead_ins(passages: Sequence[Passage]) -> Iterator[Passage | None]:
    """For each item, row or block of code, the paragraph before its list, table or block."""
    last = None
    for passage in passages:
        if passage.kind in ("text", "heading"):
            last = passage
        yield last if passage.kind in ("item", "row", "code") else None


def joined(passages: Iterable[Passage]) -> str:
    return "\n".join(passage.text for passage in passages).strip("\n")
