"""The thumbs under a document. The rating is saved at the press, so its reason can be left out."""

from datetime import UTC, datetime

from bot.listeners.buttons import FORGOTTEN, thread_of
from bot.listeners.reception import Reception
from bot.replies import notices
from bot.replies.api import Json, Slack
from bot.replies.blocks import actions, reasons
from bot.runs import feedback
from bot.runs.feedback import Feedback
from bot.runs.keys import Thread

THANKS = "Thank you. Your feedback is saved."


async def on_thumb(reception: Reception, body: Json) -> None:
    slack, thread, user = reception.workspace.slack, thread_of(body), body["user"]["id"]
    press = actions.pressed(body["actions"][0])
    given = Feedback(request_id=press.request_id, user=user, at=datetime.now(UTC), rating=press.option)
    objection = await reception.objection_to_press(thread, body["user"])
    problem = objection or await _save(reception, thread, given)
    if problem or given.rating == actions.GOOD:
        reception.aside(notices.whisper(slack, *thread, user, problem or THANKS))
    else:
        reception.aside(_ask_why(slack, body["trigger_id"], thread, given))


async def on_reason(reception: Reception, body: Json) -> None:
    thread, request_id, reason, wanted = reasons.answers(body["view"])
    user = body["user"]["id"]
    given = Feedback(
        request_id=request_id, user=user, at=datetime.now(UTC), rating="bad", reason=reason, wanted=wanted
    )
    problem = await _save(reception, thread, given)
    reception.aside(notices.whisper(reception.workspace.slack, *thread, user, problem or THANKS))


async def _save(reception: Reception, thread: Thread, given: Feedback) -> str | None:
    """What stood in the way, if anything did."""
    return None if await feedback.save(reception.workspace.store, thread, given) else FORGOTTEN


async def _ask_why(slack: Slack, trigger: str, thread: Thread, given: Feedback) -> None:
    """A trigger lasts three seconds, so the modal opens at once or not at all."""
    if not await slack.offer("views.open", trigger_id=trigger, view=reasons.modal(thread, given.request_id)):
        await notices.whisper(slack, *thread, given.user, THANKS)
