"""A host with neither Slack nor Redis: files are on disk, and the dossier stays in memory."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from specialists.host import Event
from specialists.request import Attachment, Remark, Request


@dataclass
class LocalHost:
    on_event: Callable[[Event], None] = lambda event: None
    thread: Sequence[Remark] = ()
    inbox: asyncio.Queue[Request] = field(default_factory=asyncio.Queue)

    def emit(self, event: Event) -> None:
        self.on_event(event)

    async def save(self) -> None:
        """The caller holds the dossier."""

    async def spend(self, usd: float) -> None:
        """Only the cap on one run applies."""

    async def download(self, attachment: Attachment) -> Path:
        return Path(attachment.handle)

    async def remarks(self) -> Sequence[Remark]:
        return self.thread

    async def interjection(self) -> Request:
        return await self.inbox.get()


def attached(path: Path) -> Attachment:
    return Attachment(name=path.name, handle=str(path), size=path.stat().st_size)
