"""Orders that need no specialist, and so never wait behind a question."""

import asyncio

from bot.replies import blocks, parcels
from bot.replies.parcels import Parcel
from bot.runs.orders import Errand, Help, Unwatched
from specialists.documents.page import saying
from specialists.documents.wording import phrases_for
from specialists.replies.evidence_page import evidence_page, export_page
from specialists.state import ThreadState
from workers import thread_state
from workers.run import Run
from workers.watching import ENDED

NOTHING_TO_STOP = "Nothing is running in this thread. To stop a run, reply in its own thread."


class WordRun(Run):
    """Answers `help`, a `stop` that found nothing to stop, and the end of a watch."""

    async def prepare(self) -> Parcel:
        match self.order:
            case Help():
                words = self.phrases()("help")
            case Unwatched():
                words = ENDED
            case _:
                words = NOTHING_TO_STOP
        return Parcel(blocks.pages(saying(*words.splitlines())))


class ErrandRun(Run):
    """Evidence and exports, drawn from what the thread already knows."""

    order: Errand

    async def prepare(self) -> Parcel:
        return await asyncio.to_thread(self._draw, await thread_state.load(self.record))

    def _draw(self, state: ThreadState) -> Parcel:
        request_id, kind = self.order.request_id, self.order.export
        turn = state.turn(request_id)
        phrases = phrases_for(turn.language if turn else "en")
        if kind:
            topic = turn.task.spec.question if turn and turn.task else ""
            return parcels.of_export(export_page(state, request_id, phrases, kind), kind, topic)
        return parcels.of_evidence(evidence_page(state, request_id, phrases))
