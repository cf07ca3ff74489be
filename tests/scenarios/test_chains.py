"""Every chain, format and follow-up, as people meet them in Slack."""

import re

import pytest

from tests.rig import documents

COMPARE = "Compare Notion vs Obsidian"


def follow_up(rig, thread, text):
    """The answer to a reply, with the logs holding only what that reply caused."""
    rig.settle()
    rig.claude.calls.clear()
    rig.claude.queries.clear()
    rig.web.log.clear()
    number = len(documents(thread)) + 1
    thread.reply(text, mention=False)
    return rig.answer(thread, number)


def answered(rig, question):
    thread = rig.ask(question)
    rig.answer(thread)
    return thread


def prose_words(document):
    return len(re.sub(r"\[\d+\]", "", document.text.partition("\nSources\n")[0]).split())


@pytest.mark.parametrize(
    ("question", "chain"),
    [
        ("Tell me about spaced repetition", ["Researcher", "Writer"]),
        (COMPARE, ["Competitive Analyst", "Writer"]),
        ("Give me an analysis of spaced repetition", ["Researcher", "Data Analyzer", "Writer"]),
        (
            "Make the case for spaced repetition as a story",
            ["Researcher", "Data Analyzer", "Storyteller", "Writer"],
        ),
    ],
)
def test_a_chain_is_one_reply_for_each_specialist_and_then_the_document(rig, question, chain):
    thread = answered(rig, question)
    rig.settle()

    before, *handoffs, document = thread.replies
    assert before.text.startswith(f"{' → '.join(chain)}. ")
    assert [re.search(r"→ (.+)\.", handoff.text)[1] for handoff in handoffs] == chain[1:]
    assert document.links
    assert f"{' → '.join(chain)} · " in document.text
    assert "Formatter" not in "".join(reply.text for reply in thread.replies)


@pytest.mark.parametrize(
    ("question", "described", "limit"),
    [
        ("How much does Notion Plus cost?", "A direct answer", 450),
        ("Write a summary of spaced repetition", "A summary", 250),
        ("Write an email on spaced repetition", "An email", 200),
        ("Write a memo on spaced repetition", "A memo", 500),
        ("Write a proposal on spaced repetition", "A proposal", 700),
        ("Write a report on spaced repetition", "A report", 1800),
        ("Tell me about spaced repetition in 100 words", "A reply in chat", 100),
    ],
)
def test_each_format_arrives_within_its_limit(rig, question, described, limit):
    document = rig.answer(rig.ask(question))

    assert all(f"<format>\n{described}" in call.material for call in rig.claude.calls_of("writer"))
    assert 0 < prose_words(document) <= limit
    assert document.links


def test_a_german_question_gets_a_german_thread(rig):
    thread = rig.ask("Vergleiche Notion und Obsidian für unser Team")
    rig.settle()

    assert "Quellen" in thread.replies[1].text
    assert "Quellen" in thread.replies[-1].text
    assert "Sources" not in thread.replies[-1].text


def test_a_table_gets_slacks_own_chart(rig):
    rows = "\n".join(f"{region},{amount}" for region in ("North", "South", "West") for amount in (10, 35))
    document = rig.answer(
        rig.ask("Analyse this table", files={"sales.csv": f"region,amount\n{rows}".encode()})
    )

    assert "data_visualization" in [block["type"] for block in document.blocks]


@pytest.mark.parametrize("wish", ["Make it an email for executives", "shorter"])
def test_reformatting_makes_no_search_and_no_fetch(rig, wish):
    thread = answered(rig, "Tell me about spaced repetition")
    document = follow_up(rig, thread, wish)

    assert prose_words(document) < prose_words(documents(thread)[0])
    assert ({call.role for call in rig.claude.calls}, rig.web.log) == ({"router", "writer", "checker"}, [])


def test_a_question_on_the_document_is_answered_from_its_evidence_and_checked(rig):
    document = follow_up(rig, answered(rig, COMPARE), "where does the price come from?")

    assert "$" in document.text
    assert document.links
    assert {call.role for call in rig.claude.calls} == {"router", "writer", "checker"}


def test_a_question_that_the_evidence_does_not_answer_is_researched(rig):
    thread = answered(rig, "Tell me about spaced repetition")
    document = follow_up(rig, thread, "where does Logseq come from?")

    assert rig.claude.calls_of("writer")[0].reply == "SEARCH"
    assert document.links
    assert rig.claude.calls_of("search")


def test_adding_a_subject_researches_only_that_one(rig):
    document = follow_up(rig, answered(rig, COMPARE), "now add Logseq")

    assert document.table[0] == ["Notion", "Obsidian", "Logseq"]
    assert {"Logseq" in query for query in rig.claude.queries} == {True}


def test_analyse_that_builds_on_the_findings(rig):
    thread = answered(rig, COMPARE)
    follow_up(rig, thread, "analyse that")

    assert thread.replies[3].text.startswith("Data Analyzer → Writer.")
    assert {call.role for call in rig.claude.calls} == {"router", "data-analyzer", "writer", "checker"}


def test_just_run_the_researcher_gives_raw_notes_and_no_narration(rig):
    thread = rig.ask("Just run the researcher on spaced repetition")
    rig.settle()

    assert "has not been checked" in thread.replies[-1].text
    assert not any("→" in reply.text for reply in thread.replies)
    assert thread.replies[0].links


def test_an_ambiguous_name_is_settled_by_a_button(rig):
    thread = rig.ask("Tell me about Mercury")
    thread.wait_for("Mercury, the business bank")
    thread.click("Mercury, the business bank")
    rig.settle()

    assert "Mercury, the business bank" in rig.claude.calls_of("planner")[-1].material
    assert "business bank" in rig.claude.queries[-1]


def test_evidence_never_crosses_threads(rig):
    notes = {"kestrel.txt": b"The Kestrel pilot ran for 12 weeks in the Lisbon office."}
    rig.answer(rig.ask("Summarise this file", files=notes, channel="C0SHARED"))
    other = rig.ask(COMPARE, channel="C0SHARED")
    rig.answer(other)
    follow_up(rig, other, "where does the price come from?")

    assert not any("Kestrel" in call.material for call in rig.claude.calls)
