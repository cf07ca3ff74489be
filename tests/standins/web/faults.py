"""Ways for a page to misbehave. Each is an aiohttp handler, for `Web.handle`."""

import asyncio
import zlib

from aiohttp import web

_PARAGRAPH = b"<p>This page goes on and on.</p>\n"


async def _begin(request, **headers):
    response = web.StreamResponse(headers={"Content-Type": "text/html", **headers})
    await response.prepare(request)
    return response


async def hang(request):
    """Never answers."""
    await asyncio.Event().wait()


async def endless(request):
    """Sends as fast as the client reads, for ever."""
    response = await _begin(request)
    while True:
        await response.write(_PARAGRAPH * 2000)
        await asyncio.sleep(0)


async def trickle(request):
    """Sends a little now and then, for ever."""
    response = await _begin(request)
    while True:
        await response.write(_PARAGRAPH)
        await asyncio.sleep(0.05)


async def huge(request):
    """Announces a terabyte."""
    await _begin(request, **{"Content-Length": str(10**12)})
    await hang(request)


async def bomb(request):
    """Sends gzip that unpacks to a thousand times its size, for ever."""
    response = await _begin(request, **{"Content-Encoding": "gzip"})
    packer = zlib.compressobj(wbits=31)
    await response.write(packer.compress(b"<p>") + packer.flush(zlib.Z_FULL_FLUSH))
    block = packer.compress(b" " * 10**7) + packer.flush(zlib.Z_FULL_FLUSH)
    while True:
        await response.write(block)
        await asyncio.sleep(0)


async def cut_off(request):
    """Hangs up half way."""
    response = await _begin(request, **{"Content-Length": str(2 * len(_PARAGRAPH))})
    await response.write(_PARAGRAPH)
    request.transport.close()
    return response


async def loop(request):
    """Redirects to itself."""
    raise web.HTTPFound(request.rel_url)


FAULTS = {fault.__name__: fault for fault in (hang, endless, trickle, huge, bomb, cut_off, loop)}
