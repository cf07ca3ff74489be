"""Ways to wait for several things at once."""

import asyncio
import math
from collections.abc import Callable, Coroutine, Iterable, Sequence
from typing import Any, TypeVar

T = TypeVar("T")


async def together(calls: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """Their results in order. The first failure ends the others, and is raised as itself."""
    tasks = [asyncio.create_task(call) for call in calls]
    try:
        return await asyncio.gather(*tasks)
    finally:
        await wind_up(tasks)


async def wait_for_enough(
    tasks: Sequence[asyncio.Future[Any]], enough: Callable[[], bool], then: float, at_most: float = math.inf
) -> None:
    """Wait for all the tasks, but only `then` seconds more once there is enough."""
    loop = asyncio.get_running_loop()
    deadline = loop.time() + at_most
    pending = set(tasks)
    while pending and (left := deadline - loop.time()) > 0:
        timeout = None if left == math.inf else left
        _, pending = await asyncio.wait(pending, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
        if enough():
            deadline = min(deadline, loop.time() + then)


async def wind_up(tasks: Sequence[asyncio.Future[Any]]) -> list[Exception]:
    """Cancel what still runs, and return what went wrong in the rest."""
    for task in tasks:
        task.cancel()
    outcomes = await asyncio.gather(*tasks, return_exceptions=True)
    return [outcome for outcome in outcomes if isinstance(outcome, Exception)]
