"""The fixed wording of replies, in the asker's language."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

CATALOGUES = Path(__file__).parent / "phrases"


@dataclass(frozen=True)
class Phrases:
    wording: Mapping[str, str] = field(default_factory=dict)

    def __call__(self, key: str, /, **values: object) -> str:
        return self.wording.get(key, catalogue("en")[key]).format(**values)

    def count(self, key: str, count: int) -> str:
        singular = self.wording.get(f"{key}_one")
        return singular if count == 1 and singular else self(key, count=count)


@cache
def catalogue(language: str) -> Mapping[str, str]:
    """The shipped wording of a language, which is empty if there is none."""
    shipped = {path.stem: path for path in CATALOGUES.glob("*.toml")}
    return tomllib.loads(shipped[language].read_text(encoding="utf-8")) if language in shipped else {}


def phrases_for(language: str) -> Phrases:
    return Phrases(catalogue(language) or catalogue("en"))
