"""Carries one order to its one ending: what was asked for, or a plain word on why not."""

import asyncio
from abc import ABC, abstractmethod
from dataclasses import dataclass, field

import structlog

from bot.replies import blocks, notices
from bot.replies.parcels import Parcel, deliver
from bot.replies.poster import Poster, Unreachable
from bot.runs.orders import Attempt, Order
from bot.runs.record import Lost
from bot.workspace import Workspace
from specialists.documents.wording import Phrases
from specialists.engine import Engine
from specialists.failures import Failure, OutOfMoney
from specialists.settings import FileSettings
from workers.tries import Tries

log = structlog.get_logger()

UNEXPECTED = "Something went wrong on my side, and I could not finish. Please try again."


@dataclass(frozen=True)
class Bench:
    """What all the runs of one worker share."""

    workspace: Workspace
    engine: Engine
    limits: FileSettings = field(default_factory=FileSettings)
    last_tries: asyncio.Lock = field(default_factory=asyncio.Lock)


class Run(ABC):
    def __init__(self, bench: Bench, poster: Poster, order: Order) -> None:
        self.bench = bench
        self.workspace = bench.workspace
        self.poster = poster
        self.record = poster.record
        self.order = order
        self.tries = Tries(self.record, order.id, bench.last_tries)

    @abstractmethod
    async def prepare(self) -> Parcel:
        """Do the work. This is repeated after a takeover, and must then come to the same parcel."""

    def phrases(self) -> Phrases:
        return Phrases()

    async def carry_out(self) -> None:
        structlog.contextvars.bind_contextvars(run=f"{self.record.thread}:{self.order.id}")
        earlier = await self.record.attempt(self.order.id)
        log.info("started", kind=self.order.kind, resumed=earlier is not None)
        if earlier:
            await self.poster.resume()
        try:
            await self._end_somehow(earlier or Attempt())
        except* Unreachable as refusals:
            code = str(refusals.exceptions[0])
            log.warning("thread is unreachable", code=code)
            await notices.tell_unreachable(self.workspace.slack, self.record.thread, self.order.user, code)
        await self.poster.tidy(taken_over=earlier is not None)
        await self.finish()

    async def end(self, attempt: Attempt) -> None:
        await deliver(self.poster, self.order.id, await self.ending(attempt))

    async def finish(self) -> None:
        await self.record.finish(self.order.id)

    async def ending(self, attempt: Attempt) -> Parcel:
        failure = attempt.failure
        if failure is None:
            try:
                async with self.tries.another(attempt.tries):
                    parcel = await self.prepare()
                # From here on it only waits for Slack, and a death cannot be its doing.
                await self.record.save_attempt(self.order.id, Attempt())
                return parcel
            except Lost:
                raise
            except Exception as error:  # noqa: BLE001 (whatever it was, the asker hears of it)
                failure = await self._explain(error)
            await self.record.save_attempt(self.order.id, Attempt(failure=failure))
        return Parcel([blocks.failure(failure, self.order.id, self.phrases())])

    async def _end_somehow(self, attempt: Attempt) -> None:
        """A fault in the posting itself would otherwise come back with every takeover."""
        try:
            await self.end(attempt)
        except* (Lost, Unreachable):
            raise
        except* Exception as error:  # noqa: BLE001
            failed = Attempt(failure=await self._explain(error))
            await self.record.save_attempt(self.order.id, failed)
            await deliver(self.poster, self.order.id, await self.ending(failed))

    async def _explain(self, error: Exception) -> str:
        if not isinstance(error, Failure):
            log.error("unexpected failure", exc_info=error)
            return UNEXPECTED
        log.info("failed", error=type(error).__name__)
        if isinstance(error, OutOfMoney):
            workspace = self.workspace
            await notices.tell_operators(
                workspace.slack, workspace.store, workspace.access.operators, str(error)
            )
        return str(error)
