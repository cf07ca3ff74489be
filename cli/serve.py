"""`up`, `bot` and `worker`: the commands that keep running."""

import asyncio
import multiprocessing
import os
import signal
import sys
import threading
from contextlib import ExitStack
from multiprocessing.process import BaseProcess

import structlog
from pydantic import ValidationError

from bot.logs import start_logging
from bot.settings import RedisSettings
from cli.errors import invalid_settings
from specialists.failures import Failure

log = structlog.get_logger()

_BAD_SETTINGS = 78  # EX_CONFIG: if the first worker ends so, another would too


def up() -> None:
    """The worker has a process of its own, so that the bot outlives its crashes and can start it again."""
    from bot.server import running_bot
    from cli.setup import ensure_set_up
    from cli.valkey import embedded_valkey

    ensure_set_up()
    start_logging()
    settings = RedisSettings()
    with ExitStack() as stack:  # stops the bot, then the worker, then Valkey
        if settings.redis_url is None:
            os.environ["REDIS_URL"] = stack.enter_context(embedded_valkey(settings.home))
        stopping = _on_signal()
        process = first = _start_worker()
        stack.callback(lambda: _stop(process))
        stack.enter_context(running_bot())
        while not stopping.wait(1):
            if process is first and process.exitcode == _BAD_SETTINGS:
                raise Failure("The worker cannot start. `specialists doctor` says how to mend it.")
            if process.exitcode is not None:
                log.error("worker died, starting another", status=process.exitcode)
                process = _start_worker()


def bot() -> None:
    from bot.server import running_bot

    start_logging()
    stopping = _on_signal()
    with running_bot():
        stopping.wait()


def worker() -> None:
    from workers.worker import work

    start_logging()
    asyncio.run(work())


def _on_signal() -> threading.Event:
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    return stopping


def _start_worker() -> BaseProcess:
    process = multiprocessing.get_context("spawn").Process(target=_tethered_worker, name="worker")
    process.start()
    return process


def _tethered_worker() -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        worker()
    except (Failure, ValidationError) as problem:
        lines = invalid_settings(problem) if isinstance(problem, ValidationError) else [problem]
        print(*lines, sep="\n", file=sys.stderr)
        sys.exit(_BAD_SETTINGS)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)


def _stop(process: BaseProcess) -> None:
    process.terminate()
    process.join()
