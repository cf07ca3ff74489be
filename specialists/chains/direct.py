"""Replies that need no chain. Code gives them all, apart from answers out of the thread's evidence."""

from specialists.chains.handoffs import sources_of
from specialists.chains.replies import arrows, delivery, message
from specialists.chains.run import Run
from specialists.chains.situation import with_situation
from specialists.documents.formats import Format
from specialists.host import Reply, WatchOrder
from specialists.team.commission import Commission
from specialists.team.writer.materials import FollowUp
from specialists.team.writer.writer import write

_ANSWER_WORDS = 120
_MOST_FINDINGS = 80
_WEEKLY = "0 9 * * 1"


async def direct(run: Run) -> Reply:
    """Raises `NothingPassed` if the evidence turns out not to answer a question."""
    match run.assignment.intent:
        case "ask":
            return await _from_evidence(run)
        case "who_ran":
            return message(run, _who_ran(run))
        case "thanks":
            return message(run, run.phrases("welcome"))
        case "export":
            return _export(run)
        case "watch":
            return _watch(run)
        case "unwatch":
            return message(run).model_copy(update={"watch": WatchOrder(action="end")})
        case "watches":
            return message(run).model_copy(update={"watch": WatchOrder(action="list")})
        case _:
            return message(run, *run.phrases("help").splitlines())


def as_answer(commission: Commission) -> Commission:
    return commission.model_copy(update={"format": Format.ANSWER, "words": _ANSWER_WORDS})


async def _from_evidence(run: Run) -> Reply:
    commission, known = as_answer(run.commission), run.dossier.findings_before(run.turn)[-_MOST_FINDINGS:]
    material = FollowUp(with_situation(known, run.assignment, run.dossier))
    document = await run.step("document", lambda: write(run.desk, commission, material, run.phrases))
    run.work.shelf = run.earlier.work.shelf if run.earlier else None
    return await delivery(run, document)


def _who_ran(run: Run) -> str:
    last = next((turn for turn in run.dossier.before(run.turn) if turn.chain), None)
    if last is None:
        return run.phrases("nobody_ran")
    findings = run.phrases.count("findings", len(last.findings))
    chain = arrows(run, last.chain) or run.phrases("formatter")
    return run.phrases(
        "who_ran", chain=chain, findings=findings, sources=sources_of(run.phrases, last.findings)
    )


def _export(run: Run) -> Reply:
    if not any(turn.work.document for turn in run.dossier.turns):
        return message(run, run.phrases("no_document"))
    return message(run).model_copy(update={"export": run.assignment.export or "pdf"})


def _watch(run: Run) -> Reply:
    if not run.earlier or not (prior := run.earlier.work.assignment):
        return message(run, run.phrases("no_document"))
    order = WatchOrder(action="start", cron=run.assignment.cron or _WEEKLY, topic=prior.commission.question)
    return message(run).model_copy(update={"watch": order})
