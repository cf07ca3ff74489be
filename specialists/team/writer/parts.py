"""Divides a document into parts that are written side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from specialists.documents.formats import Format
from specialists.evidence.findings import Finding
from specialists.team.commission import Commission
from specialists.team.writer.materials import Briefing

_OPENING_SHARE, _CLOSING_SHARE, _FRAME_SHARE = 0.06, 0.11, 0.25
_LEAST_OPENING_WORDS, _MOST_OPENING_WORDS, _LEAST_CLOSING_WORDS = 25, 90, 80
_LEAST_SECTION_WORDS = 70  # fewer can't argue anything
_MOST_WORDS_PER_FINDING = 60  # more could only be padding


@dataclass(frozen=True)
class Part:
    kind: Literal["whole", "opening", "frame", "section", "closing"]  # a file in instructions/parts/
    words: int
    findings: Sequence[Finding]
    theme: str = ""


def divide(briefing: Briefing, commission: Commission) -> list[Part]:
    findings, words = briefing.findings, commission.word_target
    opening = max(_LEAST_OPENING_WORDS, min(_MOST_OPENING_WORDS, round(words * _OPENING_SHARE)))
    if briefing.is_update:
        return [Part("opening", opening, findings), *_sections(briefing.themes, findings, words - opening)]
    if commission.is_long and len(briefing.themes) > 1:
        closing = max(_LEAST_CLOSING_WORDS, round(words * _CLOSING_SHARE))
        sections = _sections(briefing.themes, findings, words - opening - closing)
        return [Part("opening", opening, findings), *sections, Part("closing", closing, findings)]
    frame, cases = round(words * _FRAME_SHARE), briefing.cases
    has_room = 1 < len(cases) <= (words - frame) // _LEAST_SECTION_WORDS
    if has_room and commission.format in (Format.BRIEF, Format.MEMO):
        return [Part("frame", frame, findings), *_sections(cases, findings, words - frame)]
    return [Part("whole", words, findings)]


def _sections(themes: dict[str, list[Finding]], findings: Sequence[Finding], words: int) -> list[Part]:
    """Each gets findings of its own, which is what keeps sections from repeating each other."""
    # What the asker said of their own situation belongs to no theme, and bears on all.
    common = [finding for finding in findings if not any(finding in own for own in themes.values())]
    return [
        Part("section", min(words // len(themes), len(own) * _MOST_WORDS_PER_FINDING), [*own, *common], theme)
        for theme, own in themes.items()
    ]
