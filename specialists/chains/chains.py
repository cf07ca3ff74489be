"""The chains. Each reads like its row in the routing table."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from specialists.chains.gathering import gather
from specialists.chains.run import Run, Step
from specialists.chains.steps import (
    competitive_analyst,
    computing,
    data_analyzer,
    formatter,
    researcher,
    storyteller,
    writer,
)
from specialists.documents.document import Document
from specialists.documents.formats import Format
from specialists.roster import Route
from specialists.team.matrix import grid_of
from specialists.team.writer.materials import Arc, Comparison, RawNotes, Research


async def research(run: Run) -> Document:
    findings = await formatter(run, researcher)
    return await writer(run, RawNotes(findings) if run.assignment.is_notes else Research(findings))


async def compare(run: Run) -> Document:
    findings = await formatter(run, competitive_analyst)
    if run.assignment.intent == "rewrite" and run.commission.format in (Format.EMAIL, Format.ANSWER):
        return await writer(run, Research(findings))  # the thread has the matrix already
    return await writer(run, Comparison(findings, grid_of((await gather(run)).plan, findings)))


async def analysis(run: Run) -> Document:
    run.once("queries", lambda: computing(run))  # they need nothing from the Researcher
    findings = await formatter(run, researcher)
    return await writer(run, await data_analyzer(run, findings))


async def story(run: Run) -> Document:
    findings = await formatter(run, researcher)
    analysed = await data_analyzer(run, findings)
    return await writer(run, Arc.of(await storyteller(run, analysed), analysed))


class Chain(NamedTuple):
    play: Callable[[Run], Awaitable[Document]]
    announced: tuple[Step, ...]  # the Formatter never appears


CHAINS = {
    Route.RESEARCH: Chain(research, ("research", "document")),
    Route.COMPARE: Chain(compare, ("assessment", "document")),
    Route.ANALYSIS: Chain(analysis, ("research", "analysis", "document")),
    Route.STORY: Chain(story, ("research", "analysis", "story", "document")),
}
