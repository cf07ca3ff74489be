"""Socket Mode on the SDK's aiohttp client. Its threaded one spins on a dropped socket for five pings."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from time import time

from slack_bolt import App
from slack_bolt.adapter.socket_mode.async_internals import send_async_response
from slack_bolt.adapter.socket_mode.internals import run_bolt_app
from slack_sdk.errors import SlackApiError
from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.socket_mode.async_client import AsyncBaseSocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest
from slack_sdk.web.async_client import AsyncWebClient

from specialists.failures import Failure

PING_SECONDS = 4  # also how soon a dropped socket is opened again


@asynccontextmanager
async def open_socket(
    app: App, web: AsyncWebClient, token: str, threads: int
) -> AsyncIterator[SocketModeClient]:
    pool = ThreadPoolExecutor(threads)

    async def dispatch(client: AsyncBaseSocketModeClient, request: SocketModeRequest) -> None:
        began = time()
        response = await asyncio.get_running_loop().run_in_executor(pool, run_bolt_app, app, request)
        await send_async_response(client, request, response, began)

    socket = SocketModeClient(token, web_client=web, ping_interval=PING_SECONDS)
    socket.socket_mode_request_listeners.append(dispatch)
    renewing = asyncio.create_task(_drop_spent_addresses(socket))
    try:
        try:
            socket.wss_uri = await socket.issue_new_wss_url()
        except SlackApiError as error:
            raise Failure(f"Slack does not accept SLACK_APP_TOKEN ({error.response['error']}).") from error
        await socket.connect()  # type: ignore[no-untyped-call]
        yield socket
    finally:
        renewing.cancel()
        await socket.close()  # type: ignore[no-untyped-call]
        await asyncio.to_thread(pool.shutdown, cancel_futures=True)


async def _drop_spent_addresses(socket: SocketModeClient) -> None:
    """An address works once, and after a failed connection the SDK would try the same one for ever."""
    while True:
        await asyncio.sleep(PING_SECONDS)
        socket.wss_uri = None
