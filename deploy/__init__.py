"""What it takes to run the bot somewhere. The manifest is shipped, because set-up and `doctor` read it."""

import json
from importlib.resources import files
from typing import Any


def manifest() -> dict[str, Any]:
    """The Slack app, as Slack's "create from a manifest" takes it."""
    app: dict[str, Any] = json.loads(files(__name__).joinpath("manifest.json").read_text(encoding="utf-8"))
    return app
