"""One thread's conversation with the real engine, without Slack."""

import asyncio
import itertools
import json
import re

from specialists.local import LocalHost, attached
from specialists.replies.as_json import as_json
from specialists.request import Request
from specialists.state import ThreadState
from tests.standins.claude.mind.reading import Task
from tests.standins.claude.mind.words import CITATION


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

    @property
    def previews(self):
        shown = (event.preview for event in self.events if getattr(event, "preview", ()))
        return ["".join(span.text for span in preview) for preview in shown]


def says(text):
    """A behaviour for the Claude stand-in: always this reply."""
    return lambda material, honest: text


def adds(text):
    return lambda material, honest: f"{honest}\n{text}"


def sets(**fields):
    """Its honest JSON, with these fields changed."""
    return lambda material, honest: json.dumps(json.loads(honest) | fields)


def passages_in(material, tag="passages"):
    """The numbered passages that the checker is given or, with "draft", the mender."""
    return Task("", material).passages(tag)


def passes_all(material, honest):
    """A checker that never objects, which leaves everything to the code layer."""
    passages = passages_in(material).items()
    return "\n".join(f"{n}: {'supported' if CITATION.search(text) else 'reasoning'}" for n, text in passages)


def judges(words, verdict):
    """A checker with this verdict on each passage that holds the words, and no objection to the rest."""

    def reply(material, honest):
        passed = zip(passages_in(material).items(), passes_all(material, honest).split("\n"), strict=True)
        return "\n".join(f"{n}: {verdict}" if words in text else line for (n, text), line in passed)

    return reply


def mends(old, new):
    """A mender that replaces these words wherever they stand, and changes nothing else."""

    def reply(material, honest):
        draft = passages_in(material, "draft").items()
        return "\n".join(f"=== {n}\n{text.replace(old, new)}" for n, text in draft if old in text)

    return reply


def citing(text):
    """Always this reply, with each [@some words] as a citation of the first line that holds them."""

    def reply(material, honest):
        lines = Task("", material).lines

        def citation(found):
            return f"[{next(line.place for line in lines if found[1] in f'{line.text} {line.row}')}]"

        return re.sub(r"\[@(.+?)\]", citation, text)

    return reply


def id_of(words, material):
    """The id of the finding whose claim holds these words."""
    return re.search(rf"^\[(S\d+)\] [^\n]*{re.escape(words)}", material, re.MULTILINE)[1]


def addresses(text):
    return {link.partition("#")[0] for link in re.findall(r"https?://[^\s)>]+", text)}
