"""A thread's dossier in Redis: compressed JSON, which can be megabytes."""

import asyncio
import zlib

from bot.runs.record import ThreadRecord
from specialists.chains.dossier import Dossier


async def load(record: ThreadRecord) -> Dossier:
    packed = await record.dossier()
    if packed is None:
        return Dossier()
    return await asyncio.to_thread(lambda: Dossier.model_validate_json(zlib.decompress(packed)))


async def save(record: ThreadRecord, dossier: Dossier) -> None:
    # The snapshot is taken on the loop, where no step can be changing the dossier. Packing is the slow part.
    snapshot = dossier.model_dump_json()
    await record.save_dossier(await asyncio.to_thread(lambda: zlib.compress(snapshot.encode(), 3)))
