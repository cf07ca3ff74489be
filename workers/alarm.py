"""Puts each watch that is due into its thread's inbox.

Every worker does this. The order is named after the time it was due, so it is stored once, and the calendar
moves on only afterwards, so a crash in between loses nothing.
"""

import time
from typing import cast

from bot.runs import inbox, watches
from bot.runs.orders import Question
from bot.runs.watches import Booking
from bot.workspace import Workspace
from specialists.request import Request

PREFIX = "watch:"


async def ring(workspace: Workspace) -> None:
    store, now = workspace.store, time.time()
    for booking in await watches.due_by(store, now):
        unfinished = cast(list[bytes], await store.redis.lrange(store.inbox(booking.thread), 0, -1))
        is_reporting = any(order_id.startswith(PREFIX.encode()) for order_id in unfinished)
        # In a channel that is no longer served a watch only pauses, since the setting may be a slip.
        if workspace.access.serves(booking.thread) and not is_reporting:
            await _order_report(workspace, booking)
        await watches.book_next(store, booking, now)


async def _order_report(workspace: Workspace, booking: Booking) -> None:
    thread, watch, due = booking
    request = Request(id=f"{PREFIX}{due:.0f}", text=watch.topic, watch=True)
    order = Question(id=request.id, user=watch.user, request=request)
    await inbox.put(workspace.store, thread, order, recent_runs=1)  # behind people who are waiting
    # Had the thread been erased a moment ago, this would be its first question, and must not bring it back.
    await inbox.forget(workspace.store, thread, order.id)
