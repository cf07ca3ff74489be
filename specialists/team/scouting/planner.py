"""Decides what to look into. Searches are made from plans, so a planner sees nothing private."""

import re
from collections.abc import Sequence

from pydantic import BaseModel

from specialists.evidence.findings import Finding, quotes_of
from specialists.model.desk import Desk
from specialists.model.failures import Garbled
from specialists.record import Record

_VERSUS = re.compile(r" (?:vs\.?|versus) ", re.IGNORECASE)
_ASKING = re.compile(r"^compare |[?.!]$", re.IGNORECASE)
_LONGEST_HEADING = 60
_MOST_GAPS = 3


class Angle(Record):
    heading: str
    keywords: str

    def shown(self) -> str:
        return f"{self.heading}: {self.keywords}"


class Plan(Record):
    subjects: tuple[str, ...]
    makers: tuple[str, ...] = ()
    angles: tuple[Angle, ...]

    @property
    def owners(self) -> tuple[str, ...]:
        """The names whose sites are primary sources."""
        return (*self.subjects, *self.makers)

    def on(self, angles: Sequence[Angle]) -> "Plan":
        return self.model_copy(update={"angles": tuple(angles)})

    def shown(self) -> str:
        return f"Subjects: {', '.join(self.subjects)}\nAngles: {', '.join(a.heading for a in self.angles)}"


class _Gaps(BaseModel):
    angles: list[Angle]


async def plan(desk: Desk, question: str, earlier: Plan | None = None) -> Plan:
    prompt = desk.prompt(
        "plan", 1000, fast=True, question=question, earlier=earlier.shown() if earlier else ""
    )
    try:
        drafted = await desk.model.shaped(prompt, Plan)
    except Garbled:
        sides = _VERSUS.split(question.partition("\n")[0])
        drafted = Plan(subjects=tuple(_ASKING.sub("", side) for side in sides if len(sides) > 1), angles=())
    subjects = {name.strip().casefold(): name.strip() for name in drafted.subjects if name.strip()}
    # Without a plan, the question itself is an angle.
    angles = _distinct(drafted.angles) or (Angle(heading=question[:_LONGEST_HEADING], keywords=question),)
    return Plan(subjects=tuple(subjects.values()), makers=drafted.makers[: len(subjects)], angles=angles)


async def gaps(desk: Desk, question: str, so_far: Plan, findings: Sequence[Finding]) -> tuple[Angle, ...]:
    """The angles of another round. It sees public quotes only: a private file may have coloured a claim."""
    public = "\n".join(quote.shown() for quote in quotes_of(findings) if quote.origin == "web")
    prompt = desk.prompt("gaps", 600, fast=True, question=question, earlier=so_far.shown(), quotes=public)
    try:
        found = await desk.model.shaped(prompt, _Gaps)
    except Garbled:
        return ()
    return _distinct([*so_far.angles, *found.angles])[len(so_far.angles) :][:_MOST_GAPS]


def _distinct(angles: Sequence[Angle]) -> tuple[Angle, ...]:
    by_heading: dict[str, Angle] = {}
    for angle in angles:
        if heading := " ".join(angle.heading.split())[:_LONGEST_HEADING]:
            by_heading.setdefault(heading.casefold(), Angle(heading=heading, keywords=angle.keywords))
    return tuple(by_heading.values())
