"""Turns what the router said into an assignment that makes sense, however careless the router was."""

import datetime
import re
from contextlib import suppress

from specialists.chains.dossier import Assignment, Turn
from specialists.chains.router import Routing, today
from specialists.check.addresses import without_addresses
from specialists.documents.formats import Format
from specialists.documents.layout import word_count
from specialists.documents.wording import phrases_for
from specialists.request import Request
from specialists.roster import Route
from specialists.sources.sites import links_in
from specialists.sources.tables.workbook import is_table
from specialists.team.annotations import is_annotated
from specialists.team.commission import DEFAULT_AUDIENCE, Commission
from specialists.team.scouting.names import is_name
from specialists.team.scouting.searches import SourceChoice

CHAINED = (Route.RESEARCH, Route.COMPARE, Route.ANALYSIS, Route.STORY)

_QUESTION_CHARS = 1500
_UNDERSTOOD_CHARS = 200
_NOTES_CHARS, _NOTES_LINES = 300, 3
_LEAST_WORDS, _MOST_WORDS = 20, 5000
_LENGTHS = {"shorter": 0.6, "longer": 1.6}
_MEANING_WORDS, _MOST_MEANINGS = 7, 4
_ON_EARLIER_WORK = ("extend", "correct", "rewrite", "ask", "watch")


def holds_notes(text: str) -> bool:
    """Whether a message is material as well as a question."""
    return len(text) > _NOTES_CHARS or len(text.strip().splitlines()) >= _NOTES_LINES or is_annotated(text)


def brings_material(request: Request) -> bool:
    attached = request.attachments or request.pasted_tables or request.forwarded
    return bool(attached or holds_notes(request.text) or links_in(request.text))


def own_words(request: Request) -> str:
    """What may reach a search: the asker's words, and what they forward."""
    forwarded = (remark.text[:_QUESTION_CHARS] for remark in request.forwarded)
    return "\n".join(filter(None, [request.text[:_QUESTION_CHARS], *forwarded]))


def assign(request: Request, routing: Routing, earlier: Turn | None) -> Assignment:
    routing = _sensible(routing, request, earlier)
    builds_on = earlier if routing.intent in _ON_EARLIER_WORK else None
    prior = builds_on.work.assignment if builds_on else None
    route = Route(routing.route)
    return Assignment(
        route=route,
        intent=routing.intent,
        basis=prior.basis if prior and routing.intent == "rewrite" else route if route in CHAINED else None,
        understood=" ".join(without_addresses(routing.understood, request.text).split())[:_UNDERSTOOD_CHARS],
        commission=commission_for(request, routing, builds_on),
        choice=_choice(routing, prior.choice if prior else SourceChoice()),
        needs_web=routing.needs_web,
        uses_thread=routing.uses_thread,
        points_at_names=routing.points_at_names,
        situation=routing.situation,
        deep=routing.deep,
        meaning=routing.meaning
        if is_name(routing.meaning, _MEANING_WORDS)
        else prior.meaning
        if prior
        else "",
        meanings=_meanings(routing),
        cron=routing.cron,
        export=routing.export,
        table_files=tuple(a for a in request.attachments if is_table(a.name))
        or (prior.table_files if prior else ()),
        pasted_tables=request.pasted_tables or (prior.pasted_tables if prior else ()),
    )


def commission_for(request: Request, routing: Routing, earlier: Turn | None) -> Commission:
    """The message's own wishes, then those of the work that it builds on, then the asker's defaults."""
    defaults = request.preferences
    prior = Commission(
        question="",
        today=today(),
        format=defaults.format or Format.BRIEF,
        audience=defaults.audience or DEFAULT_AUDIENCE,
    )
    if earlier and earlier.work.assignment:
        prior = earlier.work.assignment.commission
    # A follow-up to a one-line answer is not held to one line.
    keeps_format = prior.format is not Format.ANSWER or routing.intent in ("rewrite", "correct")
    words, is_wish = own_words(request), routing.intent == "rewrite"
    return Commission(
        question=prior.question if is_wish else f"{prior.question[-2 * _QUESTION_CHARS :]}\n{words}".strip(),
        wishes=(*prior.wishes, words) if is_wish else (),
        today=today(),
        language=_language(routing, defaults.language, prior.language),
        format=routing.format or (prior.format if keeps_format else Format.BRIEF),
        words=_words(routing, prior, earlier),
        audience=routing.audience[:_UNDERSTOOD_CHARS] or prior.audience,
        framework=routing.framework[:_UNDERSTOOD_CHARS] or prior.framework,
        time_bound=routing.time_bound or prior.time_bound,
    )


def described(turn: Turn | None) -> str:
    """Earlier work as the router is told of it."""
    if not turn or not (assignment := turn.work.assignment):
        return ""
    state = "done" if turn.finished else "not finished"
    if assignment.meanings:
        state = f"the asker was asked which one they mean: {'; '.join(assignment.meanings)}"
    commission, shelf = assignment.commission, turn.work.shelf
    lines = [f"Question: {commission.question}", f"Route: {assignment.basis}", f"Format: {commission.format}"]
    return "\n".join([*lines, *([shelf.plan.shown()] if shelf else []), f"State: {state}"])


def _sensible(routing: Routing, request: Request, earlier: Turn | None) -> Routing:
    """When in doubt, chain."""
    route, intent = routing.route, routing.intent
    has_evidence = bool(earlier and earlier.work.findings)
    if route == "direct" and intent in ("new", "extend", "correct"):
        intent = "ask" if has_evidence else "new"
    if (
        route == "direct"
        and intent in ("new", "ask", "rewrite")
        and (not has_evidence or request.attachments)
    ):
        route, intent = "research", "extend" if earlier else "new"
    if route not in ("direct", "ignore") and (not earlier or intent not in ("extend", "correct")):
        intent = "extend" if has_evidence and intent in ("ask", "rewrite") else "new"
    if route == "research" and (request.pasted_tables or any(is_table(a.name) for a in request.attachments)):
        route = "analysis"
    has_material = brings_material(request) or routing.uses_thread or (has_evidence and intent == "extend")
    return routing.model_copy(
        update={"route": route, "intent": intent, "needs_web": routing.needs_web or not has_material}
    )


def _language(routing: Routing, preferred: str | None, before: str) -> str:
    heard = re.match(r"[a-z]{2,3}\b", routing.language.lower())
    return heard[0] if heard and (routing.language_asked or not preferred) else preferred or before


def _words(routing: Routing, prior: Commission, earlier: Turn | None) -> int | None:
    words = routing.words if routing.words and routing.words > 0 else None
    if not words and routing.length and not routing.format:
        document = earlier.work.document if earlier else None
        so_far = word_count(document, phrases_for(document.language)) if document else prior.word_limit
        words = round(so_far * _LENGTHS[routing.length])
    if words:
        return min(max(words, _LEAST_WORDS), _MOST_WORDS)
    return None if routing.format else prior.words


def _choice(routing: Routing, prior: SourceChoice) -> SourceChoice:
    def sites(names: list[str]) -> tuple[str, ...]:
        domains = (re.sub(r"^\w+://|^\*\.|/$", "", name.strip().lower()) for name in names)
        return tuple(domain if "." in domain else f"{domain}.com" for domain in domains if domain)

    since = prior.since
    with suppress(ValueError):
        since = datetime.date.fromisoformat(f"{routing.since}-01-01"[:10])
    return SourceChoice(
        only=sites(routing.only_sites) or prior.only,
        never=(*prior.never, *sites(routing.never_sites)),
        since=since,
    )


def _meanings(routing: Routing) -> tuple[str, ...]:
    """The choices to offer, unless the name is settled or the asker has just chosen."""
    offered = tuple(dict.fromkeys(name for name in routing.meanings if is_name(name, _MEANING_WORDS)))
    is_open = len(offered) > 1 and not routing.meaning and routing.intent == "new"
    return offered[:_MOST_MEANINGS] if is_open else ()
