"""The web: a corpus served at its own addresses, reached through the product's proxy setting."""

import asyncio
import random
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from aiohttp import web
from yarl import URL

from tests.standins.corpus import load
from tests.standins.web.faults import FAULTS, hang
from tests.standins.web.layout import as_html
from tests.standins.web.proxy import Proxy

SECONDS_A_PAGE = {"instant": 0.0, "claude": 0.4}


class Visit(NamedTuple):
    url: str
    at: float  # epoch seconds, on arrival
    headers: Mapping[str, str]


class Web:
    """`corpus` is a list of pages or the path of one, and by default our own samples.

    `jitter` spreads latencies log-normally around the profile's (0.5 is a typical spread), and `hanging` is
    the share of hosts that never answer. Both depend only on `seed` and the address.
    """

    def __init__(self, *, corpus=None, profile="instant", jitter=0.0, hanging=0.0, seed=0):
        self.pages = load(corpus) if corpus is None or isinstance(corpus, str | Path) else list(corpus)
        self.latency = SECONDS_A_PAGE[profile]
        self.jitter, self.hanging, self.seed = jitter, hanging, seed
        self.log = []
        self._handlers = {}
        for page in self.pages:
            self.add(page.url, as_html(page, URL(page.url).host))

    async def start(self):
        self._server = web.Server(self._answer, handler_cancellation=True, access_log=None)
        self.proxy = Proxy(self._server)
        self._folder = tempfile.TemporaryDirectory(prefix="web-stand-in-")
        self._ca_file = Path(self._folder.name, "ca.pem")
        self.proxy.authority.cert_pem.write_to_path(self._ca_file)
        self._serving = asyncio.create_task(self.proxy.serve())

    async def stop(self):
        self._serving.cancel()
        with suppress(asyncio.CancelledError):
            await self._serving
        for connection in self._server.connections:
            if connection.transport:
                connection.transport.abort()
        await self._server.shutdown(0.1)
        self._folder.cleanup()

    def env(self):
        return {"SPECIALISTS_WEB_PROXY": self.proxy.url, "SPECIALISTS_WEB_CA_FILE": str(self._ca_file)}

    def add(
        self, url, body="", *, content_type="text/html; charset=utf-8", status=200, headers=None, delay=0
    ):
        """Serve these bytes, or this text in UTF-8, exactly as given."""
        content = body.encode() if isinstance(body, str) else body
        fields = {"Content-Type": content_type, **(headers or {})}

        async def answer(request):
            await asyncio.sleep(delay)
            return web.Response(body=content, status=status, headers=fields)

        self.handle(url, answer)

    def redirect(self, url, to):
        self.add(url, status=302, headers={"Location": to})

    def robots(self, url, rules, **options):
        """Set the robots.txt of the site that `url` is on."""
        self.add(URL(url).with_path("/robots.txt"), rules, content_type="text/plain", **options)

    def misbehave(self, url, fault):
        """`fault` is one of hang, endless, trickle, huge, bomb, cut_off and loop."""
        self.handle(url, FAULTS[fault])

    def hang(self, url):
        self.handle(url, hang)

    def handle(self, url, handler):
        """Answer with any aiohttp handler."""
        self._handlers[_key(url)] = handler

    @property
    def requested(self):
        """The addresses asked for, in order, apart from robots.txt."""
        return [visit.url for visit in self.log if not visit.url.endswith("/robots.txt")]

    async def _answer(self, request):
        url = _key(request.url)
        self.log.append(Visit(url, time.time(), request.headers))
        if self._dice(request.url.host).random() < self.hanging:
            await hang(request)
        await asyncio.sleep(self.latency * self._dice(url).lognormvariate(0, self.jitter))
        if url not in self._handlers:
            raise web.HTTPNotFound
        return await self._handlers[url](request)

    def _dice(self, name):
        return random.Random(f"{self.seed} {name}")


def _key(url):
    address = URL(str(url))
    return str(address.origin()) + address.raw_path_qs
