"""One thread's conversation with the real engine, without Slack."""

import asyncio
import itertools
import json
import re

from specialists.state import ThreadState
from specialists.replies.as_json import as_json
from specialists.local import LocalHost, attached
from specialists.request import Request


class Talk:
    def __init__(self, engine):
        self.engine, self.state, self.events = engine, ThreadState(), []
        self.host = LocalHost(self.events.append)
        self._ids = map(str, itertools.count(1))

    def request(self, text, files=(), **more):
        return Request(id=next(self._ids), text=text, attachments=tuple(map(attached, files)), **more)

    async def ask(self, text, **more):
        """What `ask --json` would print."""
        return await self.answer(self.request(text, **more))

    async def answer(self, request):
        # Through JSON, as a host stores it.
        self.state = ThreadState.model_validate_json(self.state.model_dump_json())
        self.reply = await self.engine.answer(request, self.state, self.host)
        return json.loads(json.dumps(as_json(self.state.turn(request.id))))

    async def interject(self, text, **more):
        """Say something during a run, and wait until the run has dealt with it."""
        request = self.request(text, **more)
        self.host.inbox.put_nowait(request)
        async with asyncio.timeout(20):
            while not self.state.absorbed(request.id):  # noqa: ASYNC110
                await asyncio.sleep(0.01)

    @property
    def document(self):
        return self.state.turns[-1].outputs.document


def says(text):
    """A behaviour for the Claude stand-in: always this reply."""
    return lambda material, honest: text


def adds(text):
    return lambda material, honest: f"{honest}\n{text}"


def sets(**fields):
    """Its honest JSON, with these fields changed."""
    return lambda material, honest: json.dumps(json.loads(honest) | fields)


def passes_all(material, honest):
    """A checker that never objects, which leaves everything to the code layer."""
    numbers = re.findall(r"^(\d+): ", material.partition("<sentences>")[2], re.MULTILINE)
    return "\n".join(f"{number}: supported" for number in numbers)


def id_of(words, material):
    """The id of the finding whose claim holds these words."""
    return re.search(rf"^\[(S\d+)\] [^\n]*{re.escape(words)}", material, re.MULTILINE)[1]


def addresses(text):
    return {link.partition("#")[0] for link in re.findall(r"https?://[^\s)>]+", text)}
