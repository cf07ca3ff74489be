"""Events and interactions on their way to the app, by Socket Mode or signed HTTP, with Slack's retries."""

import asyncio
import hmac
import itertools
import json
import time
import uuid
from dataclasses import dataclass, field
from urllib.parse import urlencode

import aiohttp
from aiohttp import web

ACK_SECONDS = 3


@dataclass
class Attempt:
    retry: int
    acked: bool
    seconds: float
    answer: dict | None = None  # what came with the acknowledgement


@dataclass
class Envelope:
    payload: dict
    attempts: list = field(default_factory=list)
    done: bool = False  # acknowledged, or given up

    @property
    def event(self):
        return self.payload.get("event", {})

    @property
    def acked(self):
        return any(attempt.acked for attempt in self.attempts)


def signed(secret, body, at=None):
    """The headers that prove a request is Slack's."""
    stamp = str(int(at or time.time()))
    digest = hmac.new(secret.encode(), f"v0:{stamp}:{body}".encode(), "sha256").hexdigest()
    return {"X-Slack-Request-Timestamp": stamp, "X-Slack-Signature": f"v0={digest}"}


class Delivery:
    def __init__(self, faults, secret, request_url, retry_delays):
        self.faults, self.secret = faults, secret
        self.request_url, self.retry_delays = request_url, retry_delays
        self.envelopes = []
        self.sockets = []
        self._tickets = set()
        self._turns = itertools.count()
        self._acks = {}
        self._tasks = set()

    async def start(self):
        self._loop = asyncio.get_running_loop()
        self._connected = asyncio.Event()
        # Slack's own queue is not the app's time, so an attempt is timed once it has a slot.
        self._slots = asyncio.Semaphore(50)
        self._http = aiohttp.ClientSession(connector=aiohttp.TCPConnector(force_close=True))

    async def stop(self):
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self._drop()
        await self._http.close()

    def send(self, payload):
        """Callable from any thread. The payload is copied, so later changes to a message don't reach it."""
        envelope = Envelope(json.loads(json.dumps(payload)))
        self.envelopes.append(envelope)
        self._loop.call_soon_threadsafe(self._begin, envelope, 0)
        return envelope

    def resend(self, envelope):
        """Deliver it again as a retry, although it may have been acknowledged."""
        envelope.done = False
        self._loop.call_soon_threadsafe(self._begin, envelope, 1)

    def drop_sockets(self):
        self._loop.call_soon_threadsafe(self._drop)

    def invitation(self, url):
        self._tickets.add(ticket := uuid.uuid4().hex)
        return f"{url.replace('http', 'ws', 1)}/link/?ticket={ticket}"

    async def link(self, request):
        if request.query.get("ticket") not in self._tickets:
            raise web.HTTPForbidden
        self._tickets.remove(request.query["ticket"])
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"type": "hello", "num_connections": len(self.sockets) + 1})
        self.sockets.append(connection := (socket, request.transport))
        self._connected.set()
        try:
            async for frame in socket:
                ack = frame.json() if frame.type is aiohttp.WSMsgType.TEXT else {}
                if (waiting := self._acks.get(ack.get("envelope_id"))) and not waiting.done():
                    waiting.set_result(ack.get("payload") or {})
        finally:
            self.sockets.remove(connection)
        return socket

    def _drop(self):
        for _, transport in self.sockets:
            transport.abort()

    def _begin(self, envelope, first):
        self._tasks.add(task := self._loop.create_task(self._deliver(envelope, first)))
        task.add_done_callback(self._tasks.discard)

    async def _deliver(self, envelope, first):
        delays = (0, *self.retry_delays) if envelope.event else (0,)  # an interaction is never retried
        for retry, delay in list(enumerate(delays))[first:]:
            await asyncio.sleep(delay)
            async with self._slots:
                attempt = await self._attempt(envelope, retry)
            envelope.attempts.append(attempt)
            if attempt.acked and not (envelope.event and self.faults.strikes("duplicate")):
                break
        envelope.done = True

    async def _attempt(self, envelope, retry):
        started = time.monotonic()
        try:
            async with asyncio.timeout(ACK_SECONDS):
                answer = await (self._post if self.request_url else self._push)(envelope, retry)
        except (TimeoutError, aiohttp.ClientError, ConnectionError):
            answer = None
        return Attempt(retry, answer is not None, time.monotonic() - started, answer)

    async def _post(self, envelope, retry):
        body, kind = json.dumps(envelope.payload), "application/json"
        if not envelope.event:
            body, kind = urlencode({"payload": body}), "application/x-www-form-urlencoded"
        headers = signed(self.secret, body) | {"Content-Type": kind}
        if retry:
            headers |= {"X-Slack-Retry-Num": str(retry), "X-Slack-Retry-Reason": "http_timeout"}
        async with self._http.post(self.request_url, data=body, headers=headers) as response:
            if response.status != 200:
                return None
            return await response.json() if response.content_type == "application/json" else {}

    async def _push(self, envelope, retry):
        while not self.sockets:
            self._connected.clear()
            await self._connected.wait()
        socket, transport = self.sockets[next(self._turns) % len(self.sockets)]
        id = str(uuid.uuid4())
        frame = {"envelope_id": id, "payload": envelope.payload, "type": "interactive"}
        if envelope.event:
            frame |= {
                "type": "events_api",
                "retry_attempt": retry,
                "retry_reason": "timeout" if retry else "",
            }
        self._acks[id] = self._loop.create_future()
        try:
            await socket.send_json(frame | {"accepts_response_payload": not envelope.event})
            if self.faults.strikes("socket"):
                transport.abort()
            return await self._acks[id]
        finally:
            del self._acks[id]
