"""Takes a run from its request to its reply, by whichever way the request calls for."""

from specialists.chains.chains import CHAINS
from specialists.chains.direct import as_answer, direct
from specialists.chains.head_start import HeadStart, head_start
from specialists.chains.intake import inherit, take_in
from specialists.chains.only import only
from specialists.chains.replies import arrows, delivery, message
from specialists.chains.run import AUTHORS, Run
from specialists.chains.translation import phrases_in
from specialists.chains.watching import watch
from specialists.host import Reply, WatchOrder
from specialists.roster import Route
from specialists.team.writer.writer import NothingPassed


async def dispatch(run: Run) -> Reply | None:
    begun = head_start(run)
    assignment = await run.step("assignment", lambda: take_in(run))
    if begun and not begun.fits(assignment):
        begun.document.cancel()
        begun = None
    if assignment.route in (Route.IGNORE, Route.STOP) and not run.turn.only:
        return None
    run.phrases = await phrases_in(run.desk, assignment.commission.language, run.tools.translations)
    if run.turn.only:
        return await only(run, run.turn.only)
    if run.turn.request.watch:
        return await watch(run)
    if assignment.basis is None:
        return await _direct_or_research(run)
    if assignment.meanings:
        return message(run, run.phrases("which_meaning")).model_copy(update={"choices": assignment.meanings})
    return await _chained(run, assignment.basis, begun)


async def _direct_or_research(run: Run) -> Reply:
    try:
        return await direct(run)
    except NothingPassed:
        await run.abandon()
    basis = Route.ANALYSIS if run.assignment.brought.has_tables else Route.RESEARCH
    update = {"route": basis, "basis": basis, "intent": "extend", "is_aside": True}
    aside = run.assignment.model_copy(update={**update, "commission": as_answer(run.commission)})
    inherit(run, aside)
    run.work.assignment = aside
    return await _chained(run, basis)


async def _chained(run: Run, basis: Route, begun: HeadStart | None = None) -> Reply:
    chain, assignment = CHAINS[basis], run.assignment
    inherited = ("research", "assessment") if run.work.findings is not None else ()
    to_run = (step for step in chain.announced if step not in inherited and getattr(run.work, step) is None)
    run.narrate(
        "before", f"{arrows(run, (AUTHORS[step] for step in to_run))}. {assignment.understood}".strip()
    )
    run.report_progress()
    document = await (run.step("document", lambda: begun.document) if begun else chain.play(run))
    reply = await delivery(run, document)
    schedule = WatchOrder(action="start", cron=assignment.cron, topic=run.commission.question)
    return reply.model_copy(
        update={"export": assignment.export, "watch": schedule if assignment.cron else None}
    )
