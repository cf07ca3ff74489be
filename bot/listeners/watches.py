"""The End watch button. It needs no model, so it works when the money has run out."""

from bot.listeners.buttons import thread_of
from bot.listeners.home import show_home
from bot.listeners.reception import Reception
from bot.replies import notices
from bot.replies.api import Json
from bot.replies.blocks import actions
from bot.runs import watches
from bot.runs.keys import Thread
from bot.runs.orders import Unwatched

ENDED = "I have ended that watch."
ALREADY_ENDED = "That watch has already ended."


async def on_end(reception: Reception, body: Json) -> None:
    workspace, user = reception.workspace, body["user"]
    if "message" not in body:
        await _end(reception, body, pressed_in=None)
        reception.aside(show_home(workspace, user["id"]))
        return
    here = thread_of(body)
    objection = await reception.objection_to_press(here, user)
    if objection or not await _end(reception, body, pressed_in=here):
        reception.aside(notices.whisper(workspace.slack, *here, user["id"], objection or ALREADY_ENDED))


async def _end(reception: Reception, body: Json, pressed_in: Thread | None) -> bool:
    """In its own thread anyone may end a watch. From anywhere else only its owner may."""
    store, action, user = reception.workspace.store, body["actions"][0], body["user"]["id"]
    thread = Thread.named(action["value"].encode())
    order = Unwatched(id=f"{actions.END_WATCH}:{action['action_ts']}", user=user)
    booking = await watches.find(store, thread)
    if booking and thread != pressed_in and booking.watch.user != user:
        return False
    if not await watches.end(store, thread, order.id):
        return False
    await reception.accept(thread, order)
    if pressed_in not in (None, thread):
        reception.aside(notices.whisper(reception.workspace.slack, *thread_of(body), user, ENDED))
    return True
