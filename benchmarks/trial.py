"""One answer, as seen from outside: by the clock, in the stand-ins' logs, and in the text that came back."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from benchmarks.usage import Usage
from tests.standins.claude.server import Call
from tests.standins.web.server import Visit

_CITATION = re.compile(r"\[\[\d+\]\]\(\S+\)")
_CODE = re.compile(r"^ *(`{3,}).*?^ *\1$", re.DOTALL | re.MULTILINE)
_NOTE_TAKERS = ("researcher", "competitive-analyst")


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
        """Without tables, code, the citations and the list of sources."""
        body = _CITATION.sub("", self.outcome["text"].partition("\n## Sources\n")[0])
        prose = (line for line in _CODE.sub("", body).splitlines() if not line.startswith("|"))
        return sum(any(map(str.isalnum, word)) for line in prose for word in line.split())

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
        return [call for call in self.calls if call.role == "search"]

    @property
    def later_searches(self) -> list[Call]:
        """Those that a specialist asked for after reading."""
        read = min((call.start for call in self.calls if call.role in _NOTE_TAKERS), default=math.inf)
        return [call for call in self.searches if call.start > read]
