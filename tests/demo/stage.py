"""Runs `specialists up` where it can see no real account, and leaves nothing behind."""

import os
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from cli.valkey import find_or_install
from tests.sandbox import environment
from tests.standins.claude import Claude
from tests.standins.serving import serving
from tests.standins.slack import Slack
from tests.standins.web import Web

OWN_SETTINGS = ("SPECIALISTS_", "REDIS_URL", "PORT")
STOP_SECONDS = 20


@contextmanager
def stage(profile):
    """Yields the Slack stand-in, once the bot and its worker are ready."""
    standins = Claude(profile=profile), Web(profile=profile), (slack := Slack())
    with serving(*standins), tempfile.TemporaryDirectory() as home:
        log = Path(home, "up.log")
        with log.open("wb") as output:
            # In a session of its own, because here Ctrl-C stops a run and not the bot.
            bot = subprocess.Popen(
                ["specialists", "up"],
                env=_variables(standins, home),
                cwd=home,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        try:
            slack.wait_for(lambda: "worker is ready" in log.read_text() or bot.poll() is not None, timeout=90)
            if bot.poll() is not None:
                sys.exit(f"`specialists up` did not start:\n{log.read_text()}")
            slack.wait_until_connected()
            yield slack
        finally:
            _stop(bot, log)


def _stop(bot, log):
    bot.terminate()
    try:
        bot.wait(STOP_SECONDS)
    except subprocess.TimeoutExpired:
        os.killpg(bot.pid, signal.SIGKILL)
        sys.exit(f"`specialists up` did not stop, and was killed:\n{log.read_text()}")


def _variables(standins, home):
    variables = {name: value for name, value in environment([]).items() if not name.startswith(OWN_SETTINGS)}
    for standin in standins:
        variables |= standin.env()
    ours = [str(Path(sys.executable).parent), str(find_or_install(user_cache_path("specialists")).parent)]
    path = os.pathsep.join([*ours, variables["PATH"]])
    return variables | {"PATH": path, "SPECIALISTS_HOME": home}
