"""A comparison's matrix. Each cell has a checked rating with its evidence, or is unknown."""

from collections.abc import Sequence
from itertools import starmap

from specialists.check.checker import Checker
from specialists.check.rules import Draft, Rejection
from specialists.documents.document import Cell, Checked, Sentence
from specialists.evidence.findings import Finding
from specialists.tasks import together
from specialists.team.scouting.planner import Plan

Grid = dict[str, dict[str, list[Finding]]]  # by dimension and subject: the rated findings, the best first

_TRIES = 2


def grid_of(plan: Plan, findings: Sequence[Finding]) -> Grid:
    def rated(dimension: str, subject: str) -> list[Finding]:
        return [f for f in findings if (f.angle, f.subject) == (dimension, subject) and f.rating != "unknown"]

    return {a.heading: {name: rated(a.heading, name) for name in plan.subjects} for a in plan.angles}


def show(grid: Grid) -> str:
    def cell(subject: str, rated: Sequence[Finding]) -> str:
        return f"{subject} {rated[0].rating} [{rated[0].id}]" if rated else f"{subject} unknown"

    return "\n".join(
        f"{dimension}: {'; '.join(starmap(cell, row.items()))}" for dimension, row in grid.items()
    )


async def checked_matrix(checker: Checker, grid: Grid) -> tuple[Cell, ...]:
    names = dict.fromkeys([*grid, *(subject for row in grid.values() for subject in row)])
    labels = {name: label for name in names if (label := checker.label(name))}
    rows = await together(
        _checked_row(
            checker, labels[dimension], {labels[name]: f for name, f in row.items() if name in labels}
        )
        for dimension, row in grid.items()
        if dimension in labels
    )
    return tuple(cell for row in rows for cell in row)


async def _checked_row(checker: Checker, dimension: Checked, row: dict[Checked, list[Finding]]) -> list[Cell]:
    """A row is checked at once, since ratings are relative. A cell's next finding is its second try."""
    cells: dict[Checked, Cell] = {}
    for turn in range(_TRIES):
        trying = {name: rated[turn] for name, rated in row.items() if name not in cells and len(rated) > turn}
        drafts = [
            Draft(finding.claim, (finding.id,), premise=f"On {dimension}, {name} is {finding.rating}:")
            for name, finding in trying.items()
        ]
        for name, draft, outcome in zip(trying, drafts, await checker.sentences(drafts), strict=True):
            uncited = isinstance(outcome, Sentence) and not outcome.cites
            if evidence := checker.settle(
                draft, Rejection("is no evidence for a rating") if uncited else outcome
            ):
                cells[name] = Cell(
                    subject=name, dimension=dimension, rating=trying[name].rating, evidence=evidence
                )
    return [cells.get(name) or Cell(subject=name, dimension=dimension) for name in row]
