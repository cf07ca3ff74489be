"""A worker process, from its start to its orderly end."""

import asyncio
import signal
import threading

import structlog
from specialists.engine import open_engine

from bot.settings import WorkerSettings
from bot.workspace import open_workspace
from workers.crew import Crew
from workers.job import take_tickets
from workers.run import Bench

log = structlog.get_logger()


async def work() -> None:
    """A first signal lets the runs finish for a while. A second hands them over at once."""
    settings = WorkerSettings()
    async with open_workspace(patient=True) as workspace, open_engine() as engine:
        signals: asyncio.Queue[None] = asyncio.Queue()
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, signals.put_nowait, None)
        crew = Crew(Bench(workspace, engine), settings)
        async with asyncio.TaskGroup() as tasks:
            chores = tasks.create_task(crew.do_chores())
            threading.Thread(
                target=take_tickets, args=(crew, workspace.queue), name="rq", daemon=True
            ).start()
            log.info("worker is ready", concurrency=settings.concurrency, team=workspace.me.team)
            await signals.get()
            ends = [tasks.create_task(crew.drain()), tasks.create_task(signals.get())]
            await asyncio.wait(ends, timeout=settings.drain_seconds, return_when=asyncio.FIRST_COMPLETED)
            for task in (*ends, chores):
                task.cancel()
            await crew.hand_over()
