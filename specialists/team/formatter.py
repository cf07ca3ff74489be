"""The Formatter: notes in any shape become findings. It is all code, so it can't invent anything."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from specialists.check.addresses import addresses_in, without_addresses
from specialists.check.rules import objection
from specialists.evidence.citations import LINE_MARK, Lines, Marked, cited_lines, marked_sentences
from specialists.evidence.findings import Finding, grounds_of
from specialists.evidence.library import MAX_QUOTE_LINES, Library
from specialists.evidence.terms import likeness, terms
from specialists.evidence.trust import TIERS, best_tier, confidence_allowed, lowest
from specialists.sources.sites import site_of
from specialists.team.annotations import Annotated, annotated_lines
from specialists.team.notes import Note

_MOST_QUOTES = 4
_LEAST_TERMS = 3
_FOUND_IN_LINE = 0.6  # the share of an uncited claim's terms that one line must hold
_REPEAT = 0.6
_DOC_NAME = re.compile(r"\bDoc(?:ument)? (\d{1,6})\b")
_SCHEME = re.compile(r"^(?:https?://)?(?:www\.)?", re.IGNORECASE)


def format_notes(
    notes: Sequence[Note],
    library: Library,
    subjects: Sequence[str],
    first_id: int,
    makers: Sequence[str] = (),
) -> list[Finding]:
    findings: list[Finding] = []
    for note in notes:
        for finding in _NoteFormatter(note, library, subjects, makers).findings():
            if not any(_repeats(finding, earlier) for earlier in findings):
                findings.append(finding.model_copy(update={"id": f"S{first_id + len(findings)}"}))
    return findings


@dataclass
class _NoteFormatter:
    note: Note
    library: Library
    subjects: Sequence[str]
    makers: Sequence[str]

    def findings(self) -> Iterator[Finding]:
        for line in annotated_lines(self.note.text, self.subjects):
            sentences = marked_sentences(line.text, LINE_MARK)
            for at, sentence in enumerate(sentences):
                finding = self._finding(sentence, line)
                if not finding and not sentence.marks and any(map(str.isdigit, sentence.text)):
                    # One citation often closes several sentences. Its figures tell whether it holds this one.
                    marks = next((later.marks for later in sentences[at:] if later.marks), "")
                    finding = self._finding(Marked(sentence.text, marks), line)
                if finding:
                    yield finding

    def _finding(self, sentence: Marked, line: Annotated) -> Finding | None:
        addressed = self._doc_at([line.source, *addresses_in(sentence.text)])
        cited = list(cited_lines(sentence.marks)) or [
            Lines(addressed if addressed in self._docs else 0, None, None)
        ]
        # A rival's page is no primary source on this subject.
        owners = [*([line.subject] if line.subject else self.subjects), *self.makers]
        pieces = islice(
            (piece for lines in cited for piece in self._pieces(lines, sentence.text)), _MOST_QUOTES
        )
        lifted = (self.library.quote(*piece, owners) for piece in pieces)
        quotes = sorted(dict.fromkeys(filter(None, lifted)), key=lambda quote: TIERS.index(quote.tier))
        grounds = grounds_of(quotes)
        claim = without_addresses(_DOC_NAME.sub(self._name_of, sentence.text), grounds).strip()
        if not quotes or not claim or objection(claim, grounds):
            return None
        # People may grade their own notes. A model may only mark a page down.
        earned = best_tier(quotes)
        return Finding(
            id="",
            claim=claim,
            quotes=tuple(quotes),
            tier=max(line.tier or earned, earned, key=TIERS.index),
            confidence=lowest(line.confidence or "high", confidence_allowed(quotes)),
            url=quotes[0].url or (self.library[addressed].url if addressed else None),
            angle=self.note.angle,
            subject=line.subject,
            rating=line.rating,
        )

    def _pieces(self, cited: Lines, claim: str) -> Iterator[tuple[int, int, int]]:
        """The cited lines, in quotable lengths."""
        doc, first, last = cited
        if first is None or last is None:
            yield from self._locate(claim, doc)
        elif doc in self._docs and last <= len(self.library[doc].lines):
            yield from ((doc, start, last) for start in range(first, last + 1, MAX_QUOTE_LINES))

    def _locate(self, claim: str, only_doc: int) -> Iterator[tuple[int, int, int]]:
        """The line that a claim without line numbers was taken from, if it is plain which."""
        wanted = set(terms(claim))
        lines = [place for place in self._line_terms if only_doc in (0, place[0])]
        if len(wanted) >= _LEAST_TERMS and lines:
            doc, number = max(lines, key=lambda place: len(wanted & self._line_terms[place]))
            if len(wanted & self._line_terms[doc, number]) >= _FOUND_IN_LINE * len(wanted):
                yield doc, number, number

    def _name_of(self, numbered: re.Match[str]) -> str:
        """No reader knows what "Doc 2" is."""
        if (doc := int(numbered[1])) not in self._docs:
            return numbered[0]
        source = self.library[doc]
        return site_of(source.url) if source.url else source.title

    def _doc_at(self, addresses: Sequence[str]) -> int:
        """The document that was read at one of these addresses, which may be partial, or 0."""
        for partial in filter(
            None, (_SCHEME.sub("", address).rstrip("/.… ").lower() for address in addresses)
        ):
            for doc, source in enumerate(self.library.sources, start=1):
                whole = _SCHEME.sub("", source.url or "").lower()
                if whole.startswith(partial) and whole.split("/")[0] == partial.split("/")[0]:
                    return doc
        return 0

    @cached_property
    def _docs(self) -> set[int]:
        return {doc for doc, _, _ in self.note.read}

    @cached_property
    def _line_terms(self) -> dict[tuple[int, int], set[str]]:
        return {
            (doc, number): set(terms(line.text))
            for doc, first, last in self.note.read
            for number, line in enumerate(self.library[doc].lines[first - 1 : last], start=first)
        }


def _repeats(finding: Finding, earlier: Finding) -> bool:
    """Two angles often note one fact. In a comparison each cell keeps its own."""
    if finding.quotes != earlier.quotes or (finding.subject and finding.angle != earlier.angle):
        return False
    alike = likeness(set(terms(finding.claim)), set(terms(earlier.claim))) >= _REPEAT
    return alike and finding.subject == earlier.subject
