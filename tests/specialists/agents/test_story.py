import re

import pytest

from tests.talk import says

PAGE = (
    "# Tinymind\nTinymind runs small language models on phones. "
    "Rivals of Tinymind have committed to on-device models. Tinymind drains the battery of older phones."
)
NOTES = (
    "Tinymind runs small language models on phones [1:1]. "
    "Rivals of Tinymind have committed to on-device models [1:2]. "
    "Tinymind drains the battery of older phones [1:3]."
)
STORY = (
    "Framework: three-act\nhook: S2\nresolution: S1, S2, S77\nleft out S3: a side issue\n\n"
    "Can it be done? Rivals have already answered that [S2]."
)
QUESTION = "Make the case for Tinymind as a story"
ENDING = "Tinymind runs small language models on phones [1:1]."


@pytest.fixture
async def talk(scripted):
    talk = await scripted(PAGE)
    talk.claude.behave("researcher", says(NOTES))
    talk.claude.behave("data-analyzer", says("Phones suffer for it [S1, S3].\nIt is a race [S1, S2]."))
    talk.claude.behave("storyteller", says(STORY))
    return talk


async def test_a_story_has_its_record_and_follows_its_arc(talk):
    result = await talk.ask(QUESTION)

    assert result["chain"] == ["researcher", "formatter", "data-analyzer", "storyteller", "writer"]
    assert result["story"] == {
        "framework": "three-act",
        "included": [{"id": "S2", "role": "hook"}, {"id": "S1", "role": "resolution"}],
        "omitted": [{"id": "S3", "reason": "a side issue"}],
    }
    assert result["text"].index("Rivals") < result["text"].index("Tinymind runs")


async def test_the_storys_rhetoric_reaches_neither_the_writer_nor_the_document(talk):
    result = await talk.written(f"Rivals of Tinymind have already answered that [1:2].\n{ENDING}", QUESTION)

    assert "already answered" not in talk.claude.calls_of("writer")[0].material
    assert "already answered" not in result["text"]


async def test_beside_the_sources_the_writer_gets_only_what_the_story_includes(talk):
    await talk.ask(QUESTION)

    briefing = talk.claude.calls_of("writer")[0].material.partition("</documents>")[2]
    assert "hook: Rivals of Tinymind have committed to on-device models. [1:2-2]" in briefing
    assert "It is a race" in briefing
    assert not re.search("battery|Phones suffer", briefing)


async def test_a_named_framework_wins(talk):
    result = await talk.ask(f"{QUESTION}, using kishotenketsu")

    assert result["story"]["framework"] == "kishōtenketsu"


async def test_a_story_without_a_record_leaves_nothing_out(talk):
    talk.claude.behave("storyteller", says("Once upon a time there was a phone."))
    result = await talk.ask(QUESTION)

    assert [each["id"] for each in result["story"]["included"]] == ["S1", "S2", "S3"]


async def test_remarks_in_the_record_lose_no_finding(talk):
    talk.claude.behave("storyteller", says("Hook: S2 (the rivals, 9 of them)\npeak: S1 and S3 - the turn"))
    result = await talk.ask(QUESTION)

    assert [each["role"] for each in result["story"]["included"]] == ["hook", "peak", "peak"]
