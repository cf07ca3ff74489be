"""Gives up an order that keeps killing its worker, and spares the orders that merely died with it.

A try is counted before it begins, and the count starts over whenever the run finishes a step. An order on
its last try runs while no other such order does on that worker, so that a death has one suspect. Two deaths
in a row can make suspects of 200 orders, though, so none waits long for its turn.
"""

import asyncio
import random
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from bot.runs.orders import Attempt
from bot.runs.record import ThreadRecord
from specialists.failures import Failure

MOST = 3
PATIENCE_SECONDS = (20, 90)  # each has its own, so that a crowd of suspects stays spread out
GIVEN_UP = (
    "The work on this broke off three times, so I have given up. If a file is attached, try without it."
)


class Tries:
    def __init__(self, record: ThreadRecord, order_id: str, last_tries: asyncio.Lock) -> None:
        self._record = record
        self._order_id = order_id
        self._last_tries = last_tries
        self._suspicion = AsyncExitStack()

    @asynccontextmanager
    async def another(self, so_far: int) -> AsyncIterator[None]:
        if so_far >= MOST:
            raise Failure(GIVEN_UP)
        async with self._suspicion:
            if so_far == MOST - 1:
                await self._await_turn()
            await self._record.save_attempt(self._order_id, Attempt(tries=so_far + 1))
            yield

    async def start_over(self) -> None:
        await self._record.save_attempt(self._order_id, Attempt(tries=1))
        await self._suspicion.aclose()

    async def _await_turn(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(random.uniform(*PATIENCE_SECONDS)):
                await self._suspicion.enter_async_context(self._last_tries)


async def refund(record: ThreadRecord) -> None:
    """A try that ends because its worker is stopping is not held against the order."""
    for order in await record.orders():
        if (attempt := await record.attempt(order.id)) and attempt.tries:
            await record.save_attempt(order.id, attempt.model_copy(update={"tries": attempt.tries - 1}))
