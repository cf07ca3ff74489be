"""Two things to give the stand-in as `Claude(replies=…)`: replies that are relayed, and saved ones."""

import asyncio
import itertools
import json
from pathlib import Path

from tests.standins.claude.errors import invalid

POLL_SECONDS = 0.1


class Relayed:
    """Writes each call to a folder, and waits there for its reply."""

    def __init__(self, folder):
        self._folder = folder
        self._numbers = itertools.count(1)

    async def __call__(self, call):
        number = next(self._numbers)
        head = {"role": call.role, "model": call.model, "max_tokens": call.body["max_tokens"]}
        prompt = {"system": call.system, "schema": call.schema, "material": call.material}
        self._folder.write_ask(number, head | prompt)
        try:
            while (reply := self._folder.reply(number)) is None:  # noqa: ASYNC110 (another process writes it)
                await asyncio.sleep(POLL_SECONDS)
        except asyncio.CancelledError:
            self._folder.cancel(number)
            raise
        return reply


class Saved:
    """Gives each reply in an exported file once, to a call of its role, in order of arrival.

    Calls that run side by side arrive in any order. For those, `choose(call, rows)` picks one of the role's
    unused rows, for example by `call.material`. A call that gets no row fails with a 400.
    """

    def __init__(self, path, choose=lambda _call, rows: rows[0]):
        self.unused = json.loads(Path(path).read_bytes())
        if not all(isinstance(row[name], str) for row in self.unused for name in ("role", "reply")):
            raise ValueError("each row needs a role and a reply, as text")
        self._choose = choose

    async def __call__(self, call):
        rows = [row for row in self.unused if row["role"] == call.role]
        if not (row := rows and self._choose(call, rows)):
            raise invalid(f"No saved reply is left for this call of the role {call.role}.")
        self.unused.remove(row)
        return row["reply"]
