"""How an order ends in its thread: as messages, as a file, or as both."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import structlog
from specialists.documents.exports import export

from bot.replies import blocks
from bot.replies.api import Refused, Unsure
from bot.replies.blocks import Message
from bot.replies.poster import File, Poster
from specialists.documents.page import Heading, Page, saying
from specialists.documents.wording import Phrases
from specialists.host import ExportKind, Reply

log = structlog.get_logger()

NO_UPLOADS = (
    "Slack did not take the file. An admin may have switched off uploads, or the app lacks files:write."
)
TITLE_LENGTH = 200


@dataclass(frozen=True)
class Parcel:
    messages: Sequence[Message] = ()
    file: File | None = None  # goes first
    in_place_of_file: Sequence[Message] = ()


def of_reply(reply: Reply, request_id: str, phrases: Phrases) -> Parcel:
    if whole := blocks.document(reply, request_id, phrases):
        return Parcel([whole])
    if reply.lead is None:
        return Parcel(blocks.pages(reply.page))
    lead = blocks.document(reply, request_id, phrases, reply.lead)
    return replace(_as_file(reply.page, "document"), messages=[lead] if lead else blocks.pages(reply.lead))


def of_evidence(page: Page) -> Parcel:
    parcel = _as_file(page, "evidence")
    return Parcel(parcel.in_place_of_file) if len(parcel.in_place_of_file) == 1 else parcel


def of_export(page: Page, kind: ExportKind) -> Parcel:
    return Parcel(file=_file(page, "document", kind), in_place_of_file=blocks.pages(saying(NO_UPLOADS)))


async def deliver(poster: Poster, order_id: str, parcel: Parcel) -> None:
    """Every ending of one order posts under the same keys, so two holders cannot end it twice."""
    if parcel.file:
        try:
            await poster.upload(f"{order_id}:file", parcel.file)
        except (Refused, Unsure) as error:
            log.warning("upload failed", code=str(error))
            for number, message in enumerate(parcel.in_place_of_file):
                await poster.post(f"{order_id}:part:{number}", message)
    for number, message in enumerate(parcel.messages):
        await poster.post(f"{order_id}:end:{number}", message)


def _as_file(page: Page, stem: str) -> Parcel:
    return Parcel(file=_file(page, stem, "md"), in_place_of_file=blocks.pages(page))


def _file(page: Page, stem: str, kind: ExportKind) -> File:
    title = next((block.text for block in page.blocks if isinstance(block, Heading)), stem.title())
    # Slack shows a title as it shows a message, where angle brackets make mentions.
    title = title.replace("<", "‹").replace(">", "›")[:TITLE_LENGTH]
    return File(stem, kind, title, export(page, kind))
