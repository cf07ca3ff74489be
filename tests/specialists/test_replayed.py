"""Whole conversations on the sample pages, with the replies of a capable model through the relay."""

import re
from pathlib import Path

import pytest

from specialists.documents.page import Items, Table
from tests.relay.replies import Saved
from tests.standins.claude import Claude

FOLDER = Path(__file__).parent / "replayed"


@pytest.fixture
async def replay(serve, web, open_talk):
    """Opens a talk on one file of replies, all of which the test must use."""
    saved = []

    async def opened(name):
        saved.append(Saved(FOLDER / f"{name}.json"))
        serve(Claude(replies=saved[-1], plain_search=True))
        return await open_talk()

    yield opened
    assert [row["role"] for replies in saved for row in replies.unused] == []


def prose(result):
    """The answer as it reads, without its links."""
    assert (result["cut"], result["unconfirmed"], result["unread"]) == ([], [], [])
    return re.sub(r"\s?\[\[\d+\]\]\(\S+?\)", "", result["text"].partition("## Sources")[0])


def quoted_for(words, result):
    return " ".join(each["quote"] for each in result["findings"] if words in each["claim"])


async def test_a_brief(replay):
    talk = await replay("brief")
    result = await talk.ask("Tell me about spaced repetition")

    assert prose(result).startswith("**Spaced repetition means testing yourself on each fact")
    assert [len(block.items) for block in talk.document.body if isinstance(block, Items)] == [3, 4, 4]
    assert "240 students" in quoted_for("240 students", result)


async def test_a_story(replay):
    talk = await replay("story")
    result = await talk.ask("Make the case for spaced repetition to our support team, as a story")

    story, notes = prose(result).split("\n---\n")
    assert result["chain"] == ["researcher", "formatter", "data-analyzer", "storyteller", "writer"]
    assert "Product test scores rose from 71% to 89%" in story
    assert "that team had no control group" in notes


async def test_a_weighted_comparison_and_its_follow_ups(replay):
    talk = await replay("comparison")
    first = await talk.ask(
        "Notion or Obsidian for 40 seats? Price counts for 50%, offline use for 30% and collaboration for 20%"
    )
    assert "**$4,800 a year** for 40" in prose(first)
    assert "| **Score** | – | **2.20 / 3** | **2.60 / 3** |" in prose(first)
    assert "$10 per member" in quoted_for("$4,800", first)

    added = await talk.ask("now add Logseq")
    assert {cell["subject"] for cell in added["matrix"]} == {"Notion", "Obsidian", "Logseq"}

    dropped = await talk.ask("drop the collaboration row")
    assert "collaboration" not in prose(dropped).lower()
    assert "**2.00 / 3** | **3.00 / 3** | **3.00 / 3**" in prose(dropped)

    why = await talk.ask("why was collaboration left out?")
    assert prose(why).startswith("**You asked me to drop the collaboration row**")

    email = await talk.ask("make it an email for executives")
    assert prose(email).startswith("**Subject:**")
    assert [len(block.rows) for block in talk.document.body if isinstance(block, Table)] == [3, 4]
