"""Keeps a run going while messages arrive: they cut its chain short, steer it or start it over."""

import asyncio

from specialists.chains.assigning import commission_for, described
from specialists.chains.brought import Brought
from specialists.chains.commands import recognise
from specialists.chains.dispatch import dispatch
from specialists.chains.dossier import Work
from specialists.chains.intake import take_in
from specialists.chains.router import Routing, route
from specialists.chains.run import Run
from specialists.host import Progress, Reply
from specialists.request import Request
from specialists.roster import Route, Specialist
from specialists.tasks import wind_up


class Conductor:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._hearings: list[asyncio.Task[None]] = []
        self._change_of_course = asyncio.Event()
        self._correction = ""

    async def conduct(self) -> Reply | None:
        listening = asyncio.create_task(self._listen())
        try:
            while True:
                playing = await self._play_until_changed()
                if not self._change_of_course.is_set():
                    return playing.result()
                self._change_of_course.clear()
                if self._correction:
                    await self._start_over()
        finally:
            # A message that is not dealt with by now is left to the host, as a follow-up.
            await wind_up([listening, *self._hearings])

    async def _play_until_changed(self) -> asyncio.Task[Reply | None]:
        playing = asyncio.create_task(dispatch(self._run))
        changed = asyncio.create_task(self._change_of_course.wait())
        try:
            await asyncio.wait([playing, changed], return_when=asyncio.FIRST_COMPLETED)
        finally:
            await wind_up([playing, changed])
        return playing

    async def _start_over(self) -> None:
        run = self._run
        await run.abandon()
        wishes = run.commission.wishes if run.work.assignment else ()
        run.turn.corrections.append("\n".join([*wishes, self._correction]))
        run.turn.work, run.turn.chain, self._correction = Work(), [], ""

    async def _listen(self) -> None:
        while True:
            self._hearings.append(asyncio.create_task(self._hear(await self._run.host.interjection())))

    async def _hear(self, message: Request) -> None:
        if await self._deal_with(message):
            self._run.turn.absorbed.append(message.id)

    async def _deal_with(self, message: Request) -> bool:
        run, command = self._run, recognise(message.text)
        if Brought.by(message) or message.watch or run.turn.request.watch or run.turn.only:
            return False
        if command:
            return command.route is Route.ONLY and not command.topic and self._cut_short(command.specialist)
        if (await run.step("assignment", lambda: take_in(run))).basis is None:
            return False
        seconds = run.tools.settings.router_timeout
        routing = await route(run.desk, message, described(run.turn), seconds=seconds)
        if routing.intent == "correct" or (routing.chooses_sources and routing.intent != "new"):
            self._correction = "\n".join(filter(None, [self._correction, message.text]))
            self._change_of_course.set()
            return True
        return routing.route == "ignore" or self._steer(message, routing)

    def _cut_short(self, specialist: Specialist | None) -> bool:
        run = self._run
        if specialist is None or (run.work.assignment and run.assignment.basis is None):
            return False
        run.turn.only = specialist
        run.host.emit(Progress(run.phrases("cutting_short", specialist=run.phrases(specialist))))
        self._change_of_course.set()
        return True

    def _steer(self, message: Request, routing: Routing) -> bool:
        """Wishes about the document can be met until the Writer begins. More research has to wait."""
        run = self._run
        is_wish = routing.intent == "rewrite" or (routing.intent == "extend" and not routing.needs_web)
        if not is_wish or routing.route not in ("direct", run.assignment.basis) or run.has_begun("document"):
            return False
        commission = commission_for(message, routing.model_copy(update={"intent": "rewrite"}), run.turn)
        delivery = {name: value for name in ("export", "cron") if (value := getattr(routing, name))}
        run.work.assignment = run.assignment.model_copy(update={"commission": commission, **delivery})
        self._change_of_course.set()  # the language of the replies may have changed
        return True
