"""Turns what the router said into an assignment that makes sense, however careless the router was."""

import datetime
import re
from collections.abc import Sequence
from contextlib import suppress

from specialists.chains.brought import Brought
from specialists.chains.dossier import Assignment, Turn
from specialists.chains.router import Routing, today
from specialists.chains.second_guessing import second_guess
from specialists.check.addresses import without_addresses
from specialists.documents.formats import Format
from specialists.documents.layout import word_count
from specialists.documents.wording import phrases_for
from specialists.request import Request
from specialists.roster import Route
from specialists.team.commission import DEFAULT_AUDIENCE, Commission
from specialists.team.scouting.names import is_name
from specialists.team.scouting.searches import SourceChoice

_CHAINED = (Route.RESEARCH, Route.COMPARE, Route.ANALYSIS, Route.STORY)

_QUESTION_CHARS = 1500
_UNDERSTOOD_CHARS = 200
_LEAST_WORDS, _MOST_WORDS = 20, 5000
_LENGTHS = {"shorter": 0.6, "longer": 1.6}
_MEANING_WORDS, _MOST_MEANINGS = 6, 4
_ON_EARLIER_WORK = ("extend", "correct", "rewrite", "ask", "watch")
_KEPT_BY_A_CORRECTION = ("deep", "uses_thread", "points_at_names", "cron", "export")
_PRIVATE = re.compile(r"\b(?:our|ours|we|my|unser\w*|notre|nos|nuestr\w+)\b", re.IGNORECASE)


def own_words(request: Request) -> str:
    """What may reach a search: the asker's words, and what they forward."""
    forwarded = (remark.text[:_QUESTION_CHARS] for remark in request.forwarded)
    return "\n".join(filter(None, [request.text[:_QUESTION_CHARS], *forwarded]))


def assign(
    request: Request, routing: Routing, earlier: Turn | None, corrections: Sequence[str] = ()
) -> Assignment:
    brought = Brought.by(request)
    routing = second_guess(routing, brought, earlier)
    route, intent = Route(routing.route), routing.intent
    if route is Route.ANALYSIS:
        brought = brought.with_typed_tables()
    builds_on = earlier if intent in _ON_EARLIER_WORK else None
    corrected = request.model_copy(update={"text": "\n".join([request.text, *corrections])})
    assignment = Assignment(
        route=route,
        intent=intent,
        basis=route if route in _CHAINED else None,
        understood=" ".join(without_addresses(routing.understood, request.text).split())[:_UNDERSTOOD_CHARS],
        commission=commission_for(corrected, routing, builds_on),
        choice=_choice(routing),
        needs_web=routing.needs_web,
        uses_thread=routing.uses_thread,
        points_at_names=routing.points_at_names,
        situation=routing.situation,
        deep=routing.deep,
        meaning=routing.meaning if _is_public_meaning(routing.meaning) else "",
        meanings=_meanings(routing),
        cron=routing.cron,
        export=routing.export,
        brought=brought,
    )
    if builds_on:
        assignment = _continuing(assignment, builds_on)
    has_evidence = intent != "correct" and builds_on and builds_on.has_evidence
    has_material = assignment.brought or assignment.uses_thread or has_evidence
    return assignment if has_material else assignment.model_copy(update={"needs_web": True})


def _continuing(assignment: Assignment, earlier: Turn) -> Assignment:
    """What a follow-up keeps without having to say it again."""
    prior, choice = earlier.work.assignment, assignment.choice
    assert prior
    # What was read is on the shelf, apart from tables, which are queried afresh.
    starts_over = assignment.intent == "correct" or not earlier.work.shelf
    names = ("meaning", "situation", *(_KEPT_BY_A_CORRECTION if starts_over else ()))
    kept = {name: getattr(assignment, name) or getattr(prior, name) for name in names}
    # A file that failed is tried again only if there is nothing else to go on.
    can_do_without = assignment.brought or assignment.needs_web
    carried = prior.brought.without(earlier.unreadable) if can_do_without else prior.brought
    kept["brought"] = (assignment.brought.on_top_of if starts_over else assignment.brought.beside)(carried)
    kept["choice"] = SourceChoice(
        only=choice.only or prior.choice.only,
        never=(*prior.choice.never, *choice.never),
        since=choice.since or prior.choice.since,
    )
    if assignment.intent == "rewrite":
        kept["basis"] = prior.basis
    if assignment.intent == "ask":
        kept["needs_web"] = prior.needs_web
    return assignment.model_copy(update=kept)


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
    lines = [
        f"Question: {commission.question}",
        f"Route: {assignment.basis}",
        f"Format: {commission.format}, in {commission.language}",
    ]
    return "\n".join([*lines, *([shelf.plan.shown()] if shelf else []), f"State: {state}"])


def _language(routing: Routing, preferred: str | None, before: str) -> str:
    heard = re.match(r"[a-z]{2,3}\b", routing.language.lower())
    if heard and routing.language_asked:
        return heard[0]
    # "Shorter" says nothing of the language that the document should be in.
    return before if routing.intent == "rewrite" else preferred or (heard[0] if heard else before)


def _words(routing: Routing, prior: Commission, earlier: Turn | None) -> int | None:
    words = routing.words if routing.words and routing.words > 0 else None
    if not words and routing.length and not routing.format:
        document = earlier.work.document if earlier else None
        so_far = word_count(document, phrases_for(document.language)) if document else prior.word_limit
        words = round(so_far * _LENGTHS[routing.length])
    if words:
        return min(max(words, _LEAST_WORDS), _MOST_WORDS)
    return None if routing.format else prior.words


def _choice(routing: Routing) -> SourceChoice:
    def sites(names: list[str]) -> tuple[str, ...]:
        domains = (re.sub(r"^\w+://|^\*\.|/$", "", name.strip().lower()) for name in names)
        return tuple(domain if "." in domain else f"{domain}.com" for domain in domains if domain)

    since = None
    with suppress(ValueError):
        since = datetime.date.fromisoformat(f"{routing.since}-01-01"[:10])
    return SourceChoice(only=sites(routing.only_sites), never=sites(routing.never_sites), since=since)


def _is_public_meaning(meaning: str) -> bool:
    """It goes into searches, and the router wrote it with the thread in view."""
    return is_name(meaning, _MEANING_WORDS) and not _PRIVATE.search(meaning)


def _meanings(routing: Routing) -> tuple[str, ...]:
    """The choices to offer, unless the name is settled or the asker has just chosen."""
    offered = tuple(dict.fromkeys(name for name in routing.meanings if _is_public_meaning(name)))
    is_open = len(offered) > 1 and not routing.meaning and routing.intent == "new"
    return offered[:_MOST_MEANINGS] if is_open else ()
