"""The Researcher: free prose with line citations, one note for each angle."""

from collections.abc import Sequence
from dataclasses import replace

from specialists.evidence import passages
from specialists.evidence.passages import Need, Selection
from specialists.model.desk import Desk
from specialists.tasks import together
from specialists.team.commission import Commission
from specialists.team.notes import Note, Reading
from specialists.team.scouting.planner import Angle, Plan

_FACTS = 6
_SUMMARY_LINES = 12


async def research(
    desk: Desk, commission: Commission, plan: Plan, angles: Sequence[Angle], reading: Reading
) -> list[Note]:
    async def take_note(angle: Angle, selection: Selection) -> Note:
        others = ", ".join(other.heading for other in plan.angles if other != angle)
        prompt = desk.prompt(
            "researcher",
            3000,
            documents=passages.show(reading.library, selection.passages),
            team=desk.instructions.read("team"),
            today=str(commission.today),
            question="\n".join([commission.question, *commission.wishes]),
            angle=angle.shown(),
            other_angles=others,
            facts=str(_FACTS),
            language=commission.language,
        )
        return Note.on(angle.heading, await desk.model.text(prompt), selection.passages)

    # A table's summary is short and was computed, so it is passed on as it is.
    summaries = [doc for doc in reading.docs if reading.library[doc].origin == "query"]
    texts = replace(reading, docs=[doc for doc in reading.docs if doc not in summaries])
    selections = await texts.select([Need(angle.keywords, plan.subjects) for angle in angles], commission)
    pairs = zip(angles, selections, strict=True)
    notes = await together(take_note(angle, selection) for angle, selection in pairs if selection.passages)
    return [*(Note.verbatim(doc, reading.library[doc].lines[:_SUMMARY_LINES]) for doc in summaries), *notes]
