"""Holds one thread until its inbox is empty: questions in turn, and everything else at once."""

import asyncio
from collections.abc import Sequence

from bot.replies import notices
from bot.replies.poster import Poster
from bot.runs.orders import Errand, Order, Question, Stop
from bot.runs.record import ThreadRecord
from workers.errand import ErrandRun, WordRun
from workers.question import QuestionRun
from workers.run import Bench, Run


class Holder:
    def __init__(self, bench: Bench, record: ThreadRecord) -> None:
        self.record = record
        self.poster = Poster(bench.workspace.slack, record, bench.workspace.me.user)
        self.wake = asyncio.Event()
        self._bench = bench
        self._question: QuestionRun | None = None
        self._aside: Run | None = None

    async def hold(self) -> None:
        slack, thread = self._bench.workspace.slack, self.record.thread
        while True:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(notices.set_pane(slack, thread, "processing"))
                await self._empty_inbox(tasks)
            await notices.set_pane(slack, thread, "active")
            if await self.record.release():
                return

    async def _empty_inbox(self, tasks: asyncio.TaskGroup) -> None:
        while True:
            self.wake.clear()
            orders = await self.record.orders()
            if self.wake.is_set() or await self._apply_a_stop(orders):
                continue  # what was read is out of date
            if not (orders or self._question or self._aside):
                return
            self._dispatch(orders, tasks)
            await self.wake.wait()

    def _dispatch(self, orders: Sequence[Order], tasks: asyncio.TaskGroup) -> None:
        questions = [order for order in orders if isinstance(order, Question)]
        others = [order for order in orders if not isinstance(order, Question)]
        if questions and not self._question:
            self._question = QuestionRun(self._bench, self.poster, questions[0])
            tasks.create_task(self._carry_out(self._question))
        if self._question:
            for question in questions:
                self._question.offer(question)
        if others and not self._aside:
            kind = ErrandRun if isinstance(others[0], Errand) else WordRun
            self._aside = kind(self._bench, self.poster, others[0])
            tasks.create_task(self._carry_out(self._aside))

    async def _carry_out(self, run: Run) -> None:
        await run.carry_out()
        if run is self._question:
            self._question = None
        else:
            self._aside = None
        self.wake.set()

    async def _apply_a_stop(self, orders: Sequence[Order]) -> bool:
        """Say whether the inbox has changed. A stop that is owed the word that nothing runs stays in it."""
        for place, stop in enumerate(orders):
            if not isinstance(stop, Stop):
                continue
            before = [order for order in orders[:place] if isinstance(order, Question)]
            if stopped := _stopped_by(stop, before):
                first, *rest = (question.id for question in stopped)
                await self.record.stop(first, dropping=[*rest, stop.id])
                if self._question and self._question.order.id == first:
                    self._question.stop()
                return True
            if not stop.addressed:
                await self.record.finish(stop.id)
                return True
        return False


def _stopped_by(stop: Stop, before: Sequence[Question]) -> Sequence[Question]:
    """The word stops all. A button stops its own run and its asker's remarks on it, and no other question."""
    if stop.request_id is None:
        return before
    own = [question for question in before if question.request.id == stop.request_id]
    is_running = bool(own) and own[0] is before[0]
    remarks = (q for q in before[1:] if is_running and q.user == own[0].user and not q.request.addressed)
    return [*own, *remarks]
