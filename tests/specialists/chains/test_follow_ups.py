"""Long and messy threads."""

import asyncio

import pytest

from specialists.failures import Failure
from tests.talk import addresses, id_of, passes_all, says, sets

COMPARE = "Compare Notion vs Obsidian"


def roles(claude):
    return {call.role for call in claude.calls}


def lacks_the_answer(material, honest):
    return "" if "follow-up to a document" in material else honest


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
    after = await talk.ask("make that a story")

    assert len(claude.calls_of("queries")) == 1
    assert after["findings"] == before["findings"]


async def test_a_small_question_gets_a_small_answer_and_does_not_replace_the_document(talk, claude):
    await talk.ask(COMPARE)
    claude.behave("writer", lacks_the_answer)
    assert (await talk.ask("where does Logseq come from?"))["words"] <= 120

    assert (await talk.ask("shorter"))["matrix"]


async def test_a_correction_keeps_the_file(talk, claude, tmp_path):
    (tmp_path / "pilot.md").write_text("The Kestrel pilot cost 8,400 euros in licences.")
    await talk.ask("Summarise this file", files=[tmp_path / "pilot.md"])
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


async def test_the_askers_situation_lasts_and_can_change(talk, claude):
    await talk.ask("Notion or Obsidian for 40 seats?")
    assert "40 seats" in (await talk.ask("now add Logseq"))["findings"][-1]["quote"]

    def total(material, _):
        cited = f"{id_of('80 seats', material)}, {id_of('$4 per user', material)}"
        return f"Obsidian Sync comes to {{{{80 × $4}}}} a month [{cited}]."

    claude.behave("router", sets(route="direct", intent="ask", situation=True))
    claude.behave("writer", total)
    claude.behave("checker", passes_all)
    assert "80 × $4 = $320" in (await talk.ask("what would that cost for 80 seats?"))["text"]


async def test_a_change_of_language_reaches_the_matrix_and_lasts(talk, claude):
    await talk.ask(COMPARE)
    claude.calls.clear()
    await talk.ask("in German please")
    assert all("<language>\nde" in call.material for call in claude.calls_of("competitive-analyst"))
    assert "competitive-analyst" in roles(claude)
    assert "search" not in roles(claude)

    await talk.ask("shorter")
    assert talk.document.language == "de"


async def test_raw_notes_can_be_written_up_without_paying_for_them_again(talk, claude):
    await talk.ask("just run the researcher on spaced repetition")
    claude.calls.clear()
    await talk.ask("make it an email")

    assert roles(claude) == {"router", "writer", "checker"}


async def test_the_analyst_needs_two_things_to_compare(talk, claude):
    claude.behave("planner", says("{}"))
    await talk.ask("Tell me about spaced repetition")
    with pytest.raises(Failure, match="Name the alternatives"):
        await talk.ask("just run the competitive analyst")


@pytest.mark.parametrize(
    "question", [COMPARE, "Tell me about Notion", "Make the case for spaced repetition as a story"]
)
@pytest.mark.parametrize("wish", ["Shorter!", "Make it an email for executives, please"])
async def test_a_plain_wish_is_written_and_checked_once_while_the_router_reads_it(
    talk, claude, question, wish
):
    await talk.ask(question)
    claude.calls.clear()
    talk.events.clear()
    with claude.hold("router"), claude.hold("checker") as checker:
        run = asyncio.create_task(talk.ask(wish))
        await checker.reached()
        assert not talk.events
    result = await run

    assert result["chain"] == ["writer"]
    assert len(result["narration"]) == len(claude.calls_of("writer")) == 1
    assert roles(claude) == {"router", "writer", "checker"}


@pytest.mark.parametrize(
    ("reading", "expected"),
    [({"format": "memo"}, ("memo", "en")), ({"language": "de", "language_asked": True}, ("email", "de"))],
)
async def test_the_router_overrules_a_wish_that_was_begun(talk, claude, reading, expected):
    await talk.ask("Tell me about Notion")
    claude.behave("router", sets(**reading))
    with claude.hold("router"), claude.hold("checker") as checker:
        run = asyncio.create_task(talk.ask("make it an email"))
        await checker.reached()
    await run

    assert (talk.document.format, talk.document.language) == expected


async def test_a_wish_that_was_begun_is_dropped_if_the_router_ignores_it(talk, claude):
    await talk.ask("Tell me about Notion")
    claude.behave("router", sets(route="ignore"))
    with claude.hold("writer"):
        await talk.ask("the report", addressed=False)

    assert talk.reply is None
    assert talk.document is None
