"""Puts the checked parts together, so that what is left still has a bottom line and says nothing twice."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from specialists.check.checker import Checker
from specialists.documents.document import Point, Section, Sentence
from specialists.evidence.terms import likeness, terms
from specialists.team.writer.drafting import Drafted

_REPEAT = 0.85


def assemble(
    drafted: Sequence[Drafted], checker: Checker, *, is_story: bool
) -> tuple[tuple[Sentence, ...], tuple[Section, ...]]:
    """The bottom line and the body. The bottom line is empty only if no cited sentence passed."""
    # In a story the part that holds the bottom line goes last.
    parts = [*drafted[1:], drafted[0]] if is_story else drafted
    sections = [(heading, list(points)) for part in parts for heading, points in part.sections]
    bottom_line = _take_bottom_line(sections[::-1] if is_story else sections, from_end=is_story)
    said = _Said([set(terms(sentence.text)) for sentence in bottom_line])
    body = []
    for heading, points in sections:
        if kept := tuple(filter(None, map(said.new_in, points))):
            body.append(Section(heading=checker.label(heading), points=kept))
    return bottom_line, tuple(body)


def _take_bottom_line(sections: Sequence[tuple[str, list[Point]]], from_end: bool) -> tuple[Sentence, ...]:
    """The paragraph that was written as one or, if that was cut, the sentence that comes nearest."""
    # Without "Here is the brief." and the like, but with the gap that a cut paragraph left.
    places = [
        (points, point)
        for _, points in sections
        for point in (points[::-1] if from_end else points)
        if not point.sentences or any(sentence.cites for sentence in point.sentences)
    ]
    if places and places[0][1].sentences:
        points, point = places[0]
        at = points.index(point)
        del points[slice(at, None) if from_end else slice(at + 1)]
        return point.sentences
    cited = [sentence for _, point in places for sentence in point.sentences if sentence.cites]
    return tuple(sorted(cited, key=lambda sentence: not sentence.judgement)[:1])


@dataclass
class _Said:
    sentences: list[set[str]] = field(default_factory=list)

    def new_in(self, point: Point) -> Point | None:
        sentences = tuple(filter(self._is_new, point.sentences))
        return Point(sentences=sentences, listed=point.listed) if sentences else None

    def _is_new(self, sentence: Sentence) -> bool:
        words = set(terms(sentence.text))
        # Two sentences that differ only in a name or a figure are a comparison, not a repeat.
        repeats = any(words <= earlier and likeness(words, earlier) >= _REPEAT for earlier in self.sentences)
        self.sentences.append(words)
        return not repeats
