"""The app's own tabs: opening them, and the menus on the Home tab."""

import asyncio
from weakref import WeakValueDictionary

import structlog

from bot.listeners.reception import Reception
from bot.replies.api import Json, Refused, Unsure
from bot.replies.blocks import actions, home
from bot.replies.links import links_to
from bot.runs import people, tally, watches
from bot.workspace import Workspace

log = structlog.get_logger()

_drawing: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()


async def on_opened(reception: Reception, body: Json) -> None:
    event, workspace = body["event"], reception.workspace
    if event.get("tab") == "home":
        reception.aside(show_home(workspace, event["user"]))
    elif event.get("tab") == "messages":
        reception.aside(_suggest(workspace, event["channel"]))


async def on_preference(reception: Reception, body: Json) -> None:
    action, user = body["actions"][0], body["user"]["id"]
    name, value = action["action_id"].removeprefix(f"{actions.PREFER}-"), action["selected_option"]["value"]
    if value in home.MENUS.get(name, ()):
        kept = None if value == home.NO_PREFERENCE else value
        await people.prefer(reception.workspace.store, user, name, kept)
    reception.aside(show_home(reception.workspace, user))


async def show_home(workspace: Workspace, user: str) -> None:
    # One at a time for each person, or an older view could land on top of a newer one.
    async with _drawing.setdefault(user, asyncio.Lock()):
        view = home.view(await _home_of(workspace, user))
        try:
            await workspace.slack.call("views.publish", user_id=user, view=view)
        except (Refused, Unsure) as error:
            log.warning("home tab not shown", code=str(error))


async def _home_of(workspace: Workspace, user: str) -> home.Home:
    store = workspace.store
    questions, bookings = await people.questions(store, user), await watches.of_person(store, user)
    threads = [*(asked.thread for asked in questions), *(booking.thread for booking in bookings)]
    return home.Home(
        questions,
        bookings,
        await links_to(workspace.slack, store, threads),
        await people.preferences(store, user),
        await tally.spent_today(store),
        workspace.access.daily_cap_usd,
    )


async def _suggest(workspace: Workspace, channel: str) -> None:
    # For an agent, Slack drops the call without a word if it names a thread.
    await workspace.slack.offer(
        "assistant.threads.setSuggestedPrompts", channel_id=channel, prompts=home.prompts()
    )
