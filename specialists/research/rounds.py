"""Reading in rounds: a specialist throws out, opens and searches again, until it writes its notes.

A call that sees private material never searches. So the rounds on the web come first, and see nothing else.
"""

import asyncio
from collections.abc import Sequence
from itertools import chain

from specialists.concurrency import gather_or_cancel
from specialists.evidence import excerpts
from specialists.evidence.citations import Excerpt, excerpts_cited
from specialists.evidence.trust import Publishers
from specialists.research.context import Context
from specialists.research.gathering import NoSources, Sources
from specialists.research.notes import Notes, Round
from specialists.research.searching import Searching
from specialists.task import Kind, Task

_EXTRA_ROUNDS, _EXTRA_ROUNDS_IN_DEPTH = 1, 3
_PARTS_AT_ONCE = 25


async def take_notes(context: Context, task: Task, sources: Sources, instructions: str, count: int) -> Notes:
    return await _Rounds(context, task, sources, instructions, count).run()


async def choose(
    context: Context,
    docs: Sequence[int],
    queries: Sequence[str],
    cited: Sequence[Excerpt],
    opened: Sequence[int] = (),
) -> tuple[Excerpt, ...]:
    """What one call is given: the best of the pages and, if it fits, the asker's own material whole."""
    library, chars = context.library, context.settings.context_chars
    groups = ([doc for doc in docs if library[doc].is_own is is_own] for is_own in (True, False))
    chosen = [
        await asyncio.to_thread(excerpts.select, library, group, queries, chars, cited, opened)
        for group in groups
    ]
    return tuple(chain(*chosen))


class _Rounds:
    def __init__(self, context: Context, task: Task, sources: Sources, instructions: str, count: int) -> None:
        self._context, self._task, self._sources = context, task, sources
        self._instructions, self._count = instructions, count
        self._found, library = sources.found, context.library
        self._own = [doc for doc in sources.found.docs if library[doc].is_own]
        self._pages = [doc for doc in sources.found.docs if doc not in self._own]
        # Earlier notes and criteria may have come from material that has since been dropped.
        self._is_private = any(library[doc].is_own for doc in (*self._own, *task.background.docs))
        self._owners = dict(task.background.publishers.owners)
        self._opened: list[int] = []
        self._cited: list[Excerpt] = excerpts_cited(task.background.notes)
        self._notes = ""

    async def run(self) -> Notes:
        task, library = self._task, self._context.library
        extra = (_EXTRA_ROUNDS_IN_DEPTH if task.deep else _EXTRA_ROUNDS) if task.needs_web else 0
        self._notes = "" if self._is_private else task.background.notes
        has_notes = await self._search_while_wanted(extra if self._pages else 0)
        if self._is_private:
            in_parts = await self._read_own_in_parts()
            self._cited[:0] = excerpts_cited(in_parts)
            self._notes = "\n".join(filter(None, [task.background.notes, self._notes, in_parts]))
        docs = [*self._own, *self._pages]
        # The results of queries are short, and need nobody to choose from them.
        if (self._is_private or not has_notes) and any(library[doc].origin != "query" for doc in docs):
            await self._round(docs, may_search=False)
        return await self._result()

    async def _search_while_wanted(self, rounds: int) -> bool:
        """Whether a round ended in notes, and not in more searches."""
        for _ in range(rounds):
            if not (queries := await self._round(self._pages, may_search=True)):
                return True
            searching = Searching(self._context, self._task.sources, self._found)
            await gather_or_cancel(map(searching.search, queries))
            self._pages += [doc for doc in searching.found.docs if doc not in self._found.docs]
            self._found = searching.found
        return False

    async def _round(self, docs: Sequence[int], *, may_search: bool) -> list[str]:
        """Have the documents read, act on the reply, and return the searches that it asks for."""
        spec, llm, is_public = self._task.spec, self._context.llm, may_search and self._is_private
        shown = await self._choose(docs, public_only=is_public)
        prompt = llm.prompt(
            self._instructions,
            4000,
            documents=excerpts.show(self._context.library, shown, with_contents=True),
            today=str(spec.today),
            plan=self._sources.plan.shown(),
            searched="\n".join(self._found.searched),
            earlier_notes=self._notes,
            criteria=""
            if is_public
            else "\n".join(c.name for c in spec.criteria_with(self._sources.criteria)),
            question="\n".join(filter(None, [spec.question, self._task.meaning, *spec.wishes])),
            notes=str(self._count),
            may_search="yes" if may_search else "no",
            language=spec.language,
        )
        said = Round.read(await llm.model.text(prompt), docs)
        notes = "\n".join(said.notes).strip()
        self._notes = notes or self._notes
        self._cited[:0] = [*excerpts_cited(notes), *said.sections]
        self._opened[:0] = said.opened
        self._owners |= said.owners
        if said.keep is not None:
            used = [
                *said.keep,
                *said.opened,
                *(each.doc for each in (*excerpts_cited(notes), *said.sections)),
            ]
            self._pages = [doc for doc in self._pages if doc in used or self._is_given(doc)]
        return said.searches if may_search else []

    def _is_given(self, doc: int) -> bool:
        """Whether the asker gave its link, as a watch does for the pages that it follows."""
        return self._context.library[doc].url in self._task.inputs.links and self._task.kind is not Kind.WATCH

    async def _choose(self, docs: Sequence[int], *, public_only: bool = False) -> tuple[Excerpt, ...]:
        spec = self._task.spec
        criteria = () if public_only else spec.criteria_with(self._sources.criteria)
        latest_first = [*self._found.searched[::-1], *self._task.background.searched]
        queries = [spec.question.rpartition("\n")[2], *latest_first, *(each.name for each in criteria)]
        given = [doc for doc in docs if self._is_given(doc)]
        return await choose(self._context, docs, queries, self._cited, [*given, *self._opened])

    async def _read_own_in_parts(self) -> str:
        """Notes on every part of the asker's material, if it is too long for one call."""
        context, turns = self._context, asyncio.Semaphore(_PARTS_AT_ONCE)
        parts = await asyncio.to_thread(
            excerpts.in_parts, context.library, self._own, context.settings.context_chars
        )

        async def read(part: Sequence[Excerpt]) -> str:
            async with turns:
                documents, question = excerpts.show(context.library, part), self._task.spec.question
                prompt = context.llm.prompt("reader", 1500, fast=True, documents=documents, question=question)
                return await context.llm.model.text(prompt)

        notes = await gather_or_cancel(map(read, parts if len(parts) > 1 else ()))
        return "\n".join(each for each in notes if each != "NONE")

    async def _result(self) -> Notes:
        docs, library = [*self._own, *self._pages], self._context.library
        if self._task.kind is not Kind.WATCH and all(library[doc].origin == "question" for doc in docs):
            raise NoSources(self._context.phrases, self._found)
        subjects = self._sources.plan.subjects or self._task.background.publishers.subjects
        return Notes(
            text=self._notes,
            found=self._found,
            excerpts=await self._choose(docs),
            publishers=Publishers(subjects=subjects, owners=self._owners),
        )
