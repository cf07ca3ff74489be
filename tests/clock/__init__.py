"""A wall clock that a test sets for the processes it starts. It is put in from outside, as they start."""

import os
from datetime import datetime
from pathlib import Path

from tests.rig import ROOT


class Clock:
    def __init__(self, folder, moment):
        self._file = folder / "clock"
        self.set(moment)

    def env(self):
        return {"PYTHONPATH": f"{Path(__file__).parent}{os.pathsep}{ROOT}", "CLOCK_FILE": self._file}

    def set(self, moment):
        """The clock stands at this ISO time until it is set again."""
        draft = self._file.with_suffix(".new")
        draft.write_text(str(datetime.fromisoformat(moment).timestamp()))
        draft.replace(self._file)
