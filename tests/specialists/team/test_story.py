import pytest

from tests.talk import passes_all, says

PAGES = {
    "https://tinymind.example/about": (
        "# Tinymind\nTinymind runs small language models on phones. "
        "Rivals of Tinymind have committed to on-device models. Tinymind drains the battery of older phones."
    )
}
NOTES = (
    "Tinymind runs small language models on phones [Doc 1:L1]. "
    "Rivals of Tinymind have committed to on-device models [Doc 1:L2]. "
    "Tinymind drains the battery of older phones [Doc 1:L3]."
)
STORY = (
    "Framework: three-act\nhook: S2\nresolution: S1, S2, S77\nleft out S3: a side issue\n\n"
    "Can it be done? Rivals have already answered that [S2]."
)
QUESTION = "Make the case for Tinymind as a story"
ENDING = "Tinymind runs small language models on phones [S1]."


@pytest.fixture
async def talk(talk_about):
    talk = await talk_about(PAGES)
    talk.claude.behave("researcher", says(NOTES))
    talk.claude.behave("data-analyzer", says("Phones suffer for it [S1, S3]."))
    talk.claude.behave("storyteller", says(STORY))
    talk.claude.behave("rewrite", says(""))
    return talk


async def test_a_story_has_its_record_and_ends_in_its_bottom_line(talk):
    talk.claude.behave(
        "writer", says(f"# Tinymind\nRivals of Tinymind have committed to on-device models [S2].\n{ENDING}")
    )
    result = await talk.ask(QUESTION)

    assert result["chain"] == ["researcher", "formatter", "data-analyzer", "storyteller", "writer"]
    assert result["story"] == {
        "framework": "three-act",
        "included": [{"id": "S2", "role": "hook"}, {"id": "S1", "role": "resolution"}],
        "omitted": [{"id": "S3", "reason": "a side issue"}],
    }
    assert result["text"].index("Rivals") < result["text"].index("**Bottom line:** Tinymind runs")


async def test_the_storys_rhetoric_reaches_neither_the_writer_nor_the_document(talk):
    talk.claude.behave("writer", says(f"Rivals of Tinymind have already answered that [S2].\n{ENDING}"))
    result = await talk.ask(QUESTION)

    assert "already answered" not in talk.claude.calls_of("writer")[0].material
    assert "already answered" not in result["text"]


async def test_what_the_story_left_out_cannot_be_cited(talk):
    talk.claude.behave("checker", passes_all)
    talk.claude.behave("writer", says(f"Tinymind drains the battery of older phones [S3].\n{ENDING}"))
    result = await talk.ask(QUESTION)

    material = talk.claude.calls_of("writer")[0].material
    assert "battery" not in material
    assert "Phones suffer" not in material
    assert "battery" not in result["text"]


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
