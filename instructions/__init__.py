"""Every prompt, as Markdown. A team can override any file from a folder of its own."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

SHIPPED = Path(__file__).parent
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)


@dataclass(frozen=True)
class Instructions:
    overrides: Path | None = None

    def read(self, name: str) -> str:
        """The text of `name`.md, without comments. It is read on every use, so an edit needs no restart."""
        own = self.overrides / f"{name}.md" if self.overrides else None
        path = own if own and own.is_file() else SHIPPED / f"{name}.md"
        return _COMMENT.sub("", path.read_text(encoding="utf-8-sig", errors="replace")).strip()

    def fingerprint(self) -> str:
        """Changes whenever a prompt in force does."""
        names = sorted(path.relative_to(SHIPPED).with_suffix("").as_posix() for path in SHIPPED.rglob("*.md"))
        return hashlib.sha256("\0".join(map(self.read, names)).encode()).hexdigest()[:12]
