import pytest

from specialists.evidence.citations import Excerpt
from specialists.evidence.excerpts import in_parts, select, show
from specialists.evidence.library import Library
from specialists.sources.text import Line, SourceText

OPENING = "This page opens with many words. " * 7


def library_of(*sections):
    """One page, in which each text or list of texts is a section."""
    parts = ([part] if isinstance(part, str) else part for part in (OPENING, *sections))
    lines = tuple(Line(text, f"Part {number}") for number, part in enumerate(parts) for text in part)
    return Library(sources=[SourceText(title="A page", origin="web", url="https://a.example", lines=lines)])


def chosen(library, query, **more):
    return [line.text for each in select(library, [1], [query], 1, **more) for line in library.lines(each)]


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("pricing", "The price is low."),
        ("Preis Kosten price", "The price is low."),
        ("価格", "この製品の価格は安いです。"),
        ('price" OR NEAR(* -', "The price is low."),
    ],
)
def test_the_section_that_matches_comes_with_the_pages_opening(query, wanted):
    library = library_of(
        "The sky is blue.", "天気は晴れです。", "The price is low.", "この製品の価格は安いです。"
    )

    assert chosen(library, query) == [OPENING, wanted]


def test_a_section_comes_whole_and_with_the_pages_warnings():
    section, warning = ["The price is low.", "That holds for schools only."], "This page is outdated."

    assert chosen(library_of("Cats purr.", section, warning), "price") == [OPENING, *section, warning]


def test_cited_lines_come_before_the_best_match():
    library = library_of("Cats purr.", "The price is low.")

    assert chosen(library, "price", cited=[Excerpt(1, 2, 2)]) == [OPENING, "Cats purr."]


def test_the_parts_of_a_long_text_hold_every_line_once():
    library = library_of(*(f"Page {number} {'words ' * 80}" for number in range(100)))
    parts = in_parts(library, [1], 5000)

    assert len(parts) > 5
    assert [n for part in parts for _, first, last in part for n in range(first, last + 1)] == [
        *range(1, 102)
    ]


def test_a_model_is_told_what_it_is_not_shown():
    library = library_of("Cats purr.", "The price is low.")
    shown = show(library, select(library, [1], ["price"], 1), with_contents=True)

    assert shown.endswith("## Part 2\n3: The price is low.\nNot shown: Part 1 (2-2)")
