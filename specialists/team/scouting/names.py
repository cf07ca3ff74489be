"""Names in documents: which ones to research, and which pages are about a namesake."""

import re
from collections.abc import Sequence

from specialists.check.addresses import addresses_in
from specialists.evidence import passages
from specialists.evidence.library import Library
from specialists.evidence.passages import Passage
from specialists.evidence.terms import mentions
from specialists.model.desk import Desk

_LONGEST_NAME, _MOST_WORDS = 40, 4
_OPENING_LINES = 4
_NUMBERS = re.compile(r"^(?:doc(?:ument)?s?|and|[\d ,.*])+$", re.IGNORECASE | re.MULTILINE)
_BULLET = re.compile(r"^\W*(?:\d+[.)]\s+)?|[*\s]+$")


async def pick_names(desk: Desk, wanted: str, documents: str) -> list[str]:
    """These go to a search, so only what looks like a name, and is really there, gets out."""
    prompt = desk.prompt("names", 400, fast=True, wanted=wanted, documents=documents)
    lines = (_BULLET.sub("", line) for line in (await desk.model.text(prompt)).splitlines())
    return [name for name in dict.fromkeys(lines) if _is_proper(name) and mentions(documents, name)]


def _is_proper(name: str) -> bool:
    """A piece of a sentence has common words in lower case, and a name next to none."""
    return is_name(name) and sum(word.islower() for word in name.split()) <= 1


def is_name(text: str, most_words: int = _MOST_WORDS) -> bool:
    short = 0 < len(text) <= _LONGEST_NAME * most_words // _MOST_WORDS and len(text.split()) <= most_words
    return short and text != "NONE" and not re.search(r"\d{5}|[$€£¥%]", text) and not addresses_in(text, text)


async def namesakes(desk: Desk, meaning: str, library: Library, docs: Sequence[int]) -> set[int]:
    openings = (Passage(doc, 1, library[doc].lines[:_OPENING_LINES]) for doc in docs)
    prompt = desk.prompt(
        "namesakes", 200, fast=True, meaning=meaning, documents=passages.show(library, openings)
    )
    listed = _NUMBERS.search(await desk.model.text(prompt))
    return {int(number) for number in re.findall(r"\d{1,6}", listed[0])} if listed else set()
