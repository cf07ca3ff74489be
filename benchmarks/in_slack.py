"""The real bot and a real worker, timed by what appears in the thread."""

import json
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.cases import Case, Conditions
from benchmarks.inputs import discussion
from tests.rig import NO_LIMITS, Rig, failures, running
from tests.standins.slack import Slack
from tests.standins.slack.screen import Shown, read
from tests.standins.slack.surfaces import Thread

SLACK_SECONDS = 0.05  # for each call of its API
_PATIENCE_SECONDS = 180
_LAST_PART_SECONDS = 1.5  # a long document's parts come a second apart


@dataclass(frozen=True)
class Seen:
    asked: float  # seconds since the epoch; the other times count from it
    reaction: float
    before: float  # the first reply
    first_paragraph: float  # in a status reply or, if none showed it, in the answer
    answer: float  # the last reply
    usd: float  # as the footer gives it


@contextmanager
def workspace(conditions: Conditions) -> Iterator[Rig]:
    """Slack's rate limits apply, no page is kept between questions, and one question has been answered."""
    claude, web = conditions.standins()
    slack = Slack(rate_limits=True, latency=SLACK_SECONDS)
    with running(slack=slack, claude=claude, web=web, page_cache_seconds=0, **NO_LIMITS) as rig:
        rig.answer(rig.ask("How much does Notion cost?"), timeout=_PATIENCE_SECONDS)
        yield rig


def through_slack(rig: Rig, case: Case, file: Path | None = None) -> Seen:
    """The follow-up, if the case has one, or else the question."""
    channel = rig.slack.workspace.new_id("C")
    if case.replies:
        thread = rig.slack.say("How is the rollout going?", channel=channel)
        for author, text in discussion(case.replies):
            thread.reply(text, user=author)
        rig.settle()
        return _seen(rig, thread, thread.reply(case.question, mention=True).ts)
    thread = rig.ask(case.question, channel=channel, files={file.name: file.read_bytes()} if file else None)
    seen = _seen(rig, thread, thread.ts)
    return _seen(rig, thread, thread.reply(case.follow_up, mention=True).ts) if case.follow_up else seen


def _seen(rig: Rig, thread: Thread, asked: str) -> Seen:
    endings = _endings(thread)
    thread.wait_for(lambda _: failures(thread) or _endings(thread) > endings, _PATIENCE_SECONDS)
    if failed := failures(thread):
        raise RuntimeError(f"{thread.question.text}: {failed[0].text}")
    time.sleep(_LAST_PART_SECONDS)
    replies = [message for message in thread.messages if message.from_bot and message.ts > asked]
    reacted = next(call.at for call in rig.slack.called("reactions.add") if call.args["timestamp"] == asked)
    ended = float(replies[-1].ts)
    times = (
        reacted + SLACK_SECONDS,
        float(replies[0].ts),
        min(_previews(rig, replies), default=ended),
        ended,
    )
    reaction, before, first_paragraph, answer = (at - float(asked) for at in times)
    costs = re.findall(r" s · \$?(\d+\.\d\d)", "\n".join(reply.text for reply in replies))
    return Seen(float(asked), reaction, before, first_paragraph, answer, float(costs[-1]) if costs else 0)


def _previews(rig: Rig, replies: Sequence[Shown]) -> Iterator[float]:
    """The times at which a status reply was updated to show, below its own line, text of the answer."""
    answer, own = "\n".join(reply.text for reply in replies), {reply.ts for reply in replies}
    for call in rig.slack.called("chat.update"):
        if call.args["ts"] in own and not call.error:
            blocks = call.args["blocks"]
            _, *below = json.loads(blocks) if isinstance(blocks, str) else blocks
            if any(block["type"] == "rich_text" and read(block) in answer for block in below):
                yield call.at + SLACK_SECONDS


def _endings(thread: Thread) -> int:
    """Documents, in whatever language, and files."""
    return sum("👍" in reply.buttons for reply in thread.replies) + len(thread.files)
