"""The second layer of the check: the fast model says whether the quotes bear each sentence out."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Literal

from specialists.check.addresses import without_addresses
from specialists.check.names import missing_names
from specialists.check.rules import Draft, Rejection
from specialists.evidence.findings import Finding, quotes_of
from specialists.model.desk import Desk

Verdict = Literal["supported", "judgement", "neutral"] | Rejection

NO_VERDICT = Rejection("the check gave no verdict")

_LINE = re.compile(
    r"^\W*(?:sentence )?(\d{1,3})\W+(supported|judge?ment|neutral|unsupported)\b(.*)$", re.I | re.M
)
_PASSES: dict[str, Verdict] = {
    "supported": "supported",
    "judgement": "judgement",
    "judgment": "judgement",
    "neutral": "neutral",
}
# "supported, but not the price" is no pass.
_RESERVATION = re.compile(r"\?|\b(?:but|part\w*|except|however|mostly|unsupported)\b", re.I)
_NEGATION = re.compile(r"(n't|\bnot?|\bonly)\b\W*(\w*)")
_TOKENS_PER_VERDICT = 60
_LONGEST_REASON = 200


async def judge(desk: Desk, drafts: Sequence[Draft], findings: Mapping[str, Finding]) -> list[Verdict]:
    """One verdict for each draft. The model sees quotes, and never another model's claims."""
    if not drafts:
        return []
    cited = [findings[name] for name in dict.fromkeys(name for draft in drafts for name in draft.cites)]
    prompt = desk.prompt(
        "check",
        200 + _TOKENS_PER_VERDICT * len(drafts),
        fast=True,
        quotes="\n".join(f"[{finding.id}]\n{_quotes([finding])}" for finding in cited),
        sentences="\n".join(_shown(number, draft, findings) for number, draft in enumerate(drafts, start=1)),
    )
    given = defaultdict(list)
    reply = await desk.model.text(prompt)
    if len(drafts) == 1 and reply[:1].isalpha() and "\n" not in reply and not _LINE.match(reply):
        reply = f"1: {reply}"  # the one verdict on the one sentence needs no number
    for number, word, rest in _LINE.findall(reply):
        given[int(number)].append((word.lower(), rest))
    return [
        _settled([_verdict(draft, *said) for said in given[number]])
        for number, draft in enumerate(drafts, start=1)
    ]


def _quotes(findings: Sequence[Finding]) -> str:
    return "\n".join(quote.shown() for quote in quotes_of(findings))


def _shown(number: int, draft: Draft, findings: Mapping[str, Finding]) -> str:
    lacking = missing_names(draft.text, _quotes([findings[name] for name in draft.cites]))
    return f"{number}: {draft.shown()}" + (
        f"\n   Names that the quotes lack: {', '.join(lacking)}" if lacking else ""
    )


def _verdict(draft: Draft, word: str, rest: str) -> Verdict:
    remark = without_addresses(rest).strip(" \t\r-–—:.,*`")
    if word == "unsupported":
        return Rejection(remark[:_LONGEST_REASON] or "the quotes do not support it")
    # A negation is a reservation too, unless the remark only echoes the sentence's own.
    is_reserved = _RESERVATION.search(rest) or not _negations(rest) <= _negations(draft.text)
    return NO_VERDICT if is_reserved else _PASSES[word]


def _negations(text: str) -> set[tuple[str, ...]]:
    """Each with the word that follows it."""
    return set(_NEGATION.findall(text.lower()))


def _settled(verdicts: Sequence[Verdict]) -> Verdict:
    """A verdict that is missing, or given twice in two ways, is a failure."""
    return verdicts[0] if len(set(verdicts)) == 1 else NO_VERDICT
