"""One call to a model: fixed instructions, and the material that they apply to."""

import re
from dataclasses import dataclass

_TAG = re.compile(r"<(?=\s*/?\s*[A-Za-z_]+\s*>)")


@dataclass(frozen=True)
class Prompt:
    purpose: str  # what the call is called in a run's account of time and money
    instructions: str
    material: str
    max_tokens: int
    fast: bool = False

    def part(self, name: str) -> str:
        """What the material holds under that tag."""
        return self.material.partition(f"<{name}>\n")[2].partition(f"\n</{name}>")[0]


def tagged(**parts: str) -> str:
    """Each part that has text, inside a tag of its name. No part can close its tag or open another."""
    return "\n\n".join(
        f"<{name}>\n{_TAG.sub('‹', text)}\n</{name}>" for name, text in parts.items() if text.strip()
    )
