"""One reply as content blocks, with its stop reason and usage."""

import json
import secrets
from dataclasses import dataclass, field

from tests.standins.claude.usage import CHARACTERS_PER_TOKEN, RESULT_TOKENS, tokens_in

REFUSAL = {"type": "refusal", "category": "reasoning_extraction", "explanation": "This request was blocked."}


@dataclass
class Turn:
    model: str
    max_tokens: int
    opening: dict  # the usage in `message_start`
    blocks: list = field(default_factory=list)
    stop_reason: str = "end_turn"
    output_tokens: int = 0
    thinking_tokens: int = 0
    reread_tokens: int = 0
    tool_uses: dict | None = None

    def think(self, tokens):
        self.thinking_tokens = self.output_tokens = min(tokens, self.max_tokens)
        self.blocks.append({"type": "thinking", "thinking": "", "signature": secrets.token_urlsafe(48)})

    def say(self, text):
        room = (self.max_tokens - self.output_tokens) * CHARACTERS_PER_TOKEN
        if len(text) > room:
            text, self.stop_reason = text[:room], "max_tokens"
        self.output_tokens += tokens_in(text)
        if text:
            self.blocks.append({"type": "text", "text": text})

    def use(self, name, arguments):
        block = {"type": "server_tool_use", "id": f"srvtoolu_{secrets.token_hex(12)}", "name": name}
        self.blocks.append(block | {"input": arguments})
        self.output_tokens += tokens_in(json.dumps(arguments))
        return self.blocks[-1]

    def result(self, use, content):
        """A tool's result. The model then reads the whole prompt again, with the result."""
        kind = f"{use['name']}_tool_result"
        self.blocks.append(
            {"type": kind, "tool_use_id": use["id"], "content": content, "caller": {"type": "direct"}}
        )
        searched = isinstance(content, list)
        self.tool_uses = {
            "web_search_requests": int(searched),
            "web_fetch_requests": int(use["name"] == "web_fetch"),
        }
        prompt = sum(count for name, count in self.opening.items() if name.endswith("input_tokens"))
        self.reread_tokens = prompt + (RESULT_TOKENS * len(content) if searched else tokens_in(str(content)))

    @property
    def ending(self):
        details = REFUSAL if self.stop_reason == "refusal" else None
        return {"stop_reason": self.stop_reason, "stop_sequence": None, "stop_details": details}

    @property
    def usage(self):
        usage = {name: count for name, count in self.opening.items() if name.endswith("input_tokens")}
        usage["input_tokens"] += self.reread_tokens
        usage["output_tokens"] = self.output_tokens
        if self.blocks and self.blocks[0]["type"] == "thinking":
            usage["output_tokens_details"] = {"thinking_tokens": self.thinking_tokens}
        return usage | ({"server_tool_use": self.tool_uses} if self.tool_uses else {})

    def message(self):
        head = {"model": self.model, "id": f"msg_{secrets.token_hex(12)}", "type": "message"}
        body = {"role": "assistant", "content": self.blocks, "usage": self.opening | self.usage}
        return head | body | self.ending
