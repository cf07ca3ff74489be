"""Serves recorded responses of the real API, one for each request, whatever was asked."""

import json
import re

from aiohttp import web

from tests.standins.claude import wire
from tests.standins.claude.server import Claude
from tests.standins.claude.turn import Turn


class Replay(Claude):
    """A recorded message is streamed if the request asks for a stream."""

    def __init__(self, *recordings):
        super().__init__()
        self._recordings = list(recordings)

    async def _answer(self, request, call, fault):
        path = self._recordings.pop(0)
        if path.suffix == ".sse":
            return web.Response(body=path.read_bytes(), content_type="text/event-stream")
        message = json.loads(path.read_bytes())
        if status := re.match(r"error_(\d+)", path.name):
            return web.json_response(message, status=int(status[1]))
        usage = message["usage"]
        turn = Turn(
            message["model"], 0, usage, message["content"], message["stop_reason"], usage["output_tokens"]
        )
        return await wire.send(request, wire.events(turn, wire.PROFILES["instant"]), call.start)
