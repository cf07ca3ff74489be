"""Runs cases side by side, and prints what they gave as Markdown."""

import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

A = TypeVar("A")
T = TypeVar("T")


def staggered(run: Callable[[A], T], items: Sequence[A], seconds_apart: float) -> list[T]:
    """A run mostly waits, so several can be under way as long as they don't all compute at once."""
    with ThreadPoolExecutor(max(1, len(items))) as pool:
        started = []
        for item in items:
            started.append(pool.submit(run, item))
            time.sleep(seconds_apart)
        return [each.result() for each in started]


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [[str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * widths[0], *(":".rjust(width, "-") for width in widths[1:])])
    for first, *rest in cells:
        print("|", " | ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]), "|")
    print(flush=True)
