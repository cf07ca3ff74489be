"""The services that a step may use. What it works on comes as its arguments."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from specialists.documents.wording import Phrases
from specialists.evidence import excerpts
from specialists.evidence.library import Library
from specialists.host import Progress
from specialists.model.llm import LLM
from specialists.research.own_material import OwnMaterial
from specialists.research.planner import Planner
from specialists.research.source import Source
from specialists.settings import ResearchSettings


@dataclass(frozen=True)
class Context:
    llm: LLM
    library: Library
    planner: Planner
    web: Source
    own: OwnMaterial
    settings: ResearchSettings
    phrases: Phrases
    report: Callable[[Progress], None]

    async def in_parts(self, docs: Sequence[int]) -> list[str]:
        """The whole of the documents, as a model is shown them, in parts that each fit one call."""
        parts = await asyncio.to_thread(excerpts.in_parts, self.library, docs, self.settings.context_chars)
        return [excerpts.show(self.library, part) for part in parts]
