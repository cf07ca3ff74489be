"""The first step of every run: works out what is asked, while the first searches are already under way."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from specialists.chains.assigning import assign, brings_material, described, own_words
from specialists.chains.commands import Command, recognise
from specialists.chains.dossier import Assignment, Turn, Work
from specialists.chains.router import Routing, route, today
from specialists.chains.run import Run
from specialists.documents.formats import Format
from specialists.failures import Failure, Unreadable
from specialists.request import Remark, Request
from specialists.roster import Route, Specialist
from specialists.team.scouting.planner import Plan, plan
from specialists.team.scouting.searches import SourceChoice

_TAKE_NOTES = (Specialist.FORMATTER, Specialist.WRITER)
_LEAST_NOTES_WORDS = 15


def asked(turn: Turn) -> Request:
    """The request without its command, and with what the asker has since corrected."""
    command = recognise(turn.request.text)
    text = command.topic if command else turn.request.text
    return turn.request.model_copy(update={"text": "\n".join([text, *turn.corrections]).strip()})


async def take_in(run: Run) -> Assignment:
    request, command = asked(run.turn), recognise(run.turn.request.text)
    if len(request.attachments) > (limit := run.tools.files.max_files):
        raise Failure(run.phrases("too_many_files", limit=limit, count=len(request.attachments)))
    if request.watch:
        return _for_watch(run, request)
    if command:
        return await _for_command(run, request, command)
    assignment = await _routed(run, request)
    _inherit(run, assignment)
    return assignment


def plan_for(run: Run, question: str, earlier: Plan | None = None) -> asyncio.Task[Plan]:
    return run.once(f"plan: {question}", lambda: plan(run.desk, question, earlier))


async def _routed(run: Run, request: Request) -> Assignment:
    is_first = run.earlier is None
    thread: Sequence[Remark] = ()
    if is_first:
        with suppress(Unreadable):  # here it is only background; where it is a source, it is asked for again
            thread = await run.host.remarks()
    if is_first and request.addressed:
        plan_for(run, own_words(request))
        # Where there is other material it may be all that is needed, and then nothing is searched.
        if not thread and not brings_material(request):
            run.opening_searches = run.searches.opening(own_words(request), SourceChoice())
    seconds = run.tools.settings.router_timeout
    return assign(
        request, await route(run.desk, request, described(run.earlier), thread, seconds=seconds), run.earlier
    )


async def _for_command(run: Run, request: Request, command: Command) -> Assignment:
    if command.route is not Route.ONLY:
        routing = Routing(
            route="direct", intent="about", language=run.earlier.language if run.earlier else ""
        )
        return assign(request, routing, None).model_copy(update={"route": command.route})
    run.turn.only = command.specialist
    if not request.text and not brings_material(request):
        return await _on_the_thread(run, request)
    has_text = (
        bool(request.attachments or request.forwarded) or len(request.text.split()) >= _LEAST_NOTES_WORDS
    )
    if command.specialist in _TAKE_NOTES and (has_text or brings_material(request)):
        routing = await route(run.desk, request, seconds=run.tools.settings.router_timeout)
        noted = assign(request, routing.model_copy(update={"route": "research", "intent": "new"}), None)
        return noted.model_copy(update={"is_notes": not noted.has_tables, "needs_web": False, "meanings": ()})
    run.earlier = None  # a topic of its own
    assignment = await _routed(run, request)
    basis = Route.COMPARE if command.specialist is Specialist.COMPETITIVE_ANALYST else assignment.basis
    return assignment.model_copy(update={"basis": basis or Route.RESEARCH, "intent": "new", "meanings": ()})


async def _on_the_thread(run: Run, request: Request) -> Assignment:
    """`only` with no topic takes the thread's: the work saved in it, or else what people said there."""
    if run.earlier and (prior := run.earlier.work.assignment):
        run.turn.work = run.earlier.work.model_copy(update={"assignment": None})
        return prior.model_copy(update={"cron": "", "export": None, "meanings": ()})
    if not await run.host.remarks():
        raise Failure(run.phrases("no_topic"))
    about_it = request.model_copy(update={"text": "What this thread discusses"})
    is_notes = run.turn.only in _TAKE_NOTES
    routing = Routing(
        route="research", uses_thread=True, points_at_names=not is_notes, needs_web=not is_notes
    )
    return assign(about_it, routing, None).model_copy(update={"is_notes": is_notes})


def _for_watch(run: Run, request: Request) -> Assignment:
    prior = run.earlier.work.assignment if run.earlier else None
    usual = prior or assign(request, Routing(route="research"), None)
    update = {
        "question": request.text,
        "today": today(),
        "time_bound": True,
        "format": Format.SUMMARY,
        "words": None,
    }
    return Assignment(
        route=Route.RESEARCH,
        basis=Route.RESEARCH,
        commission=usual.commission.model_copy(update=update),
        choice=usual.choice,
        meaning=usual.meaning,
    )


def _inherit(run: Run, assignment: Assignment) -> None:
    """Take over the earlier steps that a follow-up need not repeat."""
    if not run.earlier:
        return
    earlier = run.earlier.work
    if assignment.intent == "rewrite":
        run.turn.work = earlier.model_copy(update={"assignment": None, "document": None})
    elif _reworks_findings(assignment) and not brings_material(run.turn.request):
        run.turn.work = Work(
            shelf=earlier.shelf,
            research=earlier.research,
            assessment=earlier.assessment,
            findings=run.earlier.findings,
        )


def _reworks_findings(assignment: Assignment) -> bool:
    is_extension = assignment.intent == "extend" and not assignment.needs_web
    return is_extension and assignment.basis in (Route.ANALYSIS, Route.STORY)
