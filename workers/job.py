"""The RQ side of a worker.

RQ runs one job at a time, and runs mostly wait on the network. So the job only hands threads to the worker's
event loop and returns, and the worker takes the next ticket as soon as it has room.
"""

import asyncio
import time
from contextvars import ContextVar

import structlog
from redis import RedisError
from rq import Queue, SimpleWorker
from rq.job import Job
from rq.timeouts import TimerDeathPenalty

from workers.crew import Crew

log = structlog.get_logger()

_crew: ContextVar[Crew] = ContextVar("crew")


def take_threads() -> None:
    crew = _crew.get()
    asyncio.run_coroutine_threadsafe(crew.take(), crew.loop).result()


class TicketWorker(SimpleWorker):
    death_penalty_class = TimerDeathPenalty  # the stock one needs the main thread
    max_connection_wait_time = 1.0

    def dequeue_job_and_maintain_ttl(
        self, timeout: int | None, max_idle_time: int | None = None
    ) -> tuple[Job, Queue] | None:
        crew = _crew.get()
        while not crew.is_stopping:
            if not crew.room:
                time.sleep(0.02)
            elif ticket := super().dequeue_job_and_maintain_ttl(timeout=1, max_idle_time=1):
                return ticket
        return None

    def _install_signal_handlers(self) -> None:
        """Signals belong to the event loop, which has the main thread."""

    def subscribe(self) -> None:
        """RQ's remote commands act on one job in one process, and mean nothing here."""


def take_tickets(crew: Crew, queue: Queue) -> None:
    """RQ's worker quits when Redis goes away, so a new one is started until the crew stops."""
    _crew.set(crew)
    while not crew.is_stopping:
        try:
            worker = TicketWorker(queue, serializer="json", worker_ttl=20, maintenance_interval=60)
            worker.work(logging_level="WARNING")
        except RedisError:
            log.warning("redis is away")
        time.sleep(0.5)
