"""What the specialists are asked for."""

import datetime

from specialists.documents.formats import WORDS, Format
from specialists.record import Record

DEFAULT_AUDIENCE = "technical decision-maker"

_ANGLES = {Format.ANSWER: 1, Format.PROPOSAL: 4, Format.REPORT: 7}
_USUAL_ANGLES = 4
_WORDS_PER_ANGLE = 175
_LONG = 450  # words; below that, one voice reads better than sections written side by side


class Commission(Record):
    question: str  # the asker's own words, earlier ones first
    today: datetime.date
    language: str = "en"
    format: Format = Format.BRIEF
    words: int | None = None  # a length asked for outright
    audience: str = DEFAULT_AUDIENCE
    wishes: tuple[str, ...] = ()  # said while the run was under way
    framework: str = ""
    time_bound: bool = False

    @property
    def word_limit(self) -> int:
        return self.words or WORDS[self.format][1]

    @property
    def word_target(self) -> int:
        """Low in the range: models overshoot, and a shorter text is read sooner."""
        least, most = (self.words * 4 // 5, self.words) if self.words else WORDS[self.format]
        return least + (most - least) // 4

    @property
    def is_long(self) -> bool:
        return self.word_target >= _LONG

    @property
    def angle_count(self) -> int:
        if self.words and self.format is not Format.ANSWER:
            return max(_USUAL_ANGLES, self.words // _WORDS_PER_ANGLE)
        return _ANGLES.get(self.format, _USUAL_ANGLES)
