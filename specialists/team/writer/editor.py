"""Takes a paragraph through the check. A sentence that fails is rewritten once, then cut."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from specialists.check.checker import Checker, Outcome
from specialists.check.rules import Draft, Rejection
from specialists.documents.document import Sentence
from specialists.documents.words import count_words
from specialists.evidence.citations import FINDING_MARK, cited_ids, marked_sentences
from specialists.evidence.findings import show
from specialists.model.desk import Desk
from specialists.model.failures import Refused

_REWRITE = re.compile(r"^\W*(\d{1,3})\s*[:.)]\s*(.+)$", re.MULTILINE)
_ACCORDING_TO = re.compile(rf"(?:According to|Per) ({FINDING_MARK.pattern}),? (\w+)")
# Openings that lean on the sentence before, and dangle once that is cut.
_LEANING = re.compile(
    r"(?:this|that|these|those|it|its|they|their|he|she|his|her|however|but|yet|so|therefore|thus|also|both"
    r"|instead|as a result|in contrast|by contrast|for example|dies\w*|jedoch|aber|daher|deshalb|außerdem"
    r"|cela|ceci|cependant|mais|donc|esto|eso|pero|sin embargo|además|isso|porém|questo|tuttavia"
    r"|это|однако)\b|これ|それ|しかし|また|这|但|因此",
    re.IGNORECASE,
)


def _as_plain_citation(found: re.Match[str]) -> str:
    mark, word = found.groups()
    return f"{word.capitalize() if word.islower() else word} {mark}"


def drafts_in(paragraph: str) -> list[Draft]:
    paragraph = _ACCORDING_TO.sub(_as_plain_citation, paragraph)
    return [Draft(text, cited_ids(marks)) for text, marks in marked_sentences(paragraph, FINDING_MARK)]


@dataclass(frozen=True)
class Editor:
    desk: Desk
    checker: Checker
    word_limit: int

    async def paragraph(self, text: str) -> list[Sentence]:
        drafts = drafts_in(text)
        outcomes = await self._check(drafts)
        if any(isinstance(outcome, Rejection) for outcome in outcomes):
            rewrites = await self._rewrite(drafts, outcomes)
            for at, outcome in zip(rewrites, await self._check(list(rewrites.values())), strict=True):
                drafts[at], outcomes[at] = rewrites[at], outcome
        kept: list[Sentence | None] = []
        for draft, outcome in zip(drafts, outcomes, strict=True):
            dangles = (
                kept and kept[-1] is None and isinstance(outcome, Sentence) and _LEANING.match(draft.text)
            )
            kept.append(
                self.checker.settle(draft, Rejection("leans on a cut sentence") if dangles else outcome)
            )
        return list(filter(None, kept))

    async def _check(self, drafts: Sequence[Draft]) -> list[Outcome]:
        """No trimming can fit a sentence that is as long as the whole document may be."""
        too_long = Rejection("too long for this document")
        return [
            too_long
            if isinstance(outcome, Sentence) and count_words(outcome.text) > self.word_limit
            else outcome
            for outcome in await self.checker.sentences(drafts)
        ]

    async def _rewrite(self, drafts: Sequence[Draft], outcomes: Sequence[Outcome]) -> dict[int, Draft]:
        failed = {at: outcome.reason for at, outcome in enumerate(outcomes) if isinstance(outcome, Rejection)}
        findings = self.checker.findings
        cited = [
            findings[name] for name in dict.fromkeys(n for d in drafts for n in d.cites) if name in findings
        ]
        is_lost = any(not findings.keys() & drafts[at].cites for at in failed)
        prompt = self.desk.prompt(
            "rewrite",
            2000,
            findings=show(findings.values() if is_lost else cited),
            paragraph="\n".join(f"{at + 1}: {draft.shown()}" for at, draft in enumerate(drafts)),
            failed="\n".join(f"{at + 1}: {reason}" for at, reason in failed.items()),
        )
        try:
            reply = await self.desk.model.text(prompt)
        except Refused:
            return {}
        offered = {int(number) - 1: _as_one(drafts_in(text)) for number, text in _REWRITE.findall(reply)}
        return {at: offered[at] for at in failed if at in offered and offered[at].cites}


def _as_one(drafts: Sequence[Draft]) -> Draft:
    cites = dict.fromkeys(name for draft in drafts for name in draft.cites)
    return Draft(" ".join(draft.text for draft in drafts), tuple(cites))
