import datetime

import pytest

from specialists.evidence.library import Library
from specialists.evidence.passages import Need, select
from specialists.sources.text import Line, SourceText


def source(*texts, date=None):
    lines = tuple(Line(text, heading=f"Part {number}") for number, text in enumerate(texts))
    return SourceText(title="A page", origin="web", url="https://a.example", lines=lines, date=date)


def best(keywords, *sources, chars=1, today=None):
    (selection,) = select(
        Library(sources=list(sources)), range(1, len(sources) + 1), [Need(keywords)], chars, today
    )
    return selection.passages


@pytest.mark.parametrize(
    ("keywords", "wanted"),
    [
        ("pricing", "The price is low."),
        ("Preis Kosten price", "The price is low."),
        ("価格", "この製品の価格は安いです。"),
        ('price" OR NEAR(* -', "The price is low."),
    ],
)
def test_the_passage_that_matches_comes_first(keywords, wanted):
    page = source(
        "The sky is blue.",
        "天気は晴れです。",
        "The price is low.",
        "この製品の価格は安いです。",
        "Cats purr.",
    )

    assert best(keywords, page)[0].text == wanted


def test_with_nothing_matching_the_whole_of_a_long_text_is_sampled():
    chosen = best(
        "summary", source(*(f"Page {number} {'words ' * 80}" for number in range(1000))), chars=5000
    )

    assert min(p.first for p in chosen) < 100 < 800 < max(p.first for p in chosen)


def test_a_time_bound_question_prefers_recent_sources():
    today = datetime.date(2027, 1, 2)
    old, new = (source("The price is low.", date=today - datetime.timedelta(days=days)) for days in (900, 9))

    assert best("price", old, new)[0].doc == 1
    assert best("price", old, new, today=today)[0].doc == 2
