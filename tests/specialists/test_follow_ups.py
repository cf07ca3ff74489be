"""Long and messy threads."""

import asyncio
import re

import pytest

from specialists.failures import Failure
from tests.talk import addresses, says, sets

COMPARE = "Compare Notion vs Obsidian"


def lacks_the_answer(material, honest):
    return "SEARCH" if "the one word SEARCH" in material else honest


def rows(result):
    return list(dict.fromkeys(cell["dimension"] for cell in result["matrix"]))


def roles(claude):
    return {call.role for call in claude.calls}


@pytest.fixture
def sales(tmp_path):
    (tmp_path / "sales.csv").write_text("region,amount\nNorth,10\nNorth,30\nSouth,25\n")
    return tmp_path / "sales.csv"


async def test_a_failed_follow_up_says_so_and_does_not_hide_the_document(talk, claude):
    await talk.ask(COMPARE)
    claude.fail("search_off", role="search", times=None)
    with pytest.raises(Failure, match=r"(?i)search"):
        await talk.ask("now add Logseq")
    claude.calls.clear()

    assert (await talk.ask("shorter"))["matrix"]
    assert roles(claude) == {"router", "writer", "checker"}


async def test_a_question_on_a_table_gets_a_new_query_and_no_search(talk, claude, sales):
    await talk.ask("Analyse this table", files=[sales])
    claude.behave("writer", lacks_the_answer)
    claude.calls.clear()
    await talk.ask("where does the North total come from?")

    assert "queries" in roles(claude)
    assert not roles(claude) & {"search", "researcher"}
    assert talk.document.format == "answer"


async def test_a_story_from_a_table_reuses_its_figures(talk, claude, sales):
    before = await talk.ask("Analyse this table", files=[sales])
    claude.behave("router", sets(route="story", intent="extend", needs_web=False))
    claude.calls.clear()
    after = await talk.ask("make that a story")

    assert not claude.calls_of("queries")
    assert after["findings"][0] == before["findings"][0]


async def test_a_small_question_gets_a_small_answer_and_does_not_replace_the_document(talk, claude):
    await talk.ask(COMPARE)
    claude.behave("writer", lacks_the_answer)
    await talk.ask("where does Logseq come from?")
    assert talk.document.format == "answer"

    assert (await talk.ask("shorter"))["matrix"]


@pytest.mark.parametrize("between", [[], ["shorter"]])
async def test_a_correction_keeps_the_file(talk, claude, tmp_path, between):
    (tmp_path / "pilot.md").write_text("The Kestrel pilot cost 8,400 euros in licences.")
    await talk.ask("Summarise this file", files=[tmp_path / "pilot.md"])
    for text in between:
        await talk.ask(text)
    claude.behave("router", sets(route="research", intent="correct", needs_web=False))

    assert "8,400" in (await talk.ask("I meant only the costs"))["text"]
    assert "search" not in roles(claude)


async def test_a_correction_during_a_run_keeps_earlier_wishes_and_is_no_source(talk, claude):
    with claude.hold("researcher") as hold:
        run = asyncio.create_task(talk.ask("Tell me about Notion"))
        await hold.reached()
        for message in ("make it an email", "I meant Obsidian", "no, I meant Logseq"):
            await talk.interject(message)
    result = await run

    assert talk.document.format == "email"
    assert "Pasted notes" not in {finding["source"] for finding in result["findings"]}


async def test_a_later_choice_of_sources_applies_to_what_was_already_read(talk, claude):
    assert "toolbench" in (await talk.ask(COMPARE))["text"]
    claude.behave("router", sets(route="direct", intent="rewrite", never_sites=["toolbench.example"]))
    result = await talk.ask("again, without that blog")

    assert result["matrix"]
    assert not any("toolbench" in url for url in addresses(result["text"]))


async def test_raw_notes_can_be_written_up_without_paying_for_them_again(talk, claude):
    await talk.ask("just run the researcher on spaced repetition")
    claude.calls.clear()
    await talk.ask("make it an email")

    assert roles(claude) == {"router", "writer", "checker"}


@pytest.mark.parametrize(
    "question", [COMPARE, "Tell me about Notion", "Make the case for spaced repetition as a story"]
)
async def test_a_wish_is_written_and_checked_once_from_the_same_evidence(talk, claude, question):
    await talk.ask(question)
    claude.calls.clear()
    result = await talk.ask("Make it an email for executives, please")

    assert (result["chain"], talk.document.format) == (["writer"], "email")
    assert len(result["narration"]) == len(claude.calls_of("writer")) == 1
    assert roles(claude) == {"router", "writer", "checker"}


async def test_a_change_of_language_lasts(talk, claude):
    await talk.ask(COMPARE)
    for wish in ("in German please", "shorter"):
        await talk.ask(wish)
        assert "<language>\nde" in claude.calls_of("writer")[-1].material


async def test_the_askers_situation_lasts(talk):
    await talk.ask("Notion or Obsidian for 40 seats?")

    assert "40 × $" in (await talk.ask("now add Logseq"))["text"]


async def test_another_subject_is_all_that_is_searched_for(talk, claude):
    before = await talk.ask(COMPARE)
    claude.queries.clear()
    after = await talk.ask("now add Logseq")

    assert {query.split()[0] for query in claude.queries} == {"Logseq"}
    assert {cell["subject"] for cell in after["matrix"]} == {"Notion", "Obsidian", "Logseq"}
    assert rows(after) == rows(before)


@pytest.mark.parametrize("between", [[], ["shorter"]])
async def test_three_criteria_are_added_to_the_rows_and_searched_for(talk, claude, between):
    before = await talk.ask(COMPARE)
    for text in between:
        await talk.ask(text)
    claude.queries.clear()
    after = await talk.ask("add export, encryption and phone support as criteria")

    assert rows(after) == [*rows(before), "export", "encryption", "phone support"]
    assert all(f"| {row} |" in after["text"] for row in rows(after))
    assert any("encryption" in query for query in claude.queries)


async def test_a_row_that_is_dropped_stays_out_until_it_is_asked_for_again(talk, claude):
    assert "Collaboration" in rows(await talk.ask(COMPARE))
    claude.calls.clear()
    dropped = await talk.ask("drop the collaboration row")
    assert roles(claude) == {"router", "writer", "checker"}

    for result in (dropped, await talk.ask("now add Logseq")):
        assert len(rows(result)) == 3
        assert "| Collaboration |" not in result["text"]
    assert "Collaboration" in rows(await talk.ask("add Collaboration as a row"))


async def test_a_source_that_is_distrusted_by_its_number_goes_and_can_come_back(talk):
    def sites(result):
        listed = result["text"].rpartition("Sources")[2]
        return dict(re.findall(r"(?m)^(\d+)\. .*?https://([^/]+)", listed))

    site = sites(await talk.ask(COMPARE))["2"]
    without = await talk.ask("I don't trust source 2")
    assert sites(without)
    assert site not in sites(without).values()

    assert site in sites(await talk.ask(f"{site} is fine after all")).values()


@pytest.mark.parametrize(
    "follow_up",
    [
        "shorter",
        "now add Logseq",
        "analyse that",
        "where does the price come from?",
        "where does the zeppelin come from?",
        "Tell me about Obsidian",
        "just run the researcher",
        "just run the researcher on Obsidian",
    ],
)
async def test_a_banned_site_stays_out_of_follow_ups(talk, claude, follow_up):
    assert "toolbench.example/" in (await talk.ask(COMPARE))["text"]
    claude.calls.clear()
    for text in ("I don't trust toolbench.example", follow_up, "Tell me about Notion"):
        await talk.ask(text)

    assert [call.role for call in claude.calls if "toolbench.example/" in call.material] == []


@pytest.mark.parametrize("follow_up", ["shorter", "where does the price come from?"])
async def test_a_ban_holds_although_its_own_run_failed(talk, claude, follow_up):
    await talk.ask(COMPARE)
    claude.fail("refusal", role="competitive-analyst")
    with pytest.raises(Failure):
        await talk.ask("I don't trust toolbench.example")
    claude.calls.clear()
    await talk.ask(follow_up)

    assert [call.role for call in claude.calls if "toolbench.example/" in call.material] == []


async def test_why_something_was_left_out_is_answered_from_the_record(talk, claude):
    await talk.ask(COMPARE)
    await talk.ask("drop the collaboration row")
    claude.calls.clear()
    result = await talk.ask("why was collaboration left out?")

    assert "the asker ruled it out" in result["text"]
    assert not roles(claude) & {"planner", "search", "researcher"}


async def test_the_record_names_pages_that_were_dropped_or_not_read(talk, claude, web):
    web.add("https://obsidian.example/pricing", status=500)
    claude.behave("competitive-analyst", lambda *_: "keep: 1\ngap: Phone support")
    await talk.ask(COMPARE)
    await talk.ask("why was that left out?")

    record = claude.calls_of("writer")[-1].material.partition("<record>")[2]
    assert all(
        words in record for words in ("off the point", "Obsidian pricing: ", "Phone support: not found")
    )


async def test_a_question_that_the_saved_sources_answer_searches_nothing(talk, claude):
    await talk.ask(COMPARE)
    claude.calls.clear()
    result = await talk.ask("where does the price come from?")

    assert (result["route"], result["narration"]) == ("direct", [])
    assert addresses(result["text"])
    assert roles(claude) == {"router", "writer", "checker"}


@pytest.mark.parametrize("before", [[COMPARE], [COMPARE, "shorter"], [COMPARE, "analyse that"], []])
async def test_a_question_that_they_do_not_answer_searches(talk, claude, tmp_path, before):
    (tmp_path / "pilot.md").write_text("The Kestrel pilot cost 8,400 euros in licences.")
    for text in before or ["Summarise this file"]:
        await talk.ask(text, files=[] if before else [tmp_path / "pilot.md"])
    claude.behave("planner", says("search: spaced repetition"))
    claude.behave("researcher", says("note: The forgetting curve is explained."))
    result = await talk.ask("where does the forgetting curve come from?")

    assert (claude.queries[-1], result["chain"]) == (
        "spaced repetition",
        ["researcher", "formatter", "writer"],
    )
    assert "forgetting curve" in claude.calls_of("writer")[-1].material.partition("</documents>")[0]
