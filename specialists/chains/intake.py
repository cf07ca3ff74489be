"""The first step of every run: works out what is asked, while the first searches are already under way."""

from collections.abc import Sequence
from contextlib import suppress

from specialists.chains.assigning import assign, described, own_words
from specialists.chains.brought import Brought
from specialists.chains.commands import Command, recognise
from specialists.chains.dossier import Assignment, Turn, Work
from specialists.chains.router import Routing, route, today
from specialists.chains.run import Run
from specialists.chains.scoping import planning
from specialists.chains.situation import with_situation
from specialists.documents.formats import Format
from specialists.failures import Failure, Unreadable
from specialists.request import Remark, Request
from specialists.roster import Route, Specialist
from specialists.sources.readers.formats import is_document
from specialists.sources.sites import links_in
from specialists.sources.tables.workbook import is_table
from specialists.team.scouting.searches import SourceChoice

_TAKE_NOTES = (Specialist.FORMATTER, Specialist.WRITER)
_LEAST_NOTES_WORDS = 15
_THE_THREAD = "What this thread discusses"  # the topic, where a message names none


async def take_in(run: Run) -> Assignment:
    request, command = run.turn.request, recognise(run.turn.request.text)
    _limit_files(run, len(request.attachments))
    if request.watch:
        return _for_watch(run, request)
    if command:
        return await _for_command(run, request.model_copy(update={"text": command.topic}), command)
    if not request.text and not Brought.by(request):
        request = request.model_copy(update={"text": _THE_THREAD})
    assignment = await _routed(run, request, run.dossier.earlier(run.turn, even_if_stopped=True))
    _limit_files(run, len(assignment.brought.table_files))  # a thread's tables add up
    inherit(run, assignment)
    return assignment


def _limit_files(run: Run, count: int) -> None:
    if count > (limit := run.tools.files.max_files):
        raise Failure(run.phrases("too_many_files", limit=limit, count=count))


async def _routed(run: Run, request: Request, latest: Turn | None) -> Assignment:
    corrections = run.turn.corrections
    corrected = request.model_copy(update={"text": "\n".join([request.text, *corrections])})
    thread: Sequence[Remark] = ()
    if latest is None:
        with suppress(Unreadable):  # here it is only background; where it is a source, it is asked for again
            thread = await run.host.remarks()
    if latest is None and request.addressed:
        planning(run, own_words(corrected))
        # Where there is other material it may be all that is needed, and then nothing is searched.
        if not thread and not Brought.by(request):
            run.opening_searches = run.searches.opening(own_words(corrected), SourceChoice())
    seconds = run.tools.settings.router_timeout
    routing = await route(run.desk, corrected, described(latest), thread, seconds=seconds)
    earlier = latest if latest is None or routing.intent == "correct" else run.earlier
    if routing.uses_thread or routing.points_at_names:
        request = await _with_the_threads_files(run, request)
    return assign(request, routing, earlier, corrections)


async def _with_the_threads_files(run: Run, request: Request) -> Request:
    """People often ask about a file that someone posted further up. Pictures and the like are passed over."""
    if request.attachments:
        return request
    posted = (file for remark in await run.host.remarks() for file in remark.attachments)
    readable = [file for file in posted if is_table(file.name) or is_document(file.name)]
    return request.model_copy(update={"attachments": tuple(readable[-run.tools.files.max_files :])})


async def _for_command(run: Run, request: Request, command: Command) -> Assignment:
    if command.route is not Route.ONLY:
        language = run.earlier.language if run.earlier else ""
        about = assign(request, Routing(route="direct", intent="about", language=language), None)
        return about.model_copy(update={"route": command.route})
    run.turn.only, brought = command.specialist, Brought.by(request)
    if not request.text and not brought:
        return await _on_the_thread(run, request)
    if command.specialist in _TAKE_NOTES and (brought or len(request.text.split()) >= _LEAST_NOTES_WORDS):
        routing = await route(run.desk, request, seconds=run.tools.settings.router_timeout)
        noted = assign(request, routing.model_copy(update={"route": "research", "intent": "new"}), None)
        brought = brought or Brought(notes=request.text)
        update = {"is_notes": not brought.has_tables, "needs_web": False, "meanings": (), "brought": brought}
        return noted.model_copy(update=update)
    assignment = await _routed(run, request, None)  # a topic of its own
    basis = Route.COMPARE if command.specialist is Specialist.COMPETITIVE_ANALYST else assignment.basis
    return assignment.model_copy(update={"basis": basis or Route.RESEARCH, "intent": "new", "meanings": ()})


async def _on_the_thread(run: Run, request: Request) -> Assignment:
    """`only` with no topic takes the thread's: the work saved in it, or else what people said there."""
    latest = run.dossier.earlier(run.turn, even_if_stopped=True)
    if latest and (prior := latest.work.assignment):
        run.turn.work = latest.work.model_copy(update={"assignment": None})
        return prior.model_copy(update={"cron": "", "export": None, "meanings": ()})
    if not await run.host.remarks():
        raise Failure(run.phrases("no_topic"))
    about_it = await _with_the_threads_files(run, request.model_copy(update={"text": _THE_THREAD}))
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
        brought=Brought(links=tuple(dict.fromkeys([*links_in(request.text), *_pages_cited(run.earlier)]))),
    )


def _pages_cited(turn: Turn | None) -> list[str]:
    """A watch reads these again, whether or not a search still finds them."""
    document = turn.work.document if turn else None
    return [quote.url for quote in document.cited_quotes if quote.url] if document else []


def inherit(run: Run, assignment: Assignment) -> None:
    """Take over the earlier steps that a follow-up need not repeat."""
    if not run.earlier:
        return
    earlier = run.earlier.work
    if assignment.intent == "rewrite":
        findings = earlier.findings and with_situation(earlier.findings, assignment, run.dossier)
        run.turn.work = earlier.model_copy(
            update={"assignment": None, "findings": findings, "document": None}
        )
    elif _reworks_findings(assignment) and earlier.findings is not None and not Brought.by(run.turn.request):
        run.turn.work = Work(
            shelf=earlier.shelf,
            research=earlier.research,
            assessment=earlier.assessment,
            findings=with_situation(run.earlier.findings, assignment, run.dossier),
            computed=earlier.computed if assignment.basis is Route.STORY else None,
        )


def _reworks_findings(assignment: Assignment) -> bool:
    is_extension = assignment.intent == "extend" and not assignment.needs_web
    return is_extension and assignment.basis in (Route.ANALYSIS, Route.STORY)
