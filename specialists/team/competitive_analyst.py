"""The Competitive Analyst: one note for each dimension, so that subjects are rated against each other."""

from collections.abc import Sequence
from itertools import product

from specialists.evidence import passages
from specialists.evidence.passages import Need, Passage
from specialists.model.desk import Desk
from specialists.tasks import together
from specialists.team.commission import Commission
from specialists.team.notes import Note, Reading
from specialists.team.scouting.planner import Angle, Plan

_FACTS_PER_DIMENSION = 6
_LEAST_SHARE = 4  # each subject gets at least this fraction of a call's usual text


async def assess(
    desk: Desk, commission: Commission, plan: Plan, angles: Sequence[Angle], reading: Reading
) -> list[Note]:
    async def take_note(dimension: Angle, chosen: list[Passage]) -> Note:
        prompt = desk.prompt(
            "competitive_analyst",
            4000,
            documents=passages.show(reading.library, chosen),
            team=desk.instructions.read("team"),
            today=str(commission.today),
            question="\n".join([commission.question, *commission.wishes]),
            subjects="\n".join(plan.subjects),
            dimension=dimension.shown(),
            facts=str(max(2 if commission.is_long else 1, _FACTS_PER_DIMENSION // len(plan.subjects))),
            language=commission.language,
        )
        return Note.on(dimension.heading, await desk.model.text(prompt), chosen)

    cells = list(product(angles, plan.subjects))
    needs = [Need(dimension.keywords, [subject], strict=True) for dimension, subject in cells]
    selections = await reading.select(needs, commission, shared_by=min(len(plan.subjects), _LEAST_SHARE))
    by_dimension: dict[Angle, list[Passage]] = {}
    for (dimension, _), selection in zip(cells, selections, strict=True):
        by_dimension.setdefault(dimension, []).extend(selection.passages)
    return await together(
        take_note(dimension, chosen) for dimension, chosen in by_dimension.items() if chosen
    )
