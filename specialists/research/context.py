"""The services that a step may use. What it works on comes as its arguments."""

from collections.abc import Callable
from dataclasses import dataclass

from specialists.documents.wording import Phrases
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
