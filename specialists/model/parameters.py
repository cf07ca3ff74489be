"""A prompt as the body of a Messages request, set for the lowest latency that its model allows."""

import json
import re
from typing import Any

from specialists.model.prompt import Prompt

Json = dict[str, Any]

THINKING_TOKENS = 2000  # thinking counts against max_tokens, and must not crowd out the reply
_GENERATION = re.compile(r"claude-[a-z]+-(\d+)")


def request_body(prompt: Prompt, model: str, *, schema: Json | None = None, tool: Json | None = None) -> Json:
    body: Json = {
        "model": model,
        "stream": True,
        "max_tokens": prompt.max_tokens,
        "system": [{"type": "text", "text": prompt.instructions, "cache_control": {"type": "ephemeral"}}],
        "messages": [{"role": "user", "content": _content(prompt)}],
    }
    _hurry(body)
    if schema:
        _constrain(body, schema)
    if tool:
        body["tools"] = [tool]
    return body


def _content(prompt: Prompt) -> str | list[Json]:
    if not prompt.shared:
        return _sendable(prompt.material)
    return [
        {"type": "text", "text": _sendable(prompt.shared), "cache_control": {"type": "ephemeral"}},
        {"type": "text", "text": _sendable(prompt.material)},
    ]


def _sendable(material: str) -> str:
    """The API takes neither an empty message nor half of a surrogate pair."""
    return material.encode(errors="replace").decode().strip() or "(nothing)"


def _hurry(body: Json) -> None:
    """Older and foreign models are left alone: they may reject these settings, and think only on request."""
    generation = _GENERATION.search(body["model"])
    if not generation or int(generation[1]) < 5:
        return
    body["output_config"] = {"effort": "low"}
    if "claude-haiku-5-5" in body["model"]:
        body["thinking"] = {"type": "disabled"}
    else:
        body["max_tokens"] += THINKING_TOKENS


def _constrain(body: Json, schema: Json) -> None:
    body.setdefault("output_config", {})["format"] = {"type": "json_schema", "schema": schema}
    if "claude" not in body["model"]:
        # Other servers ignore `output_config`, so their models have to be told.
        example = json.dumps(_example(schema, schema.get("$defs", {})))
        told = f"Reply with one JSON object, and nothing else. It has at least this: {example}"
        body["system"].append({"type": "text", "text": told})
        body["messages"][0]["content"] += "\n\nReply with the JSON object only."


def _example(schema: Json, definitions: Json) -> Any:
    """A small model recites a schema, and fills every optional field that it is shown."""
    match schema := resolved(schema, definitions):
        case {"enum": choices}:
            return f"one of: {', '.join(map(str, choices))}"
        case {"properties": fields}:
            return {name: _example(fields[name], definitions) for name in schema.get("required", ())}
        case {"items": item}:
            return [_example(item, definitions)]
    return {"boolean": True, "integer": 1, "number": 1}.get(schema.get("type", ""), "...")


def resolved(schema: Json, definitions: Json) -> Json:
    named: Json = definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
    return named
