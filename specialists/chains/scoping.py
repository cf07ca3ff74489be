"""How much of the planner's plan a run takes on."""

import asyncio

from specialists.chains.run import Run
from specialists.failures import Failure
from specialists.roster import Route
from specialists.team.scouting.planner import Plan, plan

_FOLLOW_UP_ANGLES = 2


def planning(run: Run, question: str, earlier: Plan | None = None) -> asyncio.Task[Plan]:
    """The planner's call, made once however early it was started."""
    return run.once(f"plan: {question}", lambda: plan(run.desk, question, earlier))


async def scope(run: Run, question: str, earlier: Plan | None) -> Plan:
    planned = await asyncio.shield(planning(run, question, earlier))
    count = run.commission.angle_count
    if run.assignment.basis is not Route.COMPARE:
        return planned.on(planned.angles[: min(count, _FOLLOW_UP_ANGLES) if earlier else count])
    if len(planned.subjects) > (limit := run.tools.settings.max_subjects):
        raise Failure(run.phrases("too_many_subjects", limit=limit, count=len(planned.subjects)))
    return _widened(earlier, planned) if earlier and _has_matrix(run) else planned.on(planned.angles[:count])


def _has_matrix(run: Run) -> bool:
    """Whether the earlier work has one, in the language that is now wanted."""
    earlier = run.earlier
    return bool(earlier and earlier.work.assessment and earlier.language == run.commission.language)


def _widened(earlier: Plan, planned: Plan) -> Plan:
    """A follow-up adds subjects to a matrix, or else one dimension."""
    if any(name not in earlier.subjects for name in planned.subjects):
        return planned.on(earlier.angles)
    known = {angle.heading for angle in earlier.angles}
    return planned.on(
        [*earlier.angles, *[angle for angle in planned.angles if angle.heading not in known][:1]]
    )
