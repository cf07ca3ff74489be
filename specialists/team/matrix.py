"""A comparison's matrix. Each cell has a checked rating with its evidence, or is unknown."""

from collections.abc import Sequence

from specialists.check.checker import Checker
from specialists.check.rules import Draft, Rejection
from specialists.documents.document import Cell, Checked, Sentence
from specialists.evidence.findings import Finding
from specialists.tasks import together
from specialists.team.scouting.planner import Plan

Grid = dict[str, dict[str, Finding | None]]  # dimension, then subject


def grid_of(plan: Plan, findings: Sequence[Finding]) -> Grid:
    rated = {(f.angle, f.subject): f for f in reversed(findings) if f.rating != "unknown"}
    return {a.heading: {name: rated.get((a.heading, name)) for name in plan.subjects} for a in plan.angles}


def show(grid: Grid) -> str:
    return "\n".join(
        f"{dimension}: "
        + "; ".join(f"{name} {f'{f.rating} [{f.id}]' if f else 'unknown'}" for name, f in row.items())
        for dimension, row in grid.items()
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


async def _checked_row(
    checker: Checker, dimension: Checked, row: dict[Checked, Finding | None]
) -> list[Cell]:
    """The whole row goes to the check at once, since a rating is relative."""
    rated = {subject: finding for subject, finding in row.items() if finding}
    drafts = [
        Draft(finding.claim, (finding.id,), premise=f"On {dimension}, {subject} is {finding.rating}:")
        for subject, finding in rated.items()
    ]
    evidence: dict[Checked, Sentence] = {}
    for subject, draft, outcome in zip(rated, drafts, await checker.sentences(drafts), strict=True):
        uncited = isinstance(outcome, Sentence) and not outcome.cites
        if sentence := checker.settle(
            draft, Rejection("is no evidence for a rating") if uncited else outcome
        ):
            evidence[subject] = sentence
    return [
        Cell(subject=subject, dimension=dimension, rating=rated[subject].rating, evidence=evidence[subject])
        if subject in evidence
        else Cell(subject=subject, dimension=dimension)
        for subject in row
    ]
