"""One reply, put together from the events of its stream.

The events stay plain dictionaries: they cost less than the SDK's snapshots, and can be sent back as they are.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, field

from specialists.model.failures import Garbled, Refused, Unavailable
from specialists.model.parameters import Json

CHARACTERS_PER_TOKEN = 4


@dataclass
class Transcript:
    on_text: Callable[[str], None] | None = None
    on_block: Callable[[Json], None] | None = None  # called with each block once it is whole
    model: str = ""  # empty until the reply starts
    blocks: list[Json] = field(default_factory=list)
    stop_reason: str | None = None
    _usage: Json = field(default_factory=dict)
    _open: dict[int, Json] = field(default_factory=dict)
    _characters: int = 0

    def add(self, event: Json) -> None:
        match event["type"]:
            case "content_block_delta":
                self._extend(self._open[event["index"]], event["delta"])
            case "content_block_start":
                self._open[event["index"]] = event["content_block"]
            case "content_block_stop":
                self._close(self._open.pop(event["index"]))
            case "message_start":
                self.model = event["message"]["model"]
                self._count(event["message"])
            case "message_delta":
                self.stop_reason = event["delta"].get("stop_reason")
                self._count(event)

    @property
    def text(self) -> str:
        return "".join(block["text"] for block in self.blocks if block["type"] == "text")

    @property
    def is_cut(self) -> bool:
        return self.stop_reason in ("max_tokens", "model_context_window_exceeded")

    @property
    def usage(self) -> Json:
        """As the server counted it or, for a stream that never got that far, by what came through."""
        usage = {"input_tokens": 0, "output_tokens": 0} | self._usage
        if self.stop_reason:
            return usage
        searches = sum(
            block["type"] == "web_search_tool_result" and isinstance(block["content"], list)
            for block in self.blocks
        )
        return usage | {
            "output_tokens": max(usage["output_tokens"], self._characters // CHARACTERS_PER_TOKEN),
            "server_tool_use": {"web_search_requests": searches},
        }

    def verify(self) -> None:
        """All of these come with status 200."""
        match self.stop_reason:
            case None:
                raise Unavailable("The model's reply broke off")
            case "refusal":
                raise Refused
            case "schema_enforcement_failed":
                raise Garbled("could not be held to its shape")

    def _extend(self, block: Json, delta: Json) -> None:
        for name in ("text", "thinking", "signature", "partial_json"):
            if name in delta:
                block[name] = block.get(name, "") + delta[name]
        if text := delta.get("text"):
            self._characters += len(text)
            if self.on_text:
                self.on_text(text)

    def _close(self, block: Json) -> None:
        if (arguments := block.pop("partial_json", "")).endswith("}"):  # max_tokens can cut them short
            block["input"] = json.loads(arguments)
        self.blocks.append(block)
        if self.on_block:
            self.on_block(block)

    def _count(self, holder: Json) -> None:
        self._usage |= {
            name: count for name, count in (holder.get("usage") or {}).items() if count is not None
        }
