"""What a test can do to the calls of a role: fail them, hold them, or limit their rate."""

import asyncio
import math
import random
import threading
import time
from concurrent.futures import Future
from dataclasses import dataclass

from tests.standins.claude import errors

IN_STREAM = ("overloaded_midstream", "ends_early", "dropped", "stall")
STOPS = ("max_tokens", "refusal", "schema_enforcement_failed")
IN_TOOLS = ("search_error", "fetch_error", "pause_turn", "no_search")
KINDS = (*errors.BY_FAULT, *IN_STREAM, *STOPS, *IN_TOOLS)

# The tools of which a call needs one for the fault to befall it.
NEEDS = {
    **dict.fromkeys(("search_error", "search_off", "no_search"), ("web_search",)),
    "fetch_error": ("web_fetch",),
    "pause_turn": ("web_search", "web_fetch"),
}


@dataclass
class Fault:
    kind: str
    role: str | None = None
    times: float = 1
    detail: object = None  # a rate limit's retry-after, or a tool's error code

    def __post_init__(self):
        if self.kind not in KINDS:
            raise ValueError(f"{self.kind} is not one of {KINDS}")

    def befalls(self, role, tool):
        return self.times > 0 and self.role in (None, role) and tool in NEEDS.get(self.kind, (tool,))


class Faults:
    def __init__(self, rates, seed):
        self.scripted = []
        self.rates = dict(rates)
        self._random = random.Random(seed)

    def draw(self, role, tool):
        for fault in self.scripted:
            if fault.befalls(role, tool):
                fault.times -= 1
                return fault
        drawn = (Fault(kind) for kind, rate in self.rates.items() if self._random.random() < rate)
        return next((fault for fault in drawn if fault.befalls(role, tool)), None)


class Hold:
    """Keeps a role's calls unanswered until it is released. Any thread or loop may use it."""

    def __init__(self):
        self._reached = threading.Event()
        self._released = Future()

    def wait(self, timeout=30):
        """Block until a call is being held."""
        assert self._reached.wait(timeout), "no call of the held role came"

    async def reached(self, seconds=30):
        await asyncio.to_thread(self.wait, seconds)

    def release(self):
        if not self._released.done():
            self._released.set_result(None)

    async def keep(self):
        self._reached.set()
        await asyncio.shield(asyncio.wrap_future(self._released))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.release()


class Bucket:
    """A rate limit that refills steadily and allows a second's worth at once."""

    def __init__(self, per_minute):
        self._rate = per_minute / 60
        self._level = self._size = max(self._rate, 1)
        self._filled = time.monotonic()

    def take(self):
        now = time.monotonic()
        self._level, self._filled = min(self._size, self._level + (now - self._filled) * self._rate), now
        if self._level < 1:
            raise errors.rate_limit(math.ceil((1 - self._level) / self._rate))
        self._level -= 1
