"""An HTTP proxy that forwards nothing: it plays every site itself, with certificates of its own making."""

import asyncio
import socket
import ssl
from contextlib import suppress

import trustme


class Proxy:
    def __init__(self, server):
        self.authority = trustme.CA()
        self._server = server
        self._contexts = {}
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=4096)
        self._listener.setblocking(False)
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self.connections = 0

    async def serve(self):
        """Accept connections until cancelled."""
        loop = asyncio.get_running_loop()
        with self._listener:
            async with asyncio.TaskGroup() as greetings:
                while True:
                    connection, _ = await loop.sock_accept(self._listener)
                    self.connections += 1
                    greetings.create_task(self._greet(connection))

    async def _greet(self, connection):
        loop = asyncio.get_running_loop()
        # A client may give up at any point, or distrust the certificate.
        with connection, suppress(OSError):
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            context = await self._tunnel(connection) if await _peek(connection) == b"C" else None
            await loop.connect_accepted_socket(
                self._server, socket.socket(fileno=connection.detach()), ssl=context
            )

    async def _tunnel(self, connection):
        """Answer a CONNECT, and return the TLS context of the host that it names."""
        loop = asyncio.get_running_loop()
        head = b""
        while not head.endswith(b"\r\n\r\n"):
            if not (more := await loop.sock_recv(connection, 4096)):
                raise ConnectionResetError
            head += more
        await loop.sock_sendall(connection, b"HTTP/1.1 200 Connection established\r\n\r\n")
        host = head.split()[1].decode().rpartition(":")[0].strip("[]")
        if host not in self._contexts:
            self._contexts[host] = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self.authority.issue_cert(host).configure_cert(self._contexts[host])
        return self._contexts[host]


async def _peek(connection):
    """The first byte, left unread."""
    loop = asyncio.get_running_loop()
    readable = asyncio.Event()
    loop.add_reader(connection, readable.set)
    try:
        await readable.wait()
    finally:
        loop.remove_reader(connection)
    return connection.recv(1, socket.MSG_PEEK)
