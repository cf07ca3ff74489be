"""Begins a plain rewrite ("shorter", "make it an email") beside the router, which still has the last word."""

import asyncio
import re
from dataclasses import dataclass

from specialists.chains.assigning import assign
from specialists.chains.brought import Brought
from specialists.chains.chains import CHAINS
from specialists.chains.dossier import Assignment, Turn
from specialists.chains.intake import inherit
from specialists.chains.router import Routing
from specialists.chains.run import Run
from specialists.chains.translation import phrases_in
from specialists.documents.document import Document
from specialists.documents.formats import Format

_PLAIN_WISH = re.compile(
    rf"""(?:\b(?:
        (?P<format>{"|".join(name for name in Format if name is not Format.ANSWER)})
        | (?P<length>shorter|longer)
        | (?P<audience>executive|engineer|newcomer)s?
        | please|can|could|you|now|make|turn|write|rewrite|redo|it|this|that|into|as|an?|the|for|and|but
        | bit|little|much|even|version|instead
    )\b\W*)+""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class HeadStart:
    guess: Assignment
    document: asyncio.Task[Document]

    def fits(self, assignment: Assignment) -> bool:
        """Whether the Writer would have been told just the same."""
        told = {"intent", "basis", "commission", "situation"}
        return all(getattr(assignment, name) == getattr(self.guess, name) for name in told)


def head_start(run: Run) -> HeadStart | None:
    request, earlier = run.turn.request, run.earlier
    is_fresh = not (run.has_begun("assignment") or run.turn.corrections or Brought.by(request))
    # Only after a whole chain is the Writer all that is left to run.
    if not (is_fresh and earlier and earlier.work.document and not earlier.only):
        return None
    wish = _PLAIN_WISH.fullmatch(request.text.lower())
    if not wish or not (wishes := {name: word for name, word in wish.groupdict().items() if word}):
        return None
    guess = assign(
        request, Routing.model_validate({"route": "direct", "intent": "rewrite", **wishes}), earlier
    )
    return HeadStart(guess, run.once("head start", lambda: _rewrite(run, guess)))


async def _rewrite(run: Run, guess: Assignment) -> Document:
    """On a turn of its own, so that a wrong guess leaves no trace but its cost."""
    assert guess.basis
    aside = Run(run.tools, run.desk, run.host, run.dossier, Turn(request=run.turn.request))
    inherit(aside, guess)
    aside.work.assignment = guess
    try:
        aside.phrases = await phrases_in(run.desk, guess.commission.language, run.tools.translations)
        return await CHAINS[guess.basis].play(aside)
    finally:
        await aside.abandon()
