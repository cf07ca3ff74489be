"""`make demo`. In a pipe it prints one thread and exits."""

import html
import signal
import sys

from rich.console import Console
from rich.panel import Panel

from tests.demo.drawing import draw
from tests.demo.stage import stage
from tests.demo.viewer import Viewer
from tests.standins.slack.screen import Shown

QUESTION = "compare Notion vs Obsidian"
SIMULATED = (
    "The bot, its queue and its worker are real. Slack, the model and the pages are simulated: "
    "the model only picks sentences from a few sample pages about Notion, Obsidian, Logseq and spaced "
    "repetition. So the prose says nothing of Claude's, the facts are samples, and nothing is spent."
)
HINT = (
    "Reply in the thread (“as an email”, “now add Logseq”, “just run the researcher”), type a button's name "
    "(“Evidence”, “PDF”), start a new thread with @ (“@ what is spaced repetition?”), or “quit”."
)


def main():
    for number in (signal.SIGHUP, signal.SIGTERM):  # a closed window must stop the bot too
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    console = Console(highlight=False)
    console.width = min(console.width, 110)
    interactive = sys.stdin.isatty() and sys.stdout.isatty()
    console.print(Panel(SIMULATED, title="Demo", border_style="yellow"), "")
    with stage("claude" if interactive else "instant") as slack:
        viewer = ask(console, slack, QUESTION)
        if not interactive:
            return 0 if "Evidence" in viewer.thread.buttons else 1
        while line := read_line(console):
            if line.startswith("@"):
                viewer = ask(console, slack, line[1:].removeprefix("specialists").strip())
            else:
                act(viewer, line)
    return 0


def ask(console, slack, question):
    console.print(draw(Shown({"text": as_markup(f"@specialists {question}")})))
    viewer = Viewer(console, slack.mention(as_markup(question)))
    viewer.follow()
    return viewer


def act(viewer, line):
    thread = viewer.thread
    label = {label.lower(): label for label in thread.buttons}.get(line.lower())
    if label in ("👍", "👎"):
        thread.click(label)
        viewer.console.print("(Sent.)\n", style="dim")
        return
    if label:
        thread.click(label)
    else:
        thread.reply(as_markup(line))
    viewer.follow()


def read_line(console):
    """Empty when the person is done."""
    console.print(HINT, style="dim")
    try:
        while not (line := console.input("[bold green]You[/] > ").strip()):
            pass
    except (EOFError, KeyboardInterrupt):
        line = ""
    console.print()
    return "" if line.lower() in ("quit", "exit", "q") else line


def as_markup(text):
    return html.escape(text, quote=False)


if __name__ == "__main__":
    sys.exit(main())
