import re

import pytest

from specialists.failures import Failure
from tests.talk import passes_all, says, sets

QUESTION = "Compare Notion vs Obsidian"


def cells_of(result, subject):
    return [cell for cell in result["matrix"] if cell["subject"] == subject]


async def test_every_rated_cell_has_evidence_address_and_tier(talk, web):
    result = await talk.ask(QUESTION)

    assert result["chain"] == ["competitive-analyst", "formatter", "writer"]
    assert len(result["matrix"]) == 8
    for cell in result["matrix"]:
        assert cell["rating"] != "unknown"
        assert cell["evidence"] in result["text"]
        assert cell["url"] in web.requested
        assert cell["tier"] in ("primary", "secondary")


@pytest.mark.parametrize(
    "line",
    [
        "Obsidian (strong): Trust me on this one.",
        "Obsidian (strong): Obsidian has 77 million users [Doc 1:L1].",
        "Obsidian (strong): Obsidian is great [Doc 1:L999].",
        "Obsidian (superb): Obsidian is great [Doc 1:L1].",
        "",
    ],
)
async def test_a_rating_without_real_evidence_is_unknown(talk, claude, line):
    claude.behave("checker", passes_all)
    claude.behave("competitive-analyst", lambda _, honest: re.sub(r"(?m)^Obsidian.*", line, honest))
    result = await talk.ask(QUESTION)

    assert {(cell["rating"], cell["evidence"]) for cell in cells_of(result, "Obsidian")} == {
        ("unknown", None)
    }
    assert "unknown" not in {cell["rating"] for cell in cells_of(result, "Notion")}


@pytest.mark.parametrize("verdict", ["unsupported", "neutral"])
async def test_the_rating_itself_is_checked(talk, claude, verdict):
    def doubts_ratings(material, honest):
        return f"1: {verdict}\n2: judgement" if re.search(r"1: On .*, Notion is \w+:", material) else honest

    claude.behave("checker", doubts_ratings)
    result = await talk.ask(QUESTION)

    assert {cell["rating"] for cell in cells_of(result, "Notion")} == {"unknown"}


async def test_too_many_subjects_are_refused(talk, claude):
    claude.behave("planner", sets(subjects=[f"Tool {letter}" for letter in "ABCDEFGHI"]))
    with pytest.raises(Failure, match="up to 8 things at once, and this asks for 9"):
        await talk.ask(QUESTION)

    assert not claude.calls_of("competitive-analyst")


async def test_competitors_come_from_pages_and_never_from_memory(talk, claude):
    claude.behave("names", says("Obsidian\nEvernote"))
    result = await talk.ask("Alternatives to Notion")

    assert {cell["subject"] for cell in result["matrix"]} == {"Notion", "Obsidian"}
    assert not any("Evernote" in query for query in claude.queries)


async def test_with_no_competitor_found_it_says_so(talk, claude):
    claude.behave("names", says("NONE"))
    with pytest.raises(Failure, match="nothing to compare Notion with"):
        await talk.ask("Alternatives to Notion")


async def test_a_cell_whose_evidence_fails_tries_its_next_finding(talk, claude):
    def doubts_once(material, honest):
        return (
            "1: unsupported\n2: judgement" if re.search(r"2: On .*, Obsidian is \w+:", material) else honest
        )

    claude.behave("checker", doubts_once)
    result = await talk.ask(QUESTION)

    assert len(result["cut"]) == 4
    assert "unknown" not in {cell["rating"] for cell in result["matrix"]}


async def test_a_vendors_page_that_does_not_name_the_vendor_reaches_the_analyst(talk, claude, web):
    web.add(
        "https://notion.example/pricing", "<title>Plans</title><p>The Plus plan has a price of $11 a seat."
    )
    await talk.ask(QUESTION)

    assert any("$11" in call.material for call in claude.calls_of("competitive-analyst"))


async def test_a_garbled_plan_does_not_lose_the_subjects(talk, claude):
    claude.behave("planner", says("<plan>Notion</plan>"))

    assert {cell["subject"] for cell in (await talk.ask(QUESTION))["matrix"]} == {"Notion", "Obsidian"}


async def test_a_long_note_is_shared_out_and_each_part_sees_every_subject(talk, claude):
    await talk.ask("Write a report comparing Notion, Obsidian, Logseq and Anki")

    first, second = (
        call.material for call in claude.calls_of("competitive-analyst") if "Price:" in call.material
    )
    assert first.partition("</documents>")[0] == second.partition("</documents>")[0]
    assert "<rivals>\nObsidian\nAnki\n" in first + second
    assert {"Notion", "Obsidian"} <= {cell.subject for cell in talk.document.matrix if cell.evidence}
