"""Where every order comes in: who may give one, how many, and what they see at once."""

import asyncio
from collections.abc import Coroutine
from typing import Any

import structlog
from redis import RedisError

from bot.replies import notices
from bot.replies.api import Json
from bot.runs import inbox, tickets
from bot.runs.allowances import runs_of
from bot.runs.inbox import Arrival
from bot.runs.keys import Thread
from bot.runs.orders import Order, Question
from bot.workspace import Workspace

log = structlog.get_logger()

NOT_SERVED = "I have not been set up to work in this channel. You can ask me in a direct message."
OUTSIDER = "I only take requests from members of the organisation that installed me."


class Reception:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.waiting_room = notices.WaitingRoom(workspace.slack, workspace.store)
        self._asides: set[asyncio.Task[None]] = set()

    def objection(self, thread: Thread, team: str | None) -> str | None:
        """Why someone from this team may not give orders here, if they may not."""
        access = self.workspace.access
        if team not in (None, self.workspace.me.team) and not access.allow_outsiders:
            return OUTSIDER
        return None if access.serves(thread) else NOT_SERVED

    async def objection_to_press(self, thread: Thread, user: Json) -> str | None:
        """A press does not say whether another team is of our organisation. Whoever could ask here is."""
        was_admitted = await inbox.has_asked(self.workspace.store, thread, user["id"])
        return self.objection(thread, None if was_admitted else user.get("team_id"))

    async def accept(self, thread: Thread, order: Order, message_ts: str | None = None) -> None:
        """Once this returns the order cannot be lost. `message_ts` is where a reaction belongs."""
        workspace = self.workspace
        recent_runs = None
        if isinstance(order, Question):
            if await inbox.find(workspace.store, thread, order.id):
                return
            order, recent_runs = await self._counted(order)
        arrival = await inbox.put(workspace.store, thread, order, recent_runs=recent_runs)
        if arrival is Arrival.SEEN_BEFORE:
            return
        addressed = isinstance(order, Question) and order.request.addressed
        if message_ts and (addressed or arrival is Arrival.DURING_A_RUN):
            self.aside(notices.react(workspace.slack, thread.channel, message_ts))
        if addressed and arrival is Arrival.FIRST:
            self.waiting_room.admit(thread)
        await asyncio.to_thread(tickets.issue, workspace.queue)
        log.info("accepted", run=f"{thread}:{order.id}", kind=order.kind)

    def aside(self, notice: Coroutine[Any, Any, None]) -> None:
        """Do it without keeping Slack waiting for its acknowledgement."""

        async def attempt() -> None:
            try:
                await notice
            except RedisError:
                log.warning("a notice was dropped while redis was away")

        task = asyncio.create_task(attempt())
        self._asides.add(task)
        task.add_done_callback(self._asides.discard)

    async def _counted(self, question: Question) -> tuple[Question, int | None]:
        """The question, refused if it is one too many, and how many runs its asker started before it."""
        store, limit = self.workspace.store, self.workspace.access.runs_per_hour
        allowance = runs_of(question.user, limit)
        if seconds := await allowance.take(store, question.id):
            refusal = (
                f"You have reached the limit of {limit} runs an hour for each person. "
                f"Please try again in {int(seconds // 60) + 1} min."
            )
            return question.model_copy(update={"refusal": refusal}), None
        return question, await allowance.used(store) - 1
