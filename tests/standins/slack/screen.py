"""A message or view as a person sees it."""

import re
import time
from dataclasses import dataclass

from tests.standins.slack.blocks import walk
from tests.standins.slack.workspace import BOT_USER

TOKEN = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
FENCED = re.compile(r"```\n?(.*?)\n?```", re.DOTALL)


def wait_for(predicate, timeout=20, describe=lambda: ""):
    """Poll until the predicate gives something true, and return that."""
    deadline = time.monotonic() + timeout
    while not (result := predicate()):
        if time.monotonic() > deadline:
            raise AssertionError(f"Still not so after {timeout} s.\n{describe()}")
        time.sleep(0.02)
    return result


def from_markup(text):
    shown = TOKEN.sub(lambda token: token[2] or token[1], text)
    return shown.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def markers(items):
    """The number or bullet of each item in a list, after its indentation."""
    numbers = enumerate(items["elements"], items.get("offset", 0) + 1)
    margin = "    " * items.get("indent", 0)
    return [margin + (f"{number}." if items["style"] == "ordered" else "•") for number, _ in numbers]


def read(node):
    """The words of a block, without its controls."""
    kind = node["type"]
    children = [] if kind in ("actions", "context_actions") else [read(c) for c in node.get("elements", [])]
    match kind:
        case "mrkdwn" | "markdown":
            return from_markup(node["text"])
        case "rich_text_section" | "rich_text_quote" | "rich_text_preformatted":
            return "".join(children)
        case "rich_text_list":
            return "\n".join(
                f"{marker} {child}" for marker, child in zip(markers(node), children, strict=True)
            )
        case "divider":
            return "———"
        case "table":
            return "\n".join(" | ".join(map(read, row)) for row in node["rows"])
        case "header" | "section" | "input":
            parts = [node.get("text") or node.get("label"), *node.get("fields", [])]
            return "\n".join(read(part) for part in parts if part)
    return node.get("text") or node.get("title") or node.get("url") or "\n".join(children)


@dataclass(frozen=True)
class Shown:
    raw: dict

    @property
    def ts(self):
        return self.raw.get("ts")

    @property
    def from_bot(self):
        return self.raw.get("user") == BOT_USER

    @property
    def blocks(self):
        return self.raw.get("blocks") or []

    @property
    def text(self):
        if not self.blocks:
            return from_markup(self.raw.get("text", ""))
        return "\n".join(filter(None, map(read, self.blocks)))

    @property
    def links(self):
        marked = [
            t[1].replace("&amp;", "&") for t in self._tokens(not self.blocks) if t[1].startswith("http")
        ]
        return [node["url"] for node in walk(self.blocks) if node.get("type") == "link"] + marked

    @property
    def pings(self):
        """Whom it notifies."""
        live = [node for node in walk(self.blocks) if node.get("type") in ("user", "broadcast")]
        marked = [t[1] for t in self._tokens(True) if t[1].startswith(("@", "!")) and t[1][:5] != "!date"]
        return [node.get("user_id") or node["range"] for node in live] + marked

    @property
    def table(self):
        tables = [block for block in self.blocks if block["type"] == "table"]
        return [[read(cell) for cell in row] for table in tables for row in table["rows"]]

    @property
    def code(self):
        """The text of each code block."""
        if not self.blocks:
            return [from_markup(code) for code in FENCED.findall(self.raw.get("text", ""))]
        return [read(node) for node in walk(self.blocks) if node.get("type") == "rich_text_preformatted"]

    @property
    def reactions(self):
        return [reaction["name"] for reaction in self.raw.get("reactions", [])]

    @property
    def buttons(self):
        """The labels of its buttons and of the options in its menus."""
        return [label for label, _ in self.controls()]

    @property
    def chosen(self):
        """What each of its menus is set to."""
        return [
            node["initial_option"]["text"]["text"] for node in walk(self.blocks) if "initial_option" in node
        ]

    def controls(self):
        """Each label, with the action that Slack reports when it is chosen."""
        for number, block in enumerate(self.blocks):
            for node in walk(block):
                action = {"type": node.get("type"), "action_id": node.get("action_id")}
                action["block_id"] = block.get("block_id", f"auto{number}")
                for option in node.get("options", []):
                    yield option["text"]["text"], action | {"selected_option": option}
                thumbs = [node[side] for side in ("positive_button", "negative_button") if side in node]
                for button in [node] if node.get("type") == "button" else thumbs:
                    yield (
                        button["text"]["text"],
                        action | {k: button[k] for k in ("text", "value") if k in button},
                    )

    def action(self, label):
        assert label in self.buttons, f"There is no {label!r} among {self.buttons}."
        return next(action for name, action in self.controls() if name == label)

    def _tokens(self, with_text):
        marked = [node["text"] for node in walk(self.blocks) if node.get("type") in ("mrkdwn", "markdown")]
        return TOKEN.finditer("\n".join([*marked, self.raw.get("text", "") if with_text else ""]))

    def __repr__(self):
        return f"{self.text!r} {self.buttons or ''}".strip()
