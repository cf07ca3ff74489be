"""A reply as a pydantic model, forgiving the slips that leave its meaning plain."""

import json
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from specialists.model.failures import Garbled
from specialists.model.parameters import Json

Shape = TypeVar("Shape", bound=BaseModel)


def read_shape(text: str, shape: type[Shape], schema: Json) -> Shape:
    """The first JSON object in the text, which may have a code fence or chatter around it."""
    try:
        value, _ = json.JSONDecoder().raw_decode(text, max(text.find("{"), 0))
        return _validated(_respelled(value, schema, schema.get("$defs", {})), shape)
    except (json.JSONDecodeError, RecursionError, ValidationError) as error:
        raise Garbled("was not in the shape that it was asked for") from error


def _validated(value: Any, shape: type[Shape]) -> Shape:
    """A bad field is left out, so that it spoils the rest only if it is required."""
    try:
        return shape.model_validate(value)
    except ValidationError as error:
        bad = {name for problem in error.errors() for name in problem["loc"][:1]}
        return shape.model_validate(
            {name: value[name] for name in value if name not in bad} if bad else value
        )


def _respelled(value: Any, schema: Json, definitions: Json) -> Any:
    """The value with each choice spelled as the schema spells it: even Claude varies their case."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    for option in schema.get("anyOf", ()):
        value = _respelled(value, option, definitions)
    if isinstance(value, dict):
        fields = schema.get("properties", {})
        return {name: _respelled(item, fields.get(name, {}), definitions) for name, item in value.items()}
    if isinstance(value, list):
        return [_respelled(item, schema.get("items", {}), definitions) for item in value]
    choices = {str(choice).casefold(): choice for choice in schema.get("enum", ())}
    return choices.get(value.casefold(), value) if isinstance(value, str) else value
