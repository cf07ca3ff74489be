"""Runs stand-ins on a loop of their own, so that they answer whatever the caller is doing."""

import asyncio
import threading
from contextlib import ExitStack, contextmanager


@contextmanager
def serving(*standins):
    """Start the stand-ins, and yield a function that runs a coroutine on their loop."""
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, name="stand-ins", daemon=True)

    def call(coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, loop).result()

    with ExitStack() as stack:
        thread.start()
        stack.callback(loop.close)
        stack.callback(thread.join)
        stack.callback(loop.call_soon_threadsafe, loop.stop)
        for standin in standins:
            call(standin.start())
            stack.callback(lambda started=standin: call(started.stop()))
        yield call
