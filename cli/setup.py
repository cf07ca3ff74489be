"""First use: create the Slack app, then ask for each key, try it and keep it."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from getpass import getpass
from urllib.parse import quote

from dotenv import set_key
from pydantic import SecretStr

import deploy
from bot.settings import SlackSettings
from cli import trials
from cli.doctor import report
from specialists.failures import Failure
from specialists.settings import ENV_FILE, ModelSettings

_NEXT = """
Set-up is done. The keys are in {env}, which only you can read.

In Slack, invite the bot to a channel, and ask it something:
  /invite @specialists
  @specialists compare Notion vs Obsidian
"""


@dataclass(frozen=True)
class _Key:
    variable: str
    title: str
    where: str
    trial: Callable[[SecretStr], str]


_BOT = _Key(
    "SLACK_BOT_TOKEN",
    "Bot token",
    f"Install the app to your workspace. {trials.WHERE_BOT_TOKEN}",
    lambda key: trials.bot_token(SlackSettings().model_copy(update={"bot_token": key})),
)
_APP = _Key(
    "SLACK_APP_TOKEN",
    "App token",
    trials.WHERE_APP_TOKEN,
    lambda key: trials.events(SlackSettings().model_copy(update={"app_token": key})),
)
_CLAUDE = _Key(
    "ANTHROPIC_API_KEY",
    "Claude key",
    "Create an API key at https://platform.claude.com/settings/keys. Trying it costs a few cents.",
    lambda key: trials.model(ModelSettings().model_copy(update={"api_key": key}), fast=True),
)


def ensure_set_up() -> None:
    """Return once every key is there. Without a terminal to ask on, fail at once."""
    missing = _missing()
    if not missing:
        return
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise Failure(
            f"Not set: {', '.join(key.variable for key in missing)}. "
            "Put them in the environment or in `.env`, or run this in a terminal to be led through set-up. "
            "To see it work without any account, run `make demo`."
        )
    _walk_through(missing)


def creation_link() -> str:
    manifest = json.dumps(deploy.manifest(), separators=(",", ":"))
    return f"https://api.slack.com/apps?new_app=1&manifest_json={quote(manifest, safe='')}"


def _missing() -> list[_Key]:
    slack = SlackSettings()
    given = {
        _BOT: slack.bot_token,
        _APP: slack.app_token or slack.signing_secret,
        _CLAUDE: ModelSettings().api_key,
    }
    return [key for key, value in given.items() if not value]


def _walk_through(missing: list[_Key]) -> None:
    print("Specialists needs a Slack app and a key for Claude. Without either, try `make demo`.")
    if _BOT in missing:
        print(f"\nOpen this link, choose your workspace, and press Create:\n\n{creation_link()}")
    for key in missing:
        _keep(key.variable, _ask(key))
    if _CLAUDE in missing:
        # Files and pasted links work without search, so this warns and goes on.
        report("Search", lambda: trials.search(ModelSettings()))
    print(_NEXT.format(env=ENV_FILE.absolute()))


def _ask(key: _Key) -> str:
    print(f"\n{key.where}")
    while True:
        try:
            value = getpass(f"{key.title} (hidden as you paste): ").strip().strip("\"'")
        except (EOFError, KeyboardInterrupt):
            print()
            raise Failure("Set-up was interrupted. Run it again to go on from here.") from None
        if value and report(key.title, partial(key.trial, SecretStr(value))):
            return value


def _keep(variable: str, value: str) -> None:
    try:
        ENV_FILE.touch(mode=0o600)
        ENV_FILE.chmod(0o600)  # one that was already there
        set_key(ENV_FILE, variable, value, quote_mode="auto")
    except OSError as error:
        raise Failure(
            f"Cannot write {ENV_FILE.absolute()}: {error.strerror}. Run this in another folder."
        ) from error
