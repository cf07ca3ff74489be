"""Divides a long document into parts that are written side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from specialists.evidence.findings import Finding
from specialists.team.writer.materials import Briefing

_LONG = 450  # words; below that, one voice reads better and is hardly slower
_OPENING_SHARE, _CLOSING_SHARE = 0.06, 0.11
_MOST_OPENING_WORDS = 90
_MOST_WORDS_PER_FINDING = 60  # more could only be padding


@dataclass(frozen=True)
class Part:
    kind: Literal["whole", "opening", "section", "closing"]
    words: int
    findings: Sequence[Finding]
    theme: str = ""


def divide(briefing: Briefing, words: int, *, always: bool = False) -> list[Part]:
    """Each section gets findings of its own, which is what keeps sections from repeating each other."""
    findings, themes = briefing.findings, briefing.themes
    if not always and (words < _LONG or len(themes) < 2):
        return [Part("whole", words, findings)]
    opening = max(25, min(_MOST_OPENING_WORDS, round(words * _OPENING_SHARE)))
    closing = 0 if always else max(80, round(words * _CLOSING_SHARE))
    share = (words - opening - closing) // len(themes)
    # What the asker said of their own situation belongs to no theme, and bears on all.
    common = [finding for finding in findings if not any(finding in own for own in themes.values())]
    sections = [
        Part("section", min(share, len(own) * _MOST_WORDS_PER_FINDING), [*own, *common], theme)
        for theme, own in themes.items()
    ]
    return [
        Part("opening", opening, findings),
        *sections,
        *([Part("closing", closing, findings)] if closing else []),
    ]
