"""The ways that a run asks a model: for text, for a shape, line by line, or to use a server's tool."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

from anthropic import transform_schema

from specialists.concurrency import cancel_all
from specialists.failures import Failure
from specialists.model.connection import Client, open_client
from specialists.model.failures import Garbled, Unavailable
from specialists.model.lines import Lines
from specialists.model.meter import Meter
from specialists.model.parameters import Json, request_body
from specialists.model.prompt import Prompt
from specialists.model.shapes import Shape, read_shape
from specialists.model.transcript import Transcript

__all__ = ["Client", "Model", "open_client"]

T = TypeVar("T")

MAX_PAUSES = 3


@dataclass(frozen=True)
class Model:
    """One run's use of the shared client. Every call is metered, and fails only with a `Failure`."""

    client: Client
    meter: Meter

    async def text(self, prompt: Prompt) -> str:
        """The reply. If it ran out of tokens, the lines that it finished."""

        async def join(lines: AsyncIterator[str]) -> str:
            return "\n".join([line async for line in lines]).strip()

        return await self.stream(prompt, join)

    async def shaped(self, prompt: Prompt, shape: type[Shape], *, send_schema: bool = True) -> Shape:
        """The reply as that model. Without the schema, the instructions must describe it."""
        schema = transform_schema(shape)
        body = request_body(prompt, self._name(prompt), schema=schema if send_schema else None)
        reply = await self.client.persist(
            body["model"], lambda seconds: self._call(prompt, body, Transcript(), seconds)
        )
        if reply.is_cut:
            raise Garbled("was cut short")
        return read_shape(reply.text, shape, schema)

    async def stream(self, prompt: Prompt, consume: Callable[[AsyncIterator[str]], Awaitable[T]]) -> T:
        """Hand `consume` each line as it is finished. If the reply breaks off, `consume` is cancelled and
        called afresh. It may return early, which ends the call, and may go on after the last line."""
        body = request_body(prompt, self._name(prompt))

        async def produce(lines: Lines, seconds: float) -> None:
            reply = await self._call(prompt, body, Transcript(on_text=lines.feed), seconds)
            if reply.is_cut and (prompt.must_finish or "\n" not in reply.text.lstrip()):
                raise Garbled("was cut short")
            lines.end(whole=not reply.is_cut)

        async def attempt(seconds: float) -> asyncio.Future[T]:
            lines = Lines()
            return await _feed(produce(lines, seconds), consume(aiter(lines)))

        # Awaited outside, so that a failure of the consumer's own is no reason to ask again.
        return await (await self.client.persist(body["model"], attempt))

    async def use_tool(self, prompt: Prompt, tool: Json) -> Json | None:
        """The first result block of a tool that the server runs, or None if the model does not use it.

        It returns the moment that block arrives. What the model says afterwards matters only to the meter.
        """
        body = request_body(prompt, self._name(prompt), tool=tool)
        result: asyncio.Future[Json | None] = asyncio.get_running_loop().create_future()

        def notice(block: Json) -> None:
            if block["type"] == f"{tool['name']}_tool_result" and not result.done():
                result.set_result(block)

        call = asyncio.create_task(self._converse(prompt, body, notice, result.done))
        try:
            await asyncio.wait((call, result), return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            await cancel_all([call])
            raise
        if not result.done():
            await call
            return None
        self.meter.follow(call)
        return result.result()

    async def _converse(
        self, prompt: Prompt, body: Json, notice: Callable[[Json], None], has_result: Callable[[], bool]
    ) -> None:
        """Resume a turn for as long as the server pauses it short of the tool's result."""

        async def attempt(seconds: float) -> bool:
            reply = Transcript(on_block=notice)
            try:
                await self._call(prompt, body, reply, seconds)
            except Failure:
                if not has_result():
                    raise
            if said := [block for block in reply.blocks if block.get("text") != ""]:
                body["messages"].append({"role": "assistant", "content": said})
            return has_result() or reply.stop_reason != "pause_turn"

        for _ in range(1 + MAX_PAUSES):
            if await self.client.persist(body["model"], attempt):
                return
        raise Unavailable("The model kept pausing before it had used its tool")

    async def _call(self, prompt: Prompt, body: Json, reply: Transcript, seconds: float) -> Transcript:
        await self.meter.admit()
        started = time.time()
        try:
            await self.client.exchange(body, reply, seconds)
        finally:
            if reply.model:
                self.meter.record(prompt.purpose, reply.model, started, reply.usage)
        return reply

    def _name(self, prompt: Prompt) -> str:
        settings = self.client.settings
        return settings.fast_model if prompt.fast else settings.model


async def _feed(producing: Awaitable[None], consuming: Awaitable[T]) -> asyncio.Future[T]:
    """Run both until the producer is done or no longer needed, and give the consumer to be awaited."""
    producer, consumer = asyncio.ensure_future(producing), asyncio.ensure_future(consuming)
    try:
        await asyncio.wait((producer, consumer), return_when=asyncio.FIRST_COMPLETED)
        await (producer if producer.done() else cancel_all([producer]))
    except BaseException:
        await cancel_all([producer, consumer])
        raise
    return consumer
