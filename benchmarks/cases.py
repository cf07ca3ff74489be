"""What is asked, and under which conditions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tests.sandbox import environment
from tests.standins.claude import Claude
from tests.standins.corpus import load
from tests.standins.web import Web

SHARED = Path(__file__).parents[2] / "shared"
CORPUS = SHARED / "data" / "corpus.jsonl"
DOCS = SHARED / "data" / "docs.jsonl"


@dataclass(frozen=True)
class Conditions:
    profile: str = "claude"
    jitter: float = 0  # the sigma of a log-normal factor on every latency
    hanging: float = 0  # the share of sites that never answer
    mended: float = 0.1  # the share of passages that the check sends back
    large_web: bool = False  # with whole documentation sites, which fill the prompts
    seed: int = 0

    def standins(self) -> tuple[Claude, Web]:
        """New ones, which have cached no prompt."""
        pages = [*load(CORPUS), *(load(DOCS) if self.large_web else ())]
        alike = {"corpus": pages, "profile": self.profile, "jitter": self.jitter, "seed": self.seed}
        return Claude(**alike, reject_share=self.mended), Web(**alike, hanging=self.hanging)


@dataclass(frozen=True)
class Case:
    question: str
    follow_up: str = ""
    file: Callable[[Path], Path] | None = None  # writes the attachment into a folder
    replies: int = 0  # what people said in the thread before the question
    conditions: Conditions = Conditions()


def settings(standins: Sequence[Claude | Web], home: str) -> dict[str, str]:
    """An environment in which every setting but the stand-ins' has its default."""
    own = {name for standin in standins for name in standin.env()}
    inherited = environment(standins).items()
    kept = {name: value for name, value in inherited if name in own or not name.startswith("SPECIALISTS_")}
    return kept | {"SPECIALISTS_HOME": home}
