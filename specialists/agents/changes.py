"""For a watch: which of today's findings are news to someone who has read the earlier ones."""

import re
from collections.abc import Sequence, Set
from typing import Literal, get_args

from specialists.agents.formatter import Findings
from specialists.evidence.findings import Finding, quotes_of, show
from specialists.failures import Failure
from specialists.record import Record
from specialists.research.context import Context

ChangeKind = Literal["new", "changed", "contradicted"]

_KINDS: tuple[ChangeKind, ...] = get_args(ChangeKind)
_LINE = re.compile(r"^\W*(S\d+)\W+(same|new|changed|contradicted)\b[^\w\n]*(S\d+)?", re.I | re.M)
_MOST_KNOWN = 200


class Change(Record):
    kind: ChangeKind
    now: Finding
    before: Finding | None


class Changes(Record):
    items: tuple[Change, ...] = ()


async def changes(context: Context, known: Sequence[Finding], read: Set[str], today: Findings) -> Changes:
    # Lines that were read or quoted before are not news, whatever a model makes of them.
    seen = read | {line for quote in quotes_of(known) for line in quote.text.split("\n")}
    fresh = {
        f.id: f for f in today.items if any(not seen >= set(quote.text.split("\n")) for quote in f.quotes)
    }
    if not fresh:
        return Changes()
    earlier = {f"S{number}": f for number, f in enumerate(known[-_MOST_KNOWN:], start=len(today.items) + 1)}
    told = "\n".join(f"[{name}] {finding.claim}" for name, finding in earlier.items())
    prompt = context.llm.prompt("changes", 2000, fast=True, known=told, findings=show(fresh.values()))
    reply = await context.llm.model.text(prompt)
    verdicts = {name: (word.lower(), old) for name, word, old in _LINE.findall(reply) if name in fresh}
    if not verdicts:
        raise Failure("I could not tell what has changed since the last report. Please try again.")
    return Changes(
        items=tuple(
            Change(kind=kind, now=fresh[name], before=earlier.get(old))
            for kind in _KINDS
            for name, (word, old) in verdicts.items()
            if word == kind
        )
    )
