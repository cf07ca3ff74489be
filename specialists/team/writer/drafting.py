"""Reads the Writer's text as it streams, and sends each paragraph to the check while the next is written."""

import asyncio
import re
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from specialists.documents.document import Point, Sentence
from specialists.documents.words import count_words
from specialists.evidence.citations import FINDING_MARK, marked_sentences, unadorned
from specialists.tasks import wind_up
from specialists.team.writer.editor import Editor

# A bold line of more than four words is a claim, and is checked as one.
_HEADING = re.compile(r"(#{1,6})\s+(.*)|\*\*((?:[^*\[\s]+ ){0,3}[^*\[\s]+)(?<!\.)\*\*:?$")
_OWN_SOURCES = re.compile(r"(?:sources?|references|citations|quellen|fuentes|fontes|fonti)\W*", re.IGNORECASE)
_ITEM = re.compile(r"(?:[-*+•]|\d{1,2}[.)])\s+")
_OWN_LABEL = re.compile(r"^\W*(?:the )?(?:bottom line|tl;?dr|our read)\W*:\W*?(?=\w|$)", re.IGNORECASE)
_QUESTION_ENDS = ("?", "？", "؟", "か。")
_RUNAWAY = 3  # times the word limit


@dataclass
class Drafted:
    """One part's text. Its points are checked; its title, headings and questions are not yet."""

    title: str = ""
    sections: list[tuple[str, list[Point]]] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)


async def draft(editor: Editor, lines: AsyncIterator[str]) -> Drafted:
    drafted = Drafted()
    sections: list[tuple[str, list[tuple[bool, asyncio.Task[list[Sentence]]]]]] = [("", [])]
    checks: list[asyncio.Task[list[Sentence]]] = []
    try:
        async for raw in _without_runaway(lines, editor.word_limit):
            line = _OWN_LABEL.sub("", raw.strip().removeprefix("> "))
            item = _ITEM.match(line)
            text = line[item.end() :] if item else line
            if heading := _HEADING.match(line):
                if heading[1] == "#" and not drafted.title:
                    drafted.title = _label(heading[2])
                else:
                    sections.append((_label(heading[2] or heading[3]), []))
            elif text.startswith(("?", "？")) or _is_question(text):
                drafted.questions.append(_label(text.lstrip("?？ ")))
            elif text and not _is_for_code_to_add(text, sections[-1][0]):
                checks.append(asyncio.create_task(editor.paragraph(text)))
                sections[-1][1].append((bool(item), checks[-1]))
        await asyncio.gather(*checks)
    finally:
        await wind_up(checks)
    drafted.sections = [
        (heading, [Point(sentences=tuple(check.result()), listed=listed) for listed, check in points])
        for heading, points in sections
    ]
    # Only the code layer sees an open question, so it must be one question and nothing besides.
    drafted.questions = list(filter(_is_question, drafted.questions))
    return drafted


async def _without_runaway(lines: AsyncIterator[str], word_limit: int) -> AsyncIterator[str]:
    """A model that loops or runs on is not checked, rewritten and paid for without end."""
    seen: set[str] = set()
    words_left = _RUNAWAY * word_limit
    async for line in lines:
        if line not in seen:
            yield line
        seen.add(line)
        if (words_left := words_left - count_words(line)) < 0:
            return


def _is_for_code_to_add(text: str, heading: str) -> bool:
    """A row of a table, or an entry in a list of sources."""
    return text.startswith("|") or bool(_OWN_SOURCES.fullmatch(heading) and FINDING_MARK.match(text))


def _is_question(text: str) -> bool:
    return text.endswith(_QUESTION_ENDS) and len(marked_sentences(text, FINDING_MARK)) == 1


def _label(text: str) -> str:
    return unadorned(FINDING_MARK.sub("", text)).replace(" ?", "?")
