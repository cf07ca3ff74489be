"""For a watch: which of today's findings are news to someone who has read the earlier ones."""

import re
from collections.abc import Sequence, Set
from typing import Literal, get_args

from specialists.evidence.findings import Finding, quotes_of, show
from specialists.failures import Failure
from specialists.model.desk import Desk
from specialists.record import Record

Kind = Literal["new", "changed", "contradicted"]

KINDS: tuple[Kind, ...] = get_args(Kind)
_LINE = re.compile(r"^\W*(S\d+)\W+(same|new|changed|contradicted)\b\W*(S\d+)?", re.IGNORECASE | re.MULTILINE)
_MOST_KNOWN = 200


class Change(Record):
    kind: Kind
    now: Finding
    before: Finding | None


async def changes(
    desk: Desk, known: Sequence[Finding], read: Set[str], today: Sequence[Finding]
) -> list[Change]:
    # Lines that were read or quoted before are not news, whatever a model makes of them.
    seen = read | {line for quote in quotes_of(known) for line in quote.text.split("\n")}
    fresh = {f.id: f for f in today if any(not seen >= set(quote.text.split("\n")) for quote in f.quotes)}
    if not fresh:
        return []
    earlier = {finding.id: finding for finding in known[-_MOST_KNOWN:]}
    told = "\n".join(f"[{finding.id}] {finding.claim}" for finding in earlier.values())
    prompt = desk.prompt("changes", 2000, fast=True, known=told, findings=show(fresh.values()))
    verdicts = {name: (word.lower(), old) for name, word, old in _LINE.findall(await desk.model.text(prompt))}
    if not verdicts.keys() & fresh.keys():
        raise Failure("I could not tell what has changed since the last report. Please try again.")
    return [
        Change(kind=kind, now=fresh[name], before=earlier.get(old))
        for kind in KINDS
        for name, (word, old) in verdicts.items()
        if word == kind and name in fresh
    ]
