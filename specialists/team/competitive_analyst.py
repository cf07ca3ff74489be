"""The Competitive Analyst: one note for each dimension, so that subjects are rated against each other."""

import math
from collections.abc import Sequence
from itertools import product

from specialists.evidence import passages
from specialists.evidence.passages import Need, Passage
from specialists.model.desk import Desk
from specialists.tasks import together
from specialists.team.commission import Commission
from specialists.team.notes import Note, Reading
from specialists.team.scouting.planner import Angle, Plan

_FACTS_PER_CALL = 6
_LEAST_SHARE = 4  # each subject gets at least this fraction of a call's usual text


async def assess(
    desk: Desk, commission: Commission, plan: Plan, angles: Sequence[Angle], reading: Reading
) -> list[Note]:
    facts = max(2 if commission.is_long else 1, _FACTS_PER_CALL // len(plan.subjects))
    calls = math.ceil(facts * len(plan.subjects) / _FACTS_PER_CALL)

    async def take_note(dimension: Angle, chosen: list[Passage]) -> Note:
        """A long note is written in parts, side by side. Each part's author reads about every subject."""
        parts = await together(rate(plan.subjects[at::calls], dimension, chosen) for at in range(calls))
        return Note.on(dimension.heading, "\n".join(parts), chosen)

    async def rate(subjects: Sequence[str], dimension: Angle, chosen: list[Passage]) -> str:
        prompt = desk.prompt(
            "competitive_analyst",
            4000,
            documents=passages.show(reading.library, chosen),
            team=desk.instructions.read("team"),
            today=str(commission.today),
            question="\n".join([commission.question, *commission.wishes]),
            subjects="\n".join(subjects),
            rivals="\n".join(name for name in plan.subjects if name not in subjects),
            dimension=dimension.shown(),
            facts=str(facts),
            language=commission.language,
        )
        return await desk.model.text(prompt)

    cells = list(product(angles, plan.subjects))
    needs = [Need(dimension.keywords, [subject], strict=True) for dimension, subject in cells]
    selections = await reading.select(needs, commission, shared_by=min(len(plan.subjects), _LEAST_SHARE))
    by_dimension: dict[Angle, list[Passage]] = {}
    for (dimension, _), selection in zip(cells, selections, strict=True):
        by_dimension.setdefault(dimension, []).extend(selection.passages)
    return await together(
        take_note(dimension, chosen) for dimension, chosen in by_dimension.items() if chosen
    )
