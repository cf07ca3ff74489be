"""Run a command with its environment pointed at the stand-ins for Claude, the web and Slack."""

import argparse
import os
import signal
import subprocess
import sys
from pathlib import Path

from tests.relay.folder import Folder
from tests.relay.replies import Relayed, Saved
from tests.standins.claude import Claude
from tests.standins.corpus import load
from tests.standins.serving import serving
from tests.standins.slack import Slack
from tests.standins.web import Web

REAL_ACCOUNTS = ("ANTHROPIC_", "SLACK_")
PASSED_ON = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
NOT_FOUND = 127  # as in a shell
# Relayed replies take minutes. The HTTP client's own timeout is derived from the model's.
WAITS = ("MODEL_TIMEOUT", "ROUTER_TIMEOUT", "SEARCH_TIMEOUT", "PAGE_WAIT", "PAGE_SECONDS")
LONG_WAITS = {f"SPECIALISTS_{name}": str(7 * 24 * 3600) for name in WAITS}


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.sandbox", description=__doc__)
    parser.add_argument("--profile", choices=("instant", "claude"), default="instant", help="the latencies")
    parser.add_argument("--corpus", type=Path, help="pages, as JSON Lines with url, title, text and date")
    model = parser.add_mutually_exclusive_group()
    model.add_argument("--relay", type=Folder, metavar="DIR", help="leave model calls there for tests.relay")
    model.add_argument("--replay", type=Path, metavar="FILE", help="use replies that tests.relay exported")
    parser.add_argument("command", nargs="+", help="what to run, after --")
    arguments = parser.parse_args()
    try:
        pages = load(arguments.corpus)
    except (OSError, ValueError, KeyError) as error:
        parser.error(f"{arguments.corpus} is not a corpus of JSON Lines with url, title and text: {error}")
    replies = chosen_replies(parser, arguments)
    options = {"corpus": pages, "profile": arguments.profile}
    claude = Claude(**options, keep_text=False, replies=replies, plain_search=bool(replies))
    standins = claude, Web(**options), Slack()
    with serving(*standins):
        status = run(arguments.command, environment(standins) | (LONG_WAITS if replies else {}))
    if arguments.relay:
        arguments.relay.end(status)
    return status


def chosen_replies(parser, arguments):
    """What answers in place of the stand-in's mind, if anything."""
    if arguments.replay:
        try:
            return Saved(arguments.replay)
        except (OSError, ValueError, KeyError, TypeError) as error:
            parser.error(f"{arguments.replay} is not a file of exported replies: {error}")
    if arguments.relay:
        try:
            arguments.relay.begin()
        except OSError as error:
            parser.error(f"{arguments.relay.path} can't be used ({error.strerror}). Give a new folder.")
        return Relayed(arguments.relay)
    return None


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
