"""Lets callers who want the same thing at the same time share the work."""

import asyncio
from collections import Counter
from collections.abc import Callable, Coroutine
from typing import Generic, TypeVar

from yarl import URL

T = TypeVar("T")


class Shared(Generic[T]):
    """The work goes on while anyone waits for it, and is cancelled when the last of them leaves."""

    def __init__(self, work: Callable[[URL], Coroutine[None, None, T]]) -> None:
        self._work = work
        self._tasks: dict[URL, asyncio.Task[T]] = {}
        self._waiting: Counter[URL] = Counter()

    def __len__(self) -> int:
        return len(self._tasks)

    async def get(self, url: URL) -> T:
        if url not in self._tasks:
            self._tasks[url] = asyncio.create_task(self._work(url))
        self._waiting[url] += 1
        try:
            return await asyncio.shield(self._tasks[url])
        finally:
            self._waiting[url] -= 1
            if not self._waiting[url]:
                del self._waiting[url]
                self._tasks.pop(url).cancel()
