"""How a run's work becomes its reply."""

from collections.abc import Iterable

from specialists.chains.run import Run
from specialists.documents.document import Document
from specialists.documents.layout import lay_out, lay_out_lead
from specialists.documents.page import saying
from specialists.host import Reply
from specialists.roster import Specialist


def message(run: Run, *paragraphs: str) -> Reply:
    return Reply(kind="message", page=saying(*paragraphs), language=run.commission.language)


async def delivery(run: Run, document: Document) -> Reply:
    await run.desk.model.meter.settle()
    phrases, shelf = run.phrases, run.work.shelf
    footer = phrases(
        "footer",
        chain=arrows(run, run.turn.chain or [Specialist.WRITER]),
        sources=phrases.count("sources", len(shelf.docs) if shelf else 0),
        sentences=phrases.count("sentences", document.checked),
        cut=len(document.cut),
        seconds=f"{run.seconds:.0f}",
        cost=f"{run.turn.cost_usd:.2f}",
    )
    return Reply(
        kind="document",
        page=lay_out(document, phrases, footer),
        lead=lay_out_lead(document, phrases, footer),
        language=document.language,
    )


def arrows(run: Run, chain: Iterable[Specialist]) -> str:
    return " → ".join(run.phrases(each) for each in chain if each is not Specialist.FORMATTER)
