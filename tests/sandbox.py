"""Run a command with its environment pointed at the stand-ins for Claude, the web and Slack."""

import argparse
import os
import signal
import subprocess
import sys
from pathlib import Path

from tests.standins.claude import Claude
from tests.standins.corpus import load
from tests.standins.serving import serving
from tests.standins.slack import Slack
from tests.standins.web import Web

REAL_ACCOUNTS = ("ANTHROPIC_", "SLACK_")
PASSED_ON = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
NOT_FOUND = 127  # as in a shell


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.sandbox", description=__doc__)
    parser.add_argument("--profile", choices=("instant", "claude"), default="instant", help="the latencies")
    parser.add_argument("--corpus", type=Path, help="pages, as JSON Lines with url, title and text")
    parser.add_argument("command", nargs="+", help="what to run, after --")
    arguments = parser.parse_args()
    try:
        pages = load(arguments.corpus)
    except (OSError, ValueError, KeyError) as error:
        parser.error(f"{arguments.corpus} is not a corpus of JSON Lines with url, title and text: {error}")
    options = {"corpus": pages, "profile": arguments.profile}
    standins = Claude(**options, keep_text=False), Web(**options), Slack()
    with serving(*standins):
        return run(arguments.command, environment(standins))


def environment(standins):
    variables = {name: value for name, value in os.environ.items() if not name.startswith(REAL_ACCOUNTS)}
    # `specialists` is found even if its virtual environment was never activated.
    variables["PATH"] = os.pathsep.join([*os.get_exec_path(), str(Path(sys.executable).parent)])
    for standin in standins:
        variables |= standin.env()
    return variables


def run(command, variables):
    try:
        child = subprocess.Popen(command, env=variables)
    except OSError as error:
        print(f"Could not run {command[0]}: {error.strerror}", file=sys.stderr)
        return NOT_FOUND

    def pass_on(number, _frame):
        if number not in (signal.SIGINT, signal.SIGQUIT) or not has_the_terminal():
            child.send_signal(number)

    for number in PASSED_ON:
        signal.signal(number, pass_on)
    status = child.wait()
    return status if status >= 0 else 128 - status


def has_the_terminal():
    """If so, Ctrl-C has reached the command already, and a second one would cut its shutdown short."""
    try:
        return os.tcgetpgrp(0) == os.getpgrp()
    except OSError:
        return False


if __name__ == "__main__":
    sys.exit(main())
