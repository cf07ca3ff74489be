"""The stand-ins' search has to be fair: it finds what is there, and nothing else."""

import pytest

from tests.standins.corpus import Index, load


@pytest.fixture(params=["samples", "shared"])
def index(request):
    path = request.getfixturevalue("shared") / "data" / "corpus.jsonl" if request.param == "shared" else None
    return Index(load(path))


@pytest.mark.parametrize(
    "query", ["Zendesk pricing overview", "quantum error correction review", "pricing", ""]
)
def test_an_absent_topic_finds_nothing(index, query):
    assert index.search(query) == []


def test_queries_on_one_topic_overlap_but_differ(index):
    first, second = (set(index.search(f"Obsidian {words}", 3)) for words in ("plugins", "Notion export"))
    assert first & second
    assert first != second
