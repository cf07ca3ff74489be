"""Python runs this at start-up when its folder is on PYTHONPATH."""

import os
import threading
import time
from pathlib import Path


def follow(file, clock):
    while True:
        clock.move_to(float(file.read_text()))
        time.sleep(0.02)


if name := os.environ.pop("CLOCK_FILE", None):
    import time_machine

    clock = time_machine.travel(float(Path(name).read_text()), tick=False).start()
    threading.Thread(target=follow, args=(Path(name), clock), daemon=True).start()
