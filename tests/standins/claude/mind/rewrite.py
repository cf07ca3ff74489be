"""The Rewrite role: falls back on the quoted line that a failed sentence is most like."""

from tests.standins.claude.mind.reading import findings_in, ids_in, numbered
from tests.standins.claude.mind.words import cited, clause, likeness

REWRITTEN = "By the source's account, "


def mend(task):
    findings, paragraph = findings_in(task["findings"]), numbered(task["paragraph"])
    return "\n".join(
        f"{number}: {_mended(paragraph[number], findings)}" for number in numbered(task["failed"])
    )


def _mended(sentence, findings):
    own = [findings[name] for name in ids_in(sentence) if name in findings] or findings.values()
    quotes = [(likeness(quote, sentence), quote, finding.id) for finding in own for quote in finding.quotes]
    alike, quote, name = max(quotes, default=(0, "", ""))
    return cited(REWRITTEN + clause(quote), name) if alike >= 0.25 else "cut"
