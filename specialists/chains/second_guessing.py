"""Holds what the router said against what the thread really has. When in doubt, chain."""

from specialists.chains.brought import Brought
from specialists.chains.dossier import Turn
from specialists.chains.router import Routing
from specialists.roster import Route

_CHAIN_INTENTS = ("new", "extend", "correct")
_ON_EVIDENCE = ("ask", "rewrite")


def second_guess(routing: Routing, brought: Brought, earlier: Turn | None) -> Routing:
    if routing.route == "ignore":
        return routing
    for mend in (_intent_fits_route, _evidence_will_do, _tables_are_computed):
        routing = mend(routing, brought, earlier)
    return routing


def _intent_fits_route(routing: Routing, _: Brought, earlier: Turn | None) -> Routing:
    has_evidence = bool(earlier and earlier.has_evidence)
    if routing.route == "direct":
        return _with(routing, intent="ask") if routing.intent in _CHAIN_INTENTS else routing
    if has_evidence and routing.intent in _ON_EVIDENCE:
        return _with(routing, intent="extend")
    return routing if earlier and routing.intent in _CHAIN_INTENTS else _with(routing, intent="new")


def _evidence_will_do(routing: Routing, brought: Brought, earlier: Turn | None) -> Routing:
    prior = earlier.work.assignment if earlier else None
    if routing.intent not in (*_ON_EVIDENCE, "extend"):
        return routing
    if not earlier or not prior:
        return _with(routing, route="research", intent="new")
    route = prior.basis if routing.route == "direct" else routing.route
    if routing.chooses_sources:  # what was read may no longer be allowed
        return _with(routing, route=route, intent="correct", needs_web=True)
    if routing.route == "direct" and not earlier.has_evidence:
        return _with(routing, route=route, intent="extend")
    is_rewrite = routing.intent == "rewrite"
    if routing.route == "direct" and (brought.needs_reading or (is_rewrite and routing.uses_thread)):
        return _with(routing, route=route, intent="extend", needs_web=routing.needs_web and not is_rewrite)
    is_translation = routing.language_asked and not routing.language.startswith(prior.commission.language)
    if is_rewrite and is_translation and prior.basis is Route.COMPARE:
        return _with(routing, route=route, intent="extend", needs_web=False)  # the matrix must follow
    return routing


def _tables_are_computed(routing: Routing, brought: Brought, earlier: Turn | None) -> Routing:
    prior = earlier.work.assignment if earlier and routing.intent != "new" else None
    on_earlier_table = prior and prior.brought.has_tables and not prior.needs_web
    is_about_a_table = brought.has_tables or on_earlier_table
    return _with(routing, route="analysis") if routing.route == "research" and is_about_a_table else routing


def _with(routing: Routing, **changes: object) -> Routing:
    return routing.model_copy(update=changes)
