"""A Valkey of our own, for when no `REDIS_URL` is set."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import redis
from filelock import FileLock, Timeout

from cli.home import make_writable
from specialists.failures import Failure

_SOCKET_PATH_BYTES = 100  # macOS allows 104, Linux 108
_START_SECONDS = 120  # a long log of writes is replayed first
_OTHERWISE = "Install valkey-server or redis-server, or set REDIS_URL."

# The shell stops the server when its input closes, which happens however we end, `kill -9` included.
_TETHER = """
exec 3<&0
"$@" &
server=$!
(read -r _ <&3; kill "$server") &
wait "$server"
"""

# It weighs 85 MB and is needed once, so it lives in a throwaway environment and is no dependency of ours.
_INSTALLER = "py-rattler==0.30.*"
# Rattler can crash the interpreter as it exits, so it runs in a process that skips the clean-up.
_INSTALL = """
import asyncio, os, sys
import rattler

async def install(prefix, cache):
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], ["valkey-server"], virtual_packages=machine)
    await rattler.install(records, target_prefix=prefix, cache_dir=cache, show_progress=False)

asyncio.run(install(*sys.argv[1:]))
os._exit(0)
"""


class AlreadyRunning(Failure):
    """Another process runs the server of this data folder."""


def find(home: Path) -> Path | None:
    """A server on PATH, or the one that was installed earlier."""
    if found := shutil.which("valkey-server") or shutil.which("redis-server"):
        return Path(found)
    prefix = home.absolute() / "valkey"
    is_installed = os.path.exists(prefix / "complete")  # noqa: PTH110 (Path's raises when access is denied)
    return prefix / "bin" / "valkey-server" if is_installed else None


def find_or_install(home: Path) -> Path:
    if server := find(home):
        return server
    make_writable(home)
    with FileLock(home / "valkey-install.lock"):
        return find(home) or _install(home.absolute() / "valkey")


def data_of(home: Path) -> Path:
    return home.absolute() / "queue"


def running_url(home: Path) -> str:
    """Where the server listens that another process runs on `home`."""
    return os.fsdecode((data_of(home) / "url").read_bytes())


@contextmanager
def embedded_valkey(home: Path) -> Iterator[str]:
    """Run a server that keeps its data in `home` and that only this user can reach. Yields its URL."""
    server = find_or_install(home)
    data = data_of(home)
    make_writable(data)
    socket = data / "socket"
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(data / "lock", timeout=0))
        except Timeout:
            raise AlreadyRunning(
                f"Specialists is already running on {home}. Stop it, or set another SPECIALISTS_HOME."
            ) from None
        if len(os.fsencode(socket)) > _SOCKET_PATH_BYTES or not _fits_a_url(socket):
            socket = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp"))) / "socket"
        url = f"unix://{socket}"
        (data / "url").write_bytes(os.fsencode(url))
        log = stack.enter_context((data / "log").open("wb"))
        # A session of its own keeps Ctrl-C from it, so that the workers can still save as they stop.
        process = subprocess.Popen(
            ["/bin/sh", "-c", _TETHER, "sh", server, *_options(data, socket)],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        stack.enter_context(process)  # leaving closes its input and waits
        _await_ready(url, process, data / "log")
        yield url


def _fits_a_url(path: Path) -> bool:
    return not set(str(path)) & set("%?#")


def _options(data: Path, socket: Path) -> list[str]:
    options = {
        "port": 0,
        "unixsocket": socket,
        "unixsocketperm": 700,
        "dir": data,
        "appendonly": "yes",
        "appendfsync": "always",
        "save": "",
        "maxmemory-policy": "noeviction",
    }
    return [word for name, value in options.items() for word in (f"--{name}", str(value))]


def _await_ready(url: str, process: subprocess.Popen[bytes], log: Path) -> None:
    deadline = time.monotonic() + _START_SECONDS
    with redis.Redis.from_url(url) as client:
        while process.poll() is None and time.monotonic() < deadline:
            try:
                client.ping()
            except redis.ConnectionError:  # not listening yet, or still loading
                time.sleep(0.02)
            else:
                return
    raise Failure(f"Valkey did not start: {_last_line(log.read_text(errors='replace'))} Its log is {log}.")


def _install(prefix: Path) -> Path:
    print("Installing Valkey from conda-forge, once.", file=sys.stderr)
    shutil.rmtree(prefix, ignore_errors=True)  # what an interrupted attempt left
    with tempfile.TemporaryDirectory(dir=prefix.parent) as scratch:
        python = f"{scratch}/bin/python"
        for command in (
            [sys.executable, "-m", "venv", scratch],
            [python, "-m", "pip", "install", "--quiet", "--no-compile", _INSTALLER],
            [python, "-c", _INSTALL, str(prefix), f"{scratch}/cache"],
        ):
            done = subprocess.run(command, capture_output=True, text=True)
            if done.returncode:
                said = _last_line(done.stderr or done.stdout)
                raise Failure(f"Valkey could not be installed: {said} {_OTHERWISE}")
    (prefix / "complete").touch()
    return prefix / "bin" / "valkey-server"


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2].rstrip(".") + "."
