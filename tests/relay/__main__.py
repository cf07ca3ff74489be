"""Hand the replies on standard input to sandboxes that run with --relay, and show their next calls.

Each reply is a line "=== NAME", with the name of its call, and then the text.
"""

import argparse
import json
import re
import sys
import time
import zlib
from pathlib import Path

from tests.relay.display import Display
from tests.relay.folder import Folder

QUIET_SECONDS = 1.5
LONGEST_WAIT = 60
POLL_SECONDS = 0.1
_HEADER = re.compile(r"^=== +(\S+/\d+)[ \t\r]*$", re.MULTILINE)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.relay", description=__doc__)
    parser.add_argument("folders", nargs="+", type=Folder, metavar="DIR", help="keep the same one first")
    parser.add_argument("--export", type=Path, metavar="FILE", help="only save one DIR's replies, as JSON")
    parser.add_argument("--roles", metavar="PATTERN", default=".*", help="only calls of these roles")
    arguments = parser.parse_args()
    if arguments.export:
        return export(parser, arguments.folders, arguments.export)
    folders = by_name(arguments.folders)
    typed = "" if sys.stdin.isatty() else sys.stdin.buffer.read().decode(errors="replace")
    mistakes = list(hand_over(typed, folders))
    for mistake in mistakes:
        print(mistake, file=sys.stderr)
    reader = zlib.crc32(arguments.roles.encode()) if arguments.roles != ".*" else ""
    report(folders, settled(folders, arguments.roles), Display(arguments.folders[0].path / f"shown{reader}"))
    return 1 if mistakes else 0


def export(parser, folders, path):
    if len(folders) > 1 or not (replies := folders[0].replies()):
        parser.error("--export takes one DIR, which must hold replies")
    try:
        path.write_text(json.dumps(replies, ensure_ascii=False, indent=1) + "\n", "utf-8")
    except OSError as error:
        parser.error(f"Could not write {path}: {error.strerror}")
    return 0


def by_name(folders):
    """Each folder under the shortest ending of its path that tells them all apart."""
    unique = {folder.path: folder for folder in folders}
    length = 1
    while len({path.parts[-length:] for path in unique}) < len(unique):
        length += 1
    return {re.sub(r"\s", "_", str(Path(*path.parts[-length:]))): unique[path] for path in unique}


def waiting(folders, roles=".*"):
    """The folder and number of each call that waits, by its name."""
    return {
        f"{name}/{number}": (folder, number)
        for name, folder in folders.items()
        for number in folder.waiting()
        if re.fullmatch(roles, folder.ask(number)["role"])
    }


def hand_over(typed, folders):
    """Give each reply to its call, and yield a message for each that could not be given."""
    before, *parts = _HEADER.split(typed)
    if before.strip():
        yield 'Text was ignored: each reply must follow a line "=== NAME", with the name of its call.'
    calls = waiting(folders)
    for name, text in zip(parts[::2], parts[1::2], strict=True):
        if name in calls:
            folder, number = calls.pop(name)
            folder.write_reply(number, text.lstrip("\r\n").rstrip())
        else:
            yield f"The reply to {name} was ignored: that call is cancelled, answered already, or unknown."


def settled(folders, roles):
    """The waiting calls, once there are some and no more are coming, or every command has ended."""
    calls, changed = {}, time.monotonic()
    deadline = changed + LONGEST_WAIT
    while time.monotonic() < deadline:
        if all(folder.ending() for folder in folders.values()):
            return {}
        if (current := waiting(folders, roles)) != calls:
            calls, changed = current, time.monotonic()
        elif calls and time.monotonic() - changed >= QUIET_SECONDS:
            break
        time.sleep(POLL_SECONDS)
    return calls


def report(folders, calls, display):
    if calls:
        print(display.show({name: folder.ask(number) for name, (folder, number) in calls.items()}), end="")
    endings = {name: folder.ending() for name, folder in folders.items()}
    for name, ending in endings.items():
        if ending or not folders[name].has_begun():
            print(f"{name}: {ending or 'no sandbox has started here'}")
    if calls:
        print(f'Waiting: {", ".join(calls)}. Start each reply with a line like "=== {next(iter(calls))}".')
    elif all(endings.values()):
        print("All done.")
    else:
        print("No call waits yet. Run this again, with no replies.")


if __name__ == "__main__":
    sys.exit(main())
