"""Turns checked passages into blocks. Citations become links, and other marks become code's own words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from specialists.check.rules import Examined
from specialists.documents.page import Block, Note, Span, Text
from specialists.documents.parsing import PLACEHOLDER, parse, plain_text
from specialists.documents.passages import MEMORY, Passage, Sentence, lead_ins
from specialists.documents.references import References
from specialists.documents.wording import Phrases
from specialists.evidence.citations import cited_lines
from specialists.evidence.findings import Finding
from specialists.evidence.library import Library
from specialists.evidence.trust import Publishers, finding_of

_MEMORY_AFTER_STOP = re.compile(r"([.。]) ?(\[memory\])", re.IGNORECASE)


@dataclass
class Typesetter:
    """Use it for one text. It collects the findings and the statements from memory."""

    library: Library
    publishers: Publishers
    phrases: Phrases
    is_sent_on: bool  # so what is from memory is said below the text
    first_finding: int = 1
    findings: list[Finding] = field(default_factory=list)
    from_memory: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._references = References(self.phrases)
        self._fillings: dict[str, Text] = {}

    def blocks(self, passages: Sequence[Examined]) -> list[Block]:
        lines, heading, header = [], "", None
        own: list[str] = []
        for each, around in zip(passages, _surroundings([each.shown for each in passages]), strict=True):
            passage = each.shown
            if passage.kind != "code":
                passage = Passage(_MEMORY_AFTER_STOP.sub(r" \2\1", passage.text))
            if passage.kind == "row":
                header = header or passage.cells
            elif not passage.text.strip():
                header = None
            heading = passage.text if passage.introduces else heading
            first = len(self._fillings)
            lines.append(passage.masked(first)[0])
            self._fillings |= dict.fromkeys(passage.masked(first)[1], ())
            for sentence in passage.sentences(first):
                self._fill(
                    sentence,
                    passage,
                    header[sentence.column : sentence.column + 1] if header else [],
                    heading,
                    is_owned_up=self.is_sent_on or self._says("from_memory", around),
                )
            if not self._says("assuming", around) and not self._says("suggest", around):
                own += each.own_figures
        return [*parse("\n".join(lines), self._fillings), *self._notes(own)]

    def _says(self, phrase: str, text: str) -> bool:
        return self.phrases(phrase).casefold() in text.casefold()

    def _fill(
        self, sentence: Sentence, passage: Passage, column: Sequence[str], heading: str, *, is_owned_up: bool
    ) -> None:
        # A cell is about its column, or else its row. A sentence is about what it names.
        places = (
            [*column, passage.cells[0], sentence.text] if column else [sentence.text, passage.text, heading]
        )
        labels = [passage.cells[0], *column] if sentence.column else []
        claim = " · ".join(
            [*(PLACEHOLDER.sub("", plain_text(label)).strip() for label in labels), sentence.text]
        )
        quotes = []
        for sign, mark in sentence.marks.items():
            if mark == MEMORY:
                whole_row = " · ".join(each.text for each in passage.sentences())
                self.from_memory.append(whole_row if passage.is_row_label(sentence) else claim)
                self._fillings[sign] = (
                    () if is_owned_up else (Span(text=f" ({self.phrases('from_memory')})"),)
                )
                continue
            cited = [
                self.library.quote(lines, by_its_subject=self.publishers.is_by_subject(lines.doc, *places))
                for lines in cited_lines(mark)
            ]
            self._fillings[sign] = self._references.marks(cited)
            quotes += cited
        if quotes:
            self.findings.append(finding_of(self.first_finding + len(self.findings), claim, quotes))

    def _notes(self, own_figures: Sequence[str]) -> list[Block]:
        memory = " ".join(f"“{claim}”" for claim in self.from_memory) if self.is_sent_on else ""
        notes = {"memory_note": memory, "own_figures": "; ".join(dict.fromkeys(own_figures))}
        return [Note(text=self.phrases(key, items=items)) for key, items in notes.items() if items]


def _surroundings(passages: Sequence[Passage]) -> list[str]:
    """Each passage as a reader sees it and, in a list or table, with the paragraphs before and after that."""
    after = reversed(list(lead_ins(passages[::-1])))
    return [
        " ".join(sentence.text for each in near if each for sentence in each.sentences())
        for near in zip(lead_ins(passages), passages, after, strict=True)
    ]
