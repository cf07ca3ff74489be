"""What is asked, and under which conditions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tests.sandbox import environment
from tests.standins.claude import Claude
from tests.standins.web import Web

SHARED = Path(__file__).parents[2] / "shared"
CORPUS = SHARED / "data" / "corpus.jsonl"


@dataclass(frozen=True)
class Conditions:
    profile: str = "claude"
    jitter: float = 0  # the sigma of a log-normal factor on every latency
    hanging: float = 0  # the share of sites that never answer
    rewrites: float = 0  # the share of sentences that the check sends back
    seed: int = 0

    def standins(self) -> tuple[Claude, Web]:
        """New ones, which have cached no prompt."""
        alike = {"corpus": CORPUS, "profile": self.profile, "jitter": self.jitter, "seed": self.seed}
        return Claude(**alike, reject_share=self.rewrites), Web(**alike, hanging=self.hanging)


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
