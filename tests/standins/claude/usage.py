"""Counts tokens, and remembers cached prompts as the real API does."""

import json
import math
import time

CHARACTERS_PER_TOKEN = 4
SHORTEST_CACHED = 512
CACHE_SECONDS = 300
TOOL_TOKENS = 2200  # what declaring a web tool adds to the recorded prompts
RESULT_TOKENS = 1200  # with these, a search of five results takes the 9,000 to 12,000 tokens on record


def tokens_in(text):
    return math.ceil(len(text) / CHARACTERS_PER_TOKEN)


class PromptCache:
    def __init__(self):
        self._written = {}

    def opening_usage(self, body, ready_in):
        """The usage that a reply starts with. A prompt that it writes can be read `ready_in` seconds on."""
        system = body.get("system", "")
        total = tokens_in(_text(system) + "".join(_text(message["content"]) for message in body["messages"]))
        total += tokens_in(json.dumps(body.get("output_config", {}).get("format", "")))
        total += TOOL_TOKENS * bool(body.get("tools"))
        written, read = self._look_up(body, ready_in) if isinstance(system, list) else (0, 0)
        return {
            "input_tokens": total - written - read,
            "cache_creation_input_tokens": written,
            "cache_read_input_tokens": read,
            "cache_creation": {"ephemeral_5m_input_tokens": written, "ephemeral_1h_input_tokens": 0},
            "output_tokens": 1,
            "service_tier": "standard",
            "inference_geo": "not_available",
        }

    def _look_up(self, body, ready_in):
        marks = [end for end, block in enumerate(body["system"], 1) if "cache_control" in block]
        prefix = _text(body["system"][: max(marks, default=0)])
        tokens = tokens_in(prefix) + TOOL_TOKENS * bool(body.get("tools"))
        if not marks or tokens < SHORTEST_CACHED:
            return 0, 0
        settings = [body.get(name) for name in ("model", "tools", "thinking", "output_config")]
        key, now = hash((json.dumps(settings), prefix)), time.monotonic()
        ready, expires = self._written.get(key, (0, 0))
        if expires < now:
            ready = now + ready_in
        self._written[key] = ready, now + CACHE_SECONDS
        return (0, tokens) if ready <= now < expires else (tokens, 0)


def _text(content):
    return content if isinstance(content, str) else "".join(block.get("text", "") for block in content)
