"""Notes in any shape become findings, and a finding's quote is always the source's own words."""

import asyncio
import json
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from specialists.agents.formatter import formatter
from specialists.evidence.library import Library
from specialists.evidence.trust import Publishers
from specialists.research.notes import Notes
from specialists.sources.text import Line, SourceText
from specialists.task import Task, WritingSpec

PRICE = "Acme costs $55 per seat per month."
FILLER = [f"Acme has a feature called {name}." for name in ("one", "two", "three", "four", "five", "six")]


def page(url, *lines):
    return SourceText(
        title="A page", origin="web", url=url, lines=tuple(Line(text, "Plans") for text in lines)
    )


LIBRARY = Library(
    sources=[
        page("https://www.acme.example/pricing/teams", PRICE, *FILLER),
        page("https://review.example/acme", "Reviewers found Acme slow on large inboxes."),
        page("https://other.example/acme", "With many tickets, Acme takes long to load."),
        page("https://review.example/again", "Big mailboxes make Acme sluggish."),
        page("https://mirror.example/acme", "Reviewers found Acme slow on large inboxes."),
        page("https://en.wikipedia.org/wiki/Acme", "Acme is a help desk from Bremen."),
        page("https://github.com/ann/notes", "Acme lags when an inbox grows."),
        page("https://github.com/ann/more", "A large queue slows Acme down."),
        page("https://github.com/bob/notes", "Loading thousands of tickets is a drag in Acme."),
        page("https://unseen.example/acme", "Acme is a secret."),
    ]
)


def findings_of(text, library=LIBRARY, docs=range(1, 10)):
    publishers = Publishers(subjects=("Acme",), owners={1: ("Acme",)})
    notes = Notes(text=text, excerpts=tuple(map(library.whole, docs)), publishers=publishers)
    task = Task(route="research", spec=WritingSpec(question="Acme?", today="2027-01-02"))
    return asyncio.run(formatter(SimpleNamespace(library=library), task, notes))


def formatted(text):
    return list(findings_of(text).items)


def from_own_notes(text):
    library = Library(sources=[SourceText(title="Notes", origin="notes", lines=(Line(text),)), LIBRARY[1]])
    (finding,) = findings_of(text, library, [1]).items
    return finding


@pytest.mark.parametrize(
    "notes",
    [
        "Acme costs $55 per seat per month [Doc 1:L1].",
        "Acme costs $55 per seat per month. [Doc 1:L1]",
        "note: Acme costs $55 per seat per month [1:1].",
        "## Price\n\n- **Acme** costs $55 per seat per month (doc 1, line 1).",
        "1. Acme costs $55 per seat per month [Doc 1: L1–L1].",
        "Acme costs $55 per seat per month [Doc 1].",
        "Acme costs $55 per seat per month.",
        "Claim: Acme costs $55 per seat per month.\nSource: acme.example/pricing\nConfidence: 0.9",
        f"```json\n{json.dumps({'findings': [{'claim': PRICE, 'at': '[Doc 1:L1]', 'tier': 'T1'}]})}\n```",
    ],
)
def test_notes_in_any_shape_give_the_same_finding(notes):
    (finding,) = formatted(notes)

    assert (finding.id, finding.claim, finding.url) == ("S1", PRICE, "https://www.acme.example/pricing/teams")
    assert (finding.quotes[0].text, finding.quotes[0].heading) == (PRICE, "Plans")
    assert (finding.tier, finding.confidence) == ("primary", "high")


@pytest.mark.parametrize(
    "notes",
    [
        "Acme costs $55 per seat per month [Doc 1:L80].",
        "Acme costs $55 per seat per month [Doc 77:L1].",
        "Acme is a secret [Doc 10:L1].",
        "Acme costs $45 per seat per month [Doc 1:L1].",
        "The moon is made of green cheese.",
    ],
)
def test_what_has_no_real_quote_or_changes_a_figure_is_recorded_as_unused(notes):
    findings = findings_of(notes)

    assert not findings.items
    assert [bool(each.reason) for each in findings.unused] == [True]


def test_an_address_that_the_model_typed_is_dropped():
    (finding,) = formatted("Acme costs $55 per seat per month, says https://evil.example/x [Doc 1:L1].")

    assert "evil" not in finding.model_dump_json()


def test_a_quote_has_all_its_lines():
    (finding,) = formatted("Acme has many features [Doc 1:L2-L7].")

    assert finding.quotes[0].text.split("\n") == FILLER


def test_each_sentence_keeps_its_own_citation():
    findings = formatted(f"{PRICE} [Doc 1:L1] Acme is slow [Doc 2:L1], [Doc 3:L1].")

    assert [[quote.doc for quote in finding.quotes] for finding in findings] == [[1], [2, 3]]


@pytest.mark.parametrize(
    ("cited", "tier", "confidence"),
    [
        ("[Doc 2:L1] (T1, 0.99)", "secondary", "medium"),
        ("[Doc 2:L1][Doc 3:L1]", "secondary", "high"),
        ("[Doc 2:L1; Doc 4:L1]", "secondary", "medium"),  # one site
        ("[Doc 2:L1][Doc 5:L1]", "secondary", "medium"),  # one text
        ("[Doc 7:L1][Doc 8:L1]", "secondary", "medium"),  # one account
        ("[Doc 7:L1][Doc 9:L1]", "secondary", "high"),
        ("[Doc 6:L1]", "tertiary", "low"),
        ("[Doc 1:L1] (low confidence)", "primary", "low"),
    ],
)
def test_confidence_is_what_the_sources_earn_and_never_above_what_was_said(cited, tier, confidence):
    (finding,) = formatted(f"Acme is slow {cited}.")

    assert (finding.tier, finding.confidence) == (tier, confidence)


@pytest.mark.parametrize(
    ("marks", "tier", "confidence"),
    [
        ("(0.97, T1)", "primary", "high"),
        ("| confidence: 0.8 | tier: T2", "secondary", "high"),
        ("[T3] [0.79]", "tertiary", "medium"),
        ("(confidence 0.5, T2)", "secondary", "medium"),
        ("— 0.49, T2", "secondary", "low"),
        ("0.6 T3", "tertiary", "medium"),
        ("(confidence: 55%; Tier 2)", "secondary", "medium"),
    ],
)
def test_scores_and_tier_codes_become_words(marks, tier, confidence):
    finding = from_own_notes(f"Work comes in blocks of 25 minutes {marks}")

    assert (finding.claim, finding.tier, finding.confidence) == (
        "Work comes in blocks of 25 minutes",
        tier,
        confidence,
    )


@pytest.mark.parametrize(
    "claim",
    [
        "T2 diabetes correlates at 0.35 with weight.",
        "We run T3 instances at $0.04 an hour.",
        "We run small instances (T2, T3, M5) without trouble.",
        "On consumer confidence: 45% was the lowest.",
    ],
)
def test_prose_that_looks_like_marks_is_left_alone(claim):
    finding = from_own_notes(claim)

    assert (finding.claim, finding.tier, finding.confidence) == (claim, "primary", "high")


@pytest.mark.parametrize(
    ("source", "url"),
    [
        ("Cirillo's book", None),
        ("acme.example/pricing", "https://www.acme.example/pricing/teams"),
        ("acme.exam", None),
        ("https://never-read.example/page", None),
    ],
)
def test_a_source_becomes_the_address_of_a_document_that_was_read_or_none(source, url):
    assert from_own_notes(f"Work comes in blocks of 25 minutes (0.9, source: {source})").url == url


PIECES = [
    "Acme",
    " costs",
    " $55",
    ".",
    "\n",
    "[Doc 1:L1]",
    "[Doc 2",
    ":L",
    "9",
    "-",
    "]",
    "(",
    ")",
    "T1",
    "0.9",
    "{",
    '"',
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=30).map("".join))
def test_whatever_the_notes_every_quote_is_the_sources_own(notes):
    for finding in formatted(notes):
        for quote in finding.quotes:
            assert quote.text.split("\n") == [
                line.text for line in LIBRARY[quote.doc].lines[quote.first - 1 : quote.last]
            ]


@pytest.mark.parametrize(
    "claim", ["Acme is open source: anyone may read it.", "Free tier: 3 projects.", "Free tier: 1,000 calls."]
)
def test_prose_with_a_colon_is_no_label(claim):
    assert from_own_notes(claim).claim == claim


@pytest.mark.parametrize(
    "marks", ["[Doc 1:L1; 2:L1]", "[Docs 1:L1, 2:L1]", "[Doc 1:L1 (the table)][Doc 2:L1]"]
)
def test_other_spellings_of_two_citations(marks):
    (finding,) = formatted(f"Acme is dear and slow {marks}.")

    assert [quote.citation for quote in finding.quotes] == ["[Doc 1:L1]", "[Doc 2:L1]"]


def test_a_document_that_is_named_by_number_is_named_by_its_site():
    (finding,) = formatted("Doc 1 says $55 [Doc 1:L1], while Doc 2 calls Acme slow [Doc 2:L1].")

    assert finding.claim == "acme.example says $55, while review.example calls Acme slow."


def test_one_citation_can_close_two_sentences():
    findings = formatted("Each agent pays $55 monthly. That is steep [Doc 1:L1].")

    assert [finding.claim for finding in findings] == ["Each agent pays $55 monthly.", "That is steep."]


@pytest.mark.parametrize("label", ["cell:", "- **Cell:**"])
def test_cells_and_gaps_are_told_from_notes(label):
    notes = (
        f"{label} Speed | Acme | Weak | It is slow [2:1]\n{label} Speed | Bolt | unknown\ngap: Bolt's price"
    )
    findings = findings_of(notes)

    rated, unknown = findings.cells
    assert (rated.dimension, rated.subject, rated.rating) == ("Speed", "Acme", "weak")
    assert (rated.evidence.claim, unknown.evidence, findings.gaps) == ("It is slow", None, ("Bolt's price",))
