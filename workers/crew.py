"""All the threads that one worker holds, and the chores that keep them held."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from time import monotonic
from uuid import uuid4

import structlog
from redis import RedisError

from bot.replies.closer import close_next
from bot.runs import closings, line, tally, tickets
from bot.runs.record import Lost, ThreadRecord
from bot.settings import WorkerSettings
from workers import alarm, tries
from workers.holder import Holder
from workers.run import Bench

log = structlog.get_logger()

THREADS_PER_TICKET = 25  # a burst is taken quickly, and still shared between workers
LISTEN_SECONDS = 0.2
RENEWALS_PER_LEASE = 4
HAND_OVER_SECONDS = 5


class Crew:
    def __init__(self, bench: Bench, settings: WorkerSettings) -> None:
        self.loop = asyncio.get_running_loop()
        self.is_stopping = False
        self._name = uuid4().hex
        self._bench = bench
        self._store = bench.workspace.store
        self._settings = settings
        self._tasks: dict[ThreadRecord, asyncio.Task[None]] = {}
        self._holders: dict[ThreadRecord, Holder] = {}  # those that have not been found lost
        self._renewed = monotonic()
        self._sweep_from = 0.0

    @property
    def room(self) -> int:
        return 0 if self.is_stopping else self._settings.concurrency - len(self._tasks)

    async def take(self) -> None:
        if count := min(self.room, THREADS_PER_TICKET):
            for record in await line.claim(self._store, count, self._settings.lease_seconds):
                self._holders[record] = holder = Holder(self._bench, record)
                self._tasks[record] = task = asyncio.create_task(self._hold(holder))
                task.add_done_callback(partial(self._forget, record))

    async def do_chores(self) -> None:
        await asyncio.gather(
            _repeat(self._keep_leases, self._settings.lease_seconds / RENEWALS_PER_LEASE),
            _repeat(self._listen, LISTEN_SECONDS),
            _repeat(self._replace_lost_tickets, 1),
            _repeat(lambda: alarm.ring(self._bench.workspace), 1),
            _repeat(lambda: close_next(self._bench.workspace.slack, self._store), 0),
        )

    async def drain(self) -> None:
        """Take nothing new, and return when all is answered and closed."""
        self.is_stopping = True
        while self._tasks or await closings.backlog(self._store):  # noqa: ASYNC110 (the backlog is in Redis)
            await asyncio.sleep(LISTEN_SECONDS)

    async def hand_over(self) -> None:
        """Put what is unfinished back in line. If Redis is away, the leases run out instead."""
        self.is_stopping = True
        records, tasks = list(self._holders), list(self._tasks.values())
        for task in tasks:
            task.cancel()
        with suppress(TimeoutError):
            async with asyncio.timeout(HAND_OVER_SECONDS):
                if tasks:
                    await asyncio.wait(tasks, timeout=HAND_OVER_SECONDS / 2)
                await asyncio.gather(*map(_give_back, records))
                await line.sign_off(self._store, self._name)
        log.info("worker has stopped", handed_over=len(records))

    async def _hold(self, holder: Holder) -> None:
        try:
            await holder.hold()
        except* Lost:
            self._holders.pop(holder.record, None)
            log.info("thread was taken over or deleted", thread=str(holder.record.thread))
            with suppress(Lost):
                await holder.poster.abandon()
        except* Exception as error:
            log.error("thread dropped", thread=str(holder.record.thread), exc_info=error)

    def _forget(self, record: ThreadRecord, _: object) -> None:
        del self._tasks[record]
        self._holders.pop(record, None)

    async def _listen(self) -> None:
        if not self._holders:
            return
        changes = await line.changes(self._store, list(self._holders))
        for record in changes.with_news:
            if holder := self._holders.get(record):
                holder.wake.set()
        for record in changes.lost:
            if holder := self._holders.pop(record, None):
                holder.wake.set()  # it reads its inbox, and finds that it may not

    async def _keep_leases(self) -> None:
        lease = self._settings.lease_seconds
        await line.renew(self._store, self._name, list(self._holders), lease)
        if monotonic() - self._renewed > lease * 0.75:
            # Redis may have been away, and then the other workers are as late as we are.
            self._sweep_from = monotonic() + lease
        self._renewed = monotonic()
        if self._renewed >= self._sweep_from and (swept := await line.sweep(self._store)):
            log.warning("taking over from a silent worker", threads=swept)
            await tally.count(self._store, {"takeovers": swept})

    async def _replace_lost_tickets(self) -> None:
        if self.room and (waiting := await self._store.redis.zcard(self._store.waiting)):
            await asyncio.to_thread(tickets.top_up, self._bench.workspace.queue, waiting)


async def _give_back(record: ThreadRecord) -> None:
    with suppress(Lost):
        await tries.refund(record)
        await record.hand_over()


async def _repeat(chore: Callable[[], Awaitable[None]], seconds: float) -> None:
    while True:
        try:
            await chore()
        except RedisError as error:
            log.warning("redis refused a chore", exc_info=error)
            await asyncio.sleep(1)
        await asyncio.sleep(seconds)
