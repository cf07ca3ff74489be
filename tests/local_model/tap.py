"""Sits between the product and the real model, and writes down what each role was asked and said.

So weak a model seldom gets a chain past its first step. To reach the later ones, the tap can give the model
some roles only, and the others to the Claude stand-in.
"""

import asyncio
import json
import time

import aiohttp
from aiohttp import web

from tests.standins.claude.mind import role_of
from tests.standins.claude.server import KEY
from tests.standins.claude.usage import blocks_of

MOST_TOKENS = 200  # it often runs on until it is stopped, at a few tokens a second
STAND_IN_MODEL = "claude-haiku-5-5"


class Tap:
    def __init__(self, model_url, claude, transcript):
        self._model_url, self._claude, self._transcript = model_url, claude, transcript
        self.roles = None  # those that the real model plays; None for all
        self.url = None

    async def start(self):
        self._session = aiohttp.ClientSession(timeout=aiohttp.ClientTimeout())
        app = web.Application()
        app.add_routes([web.post("/v1/messages", self._pass_on)])
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    async def stop(self):
        await self._runner.cleanup()
        await self._session.close()

    def env(self):
        return {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": self.url}

    async def _pass_on(self, request):
        body, began, heard = await request.json(), time.monotonic(), []
        material = "\n\n".join(block.get("text", "") for block in blocks_of(body["messages"][0]["content"]))
        role = role_of(body["system"][0]["text"], material)
        if self.roles and role not in self.roles:
            return await self._relay(request, self._claude.url, body | {"model": STAND_IN_MODEL}, heard)
        try:
            shorter = body | {"max_tokens": min(body["max_tokens"], MOST_TOKENS)}
            return await self._relay(request, self._model_url, shorter, heard)
        finally:
            await asyncio.to_thread(self._note, role, body, heard, time.monotonic() - began)

    async def _relay(self, request, url, body, heard):
        headers = {name: request.headers[name] for name in ("authorization", "anthropic-version")}
        async with self._session.post(url + request.path, json=body, headers=headers) as reply:
            response = web.StreamResponse(status=reply.status)
            response.content_type = reply.content_type
            await response.prepare(request)
            async for line in reply.content:
                heard.append(line)
                await response.write(line)
            return response

    def _note(self, role, body, heard, seconds):
        events = [json.loads(line[5:]) for line in heard if line.startswith(b"data:")]
        call = {
            "role": role,
            "seconds": round(seconds),
            "material": body["messages"][0]["content"],
            "reply": "".join(event.get("delta", {}).get("text", "") for event in events),
        }
        with self._transcript.open("a", encoding="utf-8") as file:
            print(json.dumps(call, ensure_ascii=False), file=file)
