import json
import subprocess
import sys

from tests.rig import ROOT

PROGRAM = """
import logging, structlog
from bot.logs import start_logging

start_logging()
words = "pri" + "vate"
try:
    raise ValueError(words)
except ValueError as error:
    structlog.get_logger().error("ours", exc_info=error)
    logging.getLogger("library").exception(f"Failed to run (body: {words})")
    logging.getLogger("library").error("Worker %s: failed", words)
"""


def test_errors_are_logged_by_kind_and_place_without_what_they_quote():
    log = subprocess.run([sys.executable, "-c", PROGRAM], cwd=ROOT, capture_output=True, text=True).stderr
    entries = [json.loads(line) for line in log.splitlines()]

    assert [(entry["event"], entry.get("error")) for entry in entries] == [
        ("ours", "ValueError"),
        ("Failed to run", "ValueError"),
        ("Worker %s: failed", None),
    ]
    assert "private" not in log
