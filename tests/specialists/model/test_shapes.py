import json
from contextlib import suppress
from typing import Literal

import pytest
from anthropic import transform_schema
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from specialists.model.failures import Garbled
from specialists.model.parameters import request_body
from specialists.model.prompt import Prompt
from specialists.model.shapes import read_shape


class Beat(BaseModel):
    role: Literal["hook", "peak"]


class Story(BaseModel):
    title: str
    framework: Literal["SCQA", "three-act"] | None = None
    beats: tuple[Beat, ...] = ()


SCHEMA = transform_schema(Story)


def read(text):
    return read_shape(text, Story, SCHEMA)


def test_choices_are_read_in_any_case_and_other_text_is_left_alone():
    story = read('{"title": "scqa", "framework": "scqa", "beats": [{"role": "HOOK"}]}')
    assert story == Story(title="scqa", framework="SCQA", beats=(Beat(role="hook"),))


@given(st.text(), st.sampled_from(["%s", "```json\n%s\n```", "Here it is: %s Hope that {helps}."]))
def test_wrapping_changes_nothing(title, wrapping):
    assert read(wrapping % json.dumps({"title": title})).title == title


@pytest.mark.parametrize(
    "text",
    [
        "",
        "null",
        "[]",
        '{"title": "cut',
        '{"title": 3}',
        '{"a":' * 9999,
    ],
    ids=lambda text: text[:20],
)
def test_nonsense_is_garbled(text):
    with pytest.raises(Garbled):
        read(text)


@given(st.text('{}[]":, titlebas0\\'))
def test_any_text_gives_a_shape_or_is_garbled(text):
    with suppress(Garbled):
        assert isinstance(read(text), Story)


@pytest.mark.parametrize(
    ("model", "effort"),
    [
        ("claude-opus-6", "low"),
        ("claude-haiku-4-5-20251001", None),
        ("claude-3-7-sonnet-latest", None),
        ("smollm2", None),
    ],
)
def test_other_models_get_only_what_they_take(model, effort):
    body = request_body(
        Prompt("story", "# Storyteller", "Tell it.", 100), model, schema=transform_schema(Beat)
    )
    assert "thinking" not in body
    assert body["output_config"].get("effort") == effort


def test_a_bad_field_that_is_optional_is_left_out():
    assert read('{"title": "x", "framework": "epic"}') == Story(title="x")
