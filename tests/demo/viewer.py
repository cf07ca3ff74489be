"""Shows a thread as it happens."""

import tempfile
import time
from pathlib import Path

from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from tests.demo.drawing import draw, without_progress

# Nothing in Slack says that a bot has finished, unless its reply is a document or a failure.
ENDINGS = {"Evidence", "Retry"}
AFTER_A_REPLY = 3  # seconds of quiet
WITHOUT_A_REPLY = 10


class Viewer:
    def __init__(self, console, thread):
        self.console, self.thread = console, thread
        self._shown = set()

    def follow(self):
        """Until the bot has had its say. Ctrl-C stops the run."""
        try:
            self._follow()
        except KeyboardInterrupt:
            self.thread.reply("stop")
            self._follow()

    def _follow(self):
        before = len(self._shown)
        # With nobody there to ask again, only an ending will do.
        quiet, silence = (AFTER_A_REPLY, WITHOUT_A_REPLY) if self.console.is_terminal else (60, 60)
        deadline = time.monotonic() + silence
        with Live(spinner := Spinner("dots"), console=self.console, transient=True):
            while time.monotonic() < deadline:
                news = self._show_files() + self._show_replies()
                if any(ENDINGS & set(getattr(item, "buttons", ())) for item in news):
                    return
                working = [reply for reply in self.thread.replies if "Stop" in reply.buttons]
                if news or working:
                    deadline = time.monotonic() + quiet
                _, progress, preview = [*(working[-1].text if working else "").split("\n", 2), "", ""][:3]
                line = Text(f"{progress} (Ctrl-C stops the run)".strip(), "dim")
                spinner.update(text=Text.assemble(line, f"\n{preview}".rstrip()))
                time.sleep(0.05)
        if len(self._shown) == before:
            self.console.print("(The bot does not answer that.)\n", style="dim")

    def _show_files(self):
        files = [file for file in self.thread.files if file.id not in self._shown]
        for file in files:
            self._shown.add(file.id)
            path = Path(tempfile.mkdtemp(prefix="specialists-demo-"), Path(file.name).name)
            path.write_bytes(file.content)
            self.console.print(Text(f"The bot sent a file: {path}\n", "cyan"), soft_wrap=True)
        return files

    def _show_replies(self):
        replies = [r for r in self.thread.replies + self.thread.ephemeral if r.ts not in self._shown]
        for reply in replies:
            self._shown.add(reply.ts)
            self.console.print(draw(without_progress(reply)))
        return replies
