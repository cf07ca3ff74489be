"""Evidence and exports: papers drawn from what the thread already knows."""

import asyncio

from specialists.chains.dossier import Dossier
from specialists.chains.papers import evidence_page, export_page

from bot.replies import parcels
from bot.replies.parcels import Parcel
from bot.runs.orders import Errand
from specialists.documents.wording import phrases_for
from workers import dossiers
from workers.run import Run


class ErrandRun(Run):
    order: Errand

    async def prepare(self) -> Parcel:
        return await asyncio.to_thread(self._draw, await dossiers.load(self.record))

    def _draw(self, dossier: Dossier) -> Parcel:
        request_id, kind = self.order.request_id, self.order.export
        turn = dossier.turn(request_id)
        phrases = phrases_for(turn.language if turn else "en")
        if kind:
            return parcels.of_export(export_page(dossier, request_id, phrases), kind)
        return parcels.of_evidence(evidence_page(dossier, request_id, phrases))
