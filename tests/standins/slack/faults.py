"""What goes wrong, on order or by seeded chance, and Slack's rate limits."""

import math
import random
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass

# A bot that cannot start proves nothing, so chance leaves these alone.
SPARED = ("auth.test", "apps.connections.open")


@dataclass
class Order:
    method: str
    fault: str
    times: float
    when: Callable


class Faults:
    """A fault of a call is one of these, or else the name of any Slack error:

    ratelimited     429 with Retry-After
    server          503, and nothing is done
    dropped         the connection closes, and nothing is done
    lost            the call is carried out, and the connection closes without an answer
    invalid_blocks  strikes only calls that have blocks
    """

    def __init__(self):
        self.retry_after = 1
        self.struck = Counter()
        self._orders = []
        self._chances = {}
        self._random = random.Random(0)

    def fail(self, method, fault, *, times=1, when=lambda args: True):
        """Strike the next calls of a method whose arguments satisfy `when`. `times=None` is for good."""
        self._orders.append(Order(method, fault, math.inf if times is None else times, when))

    def at_random(self, seed, **chances):
        """The chance of each fault for a call, and of `duplicate` and `socket` for an event."""
        self._random, self._chances = random.Random(seed), chances

    def clear(self):
        self._orders, self._chances = [], {}

    def of_call(self, method, args):
        def applies(fault):
            return fault not in ("duplicate", "socket") and (fault != "invalid_blocks" or args.get("blocks"))

        for order in self._orders:
            if order.method == method and order.times > 0 and applies(order.fault) and order.when(args):
                order.times -= 1
                self.struck[order.fault] += 1
                return order.fault
        if method in SPARED:
            return None
        return next((fault for fault in self._chances if applies(fault) and self.strikes(fault)), None)

    def strikes(self, fault):
        hit = fault in self._chances and self._random.random() < self._chances[fault]
        self.struck[fault] += hit
        return hit


class RateLimits:
    """So many calls a minute for each method, and one post a second in each channel after a short burst."""

    BURST = 5

    def __init__(self):
        self._calls = defaultdict(deque)
        self._free_at = defaultdict(float)

    def wait(self, method, per_minute, channel):
        """Count the call and return 0, or return the seconds for Retry-After."""
        now = time.monotonic()
        if method == "chat.postMessage":
            ahead = max(self._free_at[channel] - now, 0)
            if ahead > self.BURST - 1:
                return 1
            self._free_at[channel] = now + ahead + 1
        elif per_minute:
            calls = self._calls[method]
            while calls and calls[0] <= now - 60:
                calls.popleft()
            if len(calls) >= per_minute:
                return math.ceil(calls[0] + 60 - now)
            calls.append(now)
        return 0
