"""Where a specialist works: a model, and the instructions to give it."""

from dataclasses import dataclass

from instructions import Instructions
from specialists.model.client import Model
from specialists.model.prompt import Prompt, tagged


@dataclass(frozen=True)
class Desk:
    model: Model
    instructions: Instructions

    def prompt(self, name: str, max_tokens: int, *, fast: bool = False, **material: str) -> Prompt:
        """The instructions of that name, applied to the material."""
        return Prompt(name, self.instructions.read(name), tagged(**material), max_tokens, fast)
