"""Has the text written, in one call or, if it is long, section by section from one outline."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass

from specialists.agents.writer.editor import Edited, Editor
from specialists.check.rules import Examined
from specialists.concurrency import cancel_all
from specialists.documents.passages import Passage, streamed_passages

_SUMMARY_WORDS = 130
_MOST_SECTIONS = 8
_SECTION = re.compile(r"\W*section\W*:(.+)", re.IGNORECASE)
_EMPTY_LINE = Edited([Examined(Passage(""), Passage(""))])


class NeedsResearch(Exception):
    """The Writer says that the thread's sources do not answer a question."""


@dataclass(frozen=True)
class Drafter:
    editor: Editor
    on_first: Callable[[Edited], None]

    async def whole(self, *, may_ask_for_research: bool = False) -> Edited:
        async def consume(lines: AsyncIterator[str]) -> Edited:
            watched = _unless_search(lines) if may_ask_for_research else lines
            return await self.editor.edit(streamed_passages(watched), self.on_first)

        return await self._stream("write", consume)

    async def in_sections(self, words: int) -> Edited:
        """The sections start once the outline is there, by when the material is cached."""

        async def consume(lines: AsyncIterator[str]) -> Edited:
            outline, rest = await _outline(lines)
            if not outline:
                return Edited()
            share = (words - _SUMMARY_WORDS) // len(outline)
            parts = [
                asyncio.create_task(self.editor.edit(streamed_passages(rest), self.on_first)),
                *(asyncio.create_task(self._section(each, outline, share)) for each in outline),
            ]
            try:
                return sum((part + _EMPTY_LINE for part in await asyncio.gather(*parts)), Edited())
            finally:
                await cancel_all(parts)

        edited = await self._stream("open", consume, share=str(_SUMMARY_WORDS))
        return edited if edited.passages else await self.whole()

    async def revised(self, draft: Edited, faults: Sequence[str]) -> Edited:
        return await self._stream("revise", self._edit, draft=draft.markdown, faults="\n".join(faults))

    async def _section(self, section: str, outline: Sequence[str], share: int) -> Edited:
        return await self._stream(
            "section", self._edit, outline="\n".join(outline), section=section, share=str(share)
        )

    async def _edit(self, lines: AsyncIterator[str]) -> Edited:
        return await self.editor.edit(streamed_passages(lines))

    async def _stream(
        self, task: str, consume: Callable[[AsyncIterator[str]], Awaitable[Edited]], **material: str
    ) -> Edited:
        llm = self.editor.llm
        prompt = self.editor.briefing.then("writer", **material, task=llm.instructions.read(f"tasks/{task}"))
        return await llm.model.stream(prompt, consume)


async def _outline(lines: AsyncIterator[str]) -> tuple[list[str], AsyncIterator[str]]:
    """The lines of the outline, and the text after them."""
    outline, first = [], ""
    async for line in lines:
        if section := _SECTION.match(line):
            outline.append(section[1].strip())
        elif line.strip():
            first = line
            break

    async def rest() -> AsyncIterator[str]:
        yield first
        async for line in lines:
            yield line

    return outline[:_MOST_SECTIONS], rest()


async def _unless_search(lines: AsyncIterator[str]) -> AsyncIterator[str]:
    async for line in lines:
        if line.strip(" .*") == "SEARCH":
            raise NeedsResearch
        yield line
