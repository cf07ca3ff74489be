"""One answer, as seen from outside: by the clock, in the stand-ins' logs, and in the text that came back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from benchmarks.usage import Usage
from tests.standins.claude.server import Call
from tests.standins.web.server import Visit

_CITATION = re.compile(r"\[\[\d+\]\]\(\S+\)")
_SAME_ROUND_SECONDS = 0.5


@dataclass(frozen=True)
class Trial:
    start: float  # seconds since the epoch
    seconds: float
    outcome: dict[str, Any]  # what `ask --json` prints, or "failed" and the message as its "text"
    calls: Sequence[Call]
    visits: Sequence[Visit]
    usage: Usage

    @property
    def words(self) -> int:
        """Without the matrix, the citations and the list of sources."""
        body = _CITATION.sub("", self.outcome["text"].partition("\n## Sources\n")[0])
        prose = (line for line in body.splitlines() if not line.startswith("|"))
        return sum(any(map(str.isalnum, word)) for line in prose for word in line.split())

    @property
    def findings(self) -> int:
        return len(self.outcome["findings"])

    @property
    def pages(self) -> int:
        return len({visit.url for visit in self.visits if not visit.url.endswith("/robots.txt")})

    @property
    def usd(self) -> float:
        return float(self.outcome["cost_usd"])

    @property
    def calls_in_sequence(self) -> int:
        """The most calls of which none overlaps another, which is how the peers' are counted."""
        length, free_from = 0, 0.0
        for end, start in sorted((call.end or call.start, call.start) for call in self.calls):
            if start >= free_from:
                length, free_from = length + 1, end
        return length

    @property
    def searches(self) -> list[Call]:
        return [call for call in self.calls if call.role == "search" and call.reply != "NONE"]

    @property
    def later_searches(self) -> list[Call]:
        """Those that waited for the plan or for the first pages."""
        searches = self.searches
        return [call for call in searches if call.start > searches[0].start + _SAME_ROUND_SECONDS]
