"""What a reading specialist is given, and what it hands to the Formatter."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from specialists.evidence.library import Library
from specialists.evidence.passages import Need, Passage, Selection, select
from specialists.record import Record
from specialists.sources.text import Line
from specialists.team.commission import Commission


class Note(Record):
    angle: str
    text: str  # in any shape
    read: tuple[
        tuple[int, int, int], ...
    ]  # document, first and last line of each passage that its author saw

    @classmethod
    def on(cls, angle: str, text: str, passages: Sequence[Passage]) -> "Note":
        read = tuple((p.doc, p.first, p.first + len(p.lines) - 1) for p in passages)
        return cls(angle=angle, text=text, read=read)

    @classmethod
    def verbatim(cls, doc: int, lines: Sequence[Line]) -> "Note":
        """A short text as its own notes, which takes no model."""
        cited = (f"{line.text} [Doc {doc}:L{number}]" for number, line in enumerate(lines, start=1))
        return cls(angle="", text="\n".join(cited), read=((doc, 1, len(lines)),))


@dataclass(frozen=True)
class Reading:
    """The documents of one run, and how much of them fits into a call."""

    library: Library
    docs: Sequence[int]
    chars: int

    async def select(
        self, needs: Sequence[Need], commission: Commission, shared_by: int = 1
    ) -> list[Selection]:
        recent_to = commission.today if commission.time_bound else None
        return await asyncio.to_thread(
            select, self.library, self.docs, needs, self.chars // shared_by, recent_to
        )
