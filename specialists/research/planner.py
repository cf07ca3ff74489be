"""The plan: an expert's view before anything is read. It writes searches, so it sees nothing private."""

import asyncio
import datetime
import re
from collections.abc import AsyncIterator
from contextlib import suppress

from specialists.concurrency import cancel_all
from specialists.model.failures import Garbled
from specialists.model.llm import LLM
from specialists.record import Record

_LABELLED = re.compile(
    r"\W*(subjects|search|parts|form|expect|keep|open|site|cell|note|gap)\**:\**(.*)", re.I
)
_MOST_SEARCHES = 10
_QUERY_CHARS = 200


class Plan(Record):
    subjects: tuple[str, ...] = ()
    view: str = ""  # the parts of the question, the form of a good answer, and what to expect

    def shown(self) -> str:
        return f"subjects: {', '.join(self.subjects)}\n{self.view}" if self.subjects else self.view


def labelled(line: str) -> tuple[str, str]:
    """The label and the rest of a line such as "search: Acme pricing". The label may be empty."""
    found = _LABELLED.match(line)
    return (found[1].lower(), found[2].strip()) if found else ("", line.strip())


def as_query(text: str) -> str:
    return " ".join(text.split())[:_QUERY_CHARS]


class Planning:
    """A plan being written. Its searches can start before the rest of it is there."""

    def __init__(self, llm: LLM, question: str, earlier: str, today: datetime.date) -> None:
        self._queries: list[str] = []
        self._changed = asyncio.Event()
        self.plan = asyncio.create_task(self._write(llm, question, earlier, today))
        self.plan.add_done_callback(lambda _: self._changed.set())

    async def queries(self) -> AsyncIterator[str]:
        given = 0
        while given < len(self._queries) or not self.plan.done():
            if given < len(self._queries):
                yield self._queries[given]
                given += 1
            else:
                self._changed.clear()
                await self._changed.wait()

    async def _write(self, llm: LLM, question: str, earlier: str, today: datetime.date) -> Plan:
        prompt, plan = llm.prompt("plan", 1000, today=str(today), earlier=earlier, question=question), Plan()
        with suppress(Garbled):
            plan = await llm.model.stream(prompt, self._read)
        if not self._queries:
            self._queries.append(as_query(question[-_QUERY_CHARS:] if earlier else question))
        return plan

    async def _read(self, lines: AsyncIterator[str]) -> Plan:
        subjects: dict[str, str] = {}
        view = []
        async for line in lines:
            label, text = labelled(line)
            if label == "subjects":
                subjects |= {name.casefold(): name for name in re.split(r"\s*[,;、，]\s*", text) if name}
            elif label != "search":
                view.append(line)
            elif text and as_query(text) not in self._queries and len(self._queries) < _MOST_SEARCHES:
                self._queries.append(as_query(text))
                self._changed.set()
        return Plan(subjects=tuple(subjects.values()), view="\n".join(view).strip())


class Planner:
    """Makes each plan once, so that it can be started beside the router and picked up afterwards."""

    def __init__(self, llm: LLM, today: datetime.date) -> None:
        self._llm, self._today = llm, today
        self._begun: dict[tuple[str, str], Planning] = {}

    def start(self, question: str, earlier: str = "") -> Planning:
        if (question, earlier) not in self._begun:
            self._begun[question, earlier] = Planning(self._llm, question, earlier, self._today)
        return self._begun[question, earlier]

    async def cancel(self) -> None:
        begun, self._begun = self._begun, {}
        await cancel_all([planning.plan for planning in begun.values()])
