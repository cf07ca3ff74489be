"""Finds the installed fonts that between them have every character of a text."""

import os
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import uharfbuzz

from specialists.failures import Failure

# Regular, bold, italic and bold italic files, best family first.
_FAMILIES = (
    ("NotoSans-Regular", "NotoSans-Bold", "NotoSans-Italic", "NotoSans-BoldItalic"),
    ("DejaVuSans", "DejaVuSans-Bold", "DejaVuSans-Oblique", "DejaVuSans-BoldOblique"),
    ("LiberationSans-Regular", "LiberationSans-Bold", "LiberationSans-Italic", "LiberationSans-BoldItalic"),
    ("Arial", "Arial Bold", "Arial Italic", "Arial Bold Italic"),
)
_MONOSPACED = (
    ("DejaVuSansMono", "DejaVuSansMono-Bold"),
    ("NotoSansMono-Regular", "NotoSansMono-Bold"),
    ("LiberationMono-Regular", "LiberationMono-Bold"),
    ("Courier New", "Courier New Bold"),
)
_STYLES = ("", "B", "I", "BI")
_EAST_ASIAN = {"CJK", "HIRAGANA", "KATAKANA", "HANGUL", "IDEOGRAPHIC", "FULLWIDTH", "HALFWIDTH"}


class Font(NamedTuple):
    path: Path
    number: int = 0  # within a collection


class Fonts(NamedTuple):
    main: dict[str, Font]  # by style
    code: dict[str, Font]  # regular and bold; the main font's, where no monospaced one is installed
    fallbacks: list[dict[str, Font]]
    lacking: set[str]  # symbols that no font has


def fonts_for(text: str) -> Fonts:
    """Raises Failure if a letter or digit has no font."""
    files = {path.stem: path for path in _installed()}
    main = _main(files)
    fallbacks, lacking = [], set()
    wanted = set(map(ord, text)) - _characters(main[""].path)
    while wanted:
        character = chr(min(wanted, key=lambda code: (not chr(code).isalpha(), code)))
        if path := _best(character, files.values()):
            fallbacks.append(_weights(path, files, text))
            wanted -= _characters(path)
        elif character.isalnum():
            raise _no_font(character)
        else:
            lacking.add(character)
            wanted.remove(ord(character))
    return Fonts(main, _monospaced(files) or {style: main[style] for style in ("", "B")}, fallbacks, lacking)


def _installed() -> Iterator[Path]:
    shared = os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share:/Library:/System/Library"
    own = os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share"
    for folder in (*shared.split(":"), own):
        yield from sorted(Path(folder).glob("[Ff]onts/**/*.[ot]t[fc]"))


def _main(files: dict[str, Path]) -> dict[str, Font]:
    for family in _FAMILIES:
        if regular := files.get(family[0]):
            return {
                style: Font(files.get(name, regular)) for style, name in zip(_STYLES, family, strict=True)
            }
    if any_latin := _best("a", files.values()):
        return dict.fromkeys(_STYLES, Font(any_latin))
    raise _no_font("a")


def _monospaced(files: dict[str, Path]) -> dict[str, Font] | None:
    for regular, bold in _MONOSPACED:
        if path := files.get(regular):
            return {"": Font(path), "B": Font(files.get(bold, path))}
    return None


def _best(character: str, paths: Iterable[Path]) -> Path | None:
    """A plain font that is made for the script shapes it better than one that merely has it."""
    script = _script(character).lower()

    def rank(path: Path) -> tuple[bool, bool, bool, int]:
        name = path.stem.lower()
        is_styled = any(style in name for style in ("bold", "italic", "oblique", "light", "mono"))
        return is_styled, script not in name, "sans" not in name, len(name)

    # macOS has a font of placeholder boxes, which claims every character.
    usable = (path for path in sorted(paths, key=rank) if path.stem != "LastResort")
    return next((path for path in usable if ord(character) in _characters(path)), None)


def _weights(regular: Path, files: dict[str, Path], text: str) -> dict[str, Font]:
    number = _region(text) if regular.name.startswith("Noto") and "CJK-" in regular.name else 0
    bold = files.get(regular.stem.removesuffix("-Regular") + "-Bold")
    return {"": Font(regular, number)} | ({"B": Font(bold, number)} if bold else {})


def _region(text: str) -> int:
    """Noto's collections hold the Japanese, Korean and Chinese forms of shared characters, in this order."""
    names = {unicodedata.name(character, "").partition(" ")[0] for character in set(text)}
    return 0 if "HIRAGANA" in names else 1 if "HANGUL" in names else 2


@lru_cache(maxsize=16)
def _characters(path: Path) -> frozenset[int]:
    return frozenset(uharfbuzz.Face(uharfbuzz.Blob.from_file_path(path)).unicodes)


def _script(character: str) -> str:
    script = unicodedata.name(character, "UNKNOWN").replace("-", " ").split()[0]
    return "CJK" if script in _EAST_ASIAN else script.title()


def _no_font(character: str) -> Failure:
    script = _script(character)
    package = "fonts-noto-cjk" if script == "CJK" else "fonts-noto-core"
    return Failure(
        f'This machine has no font for {script} text, such as "{character}", so I cannot make the PDF. '
        f"Ask for Word instead, or have the package {package} installed."
    )
