"""What the Researcher is shown, and what it can do about it."""

import re
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from specialists.evidence.citations import Excerpt
from specialists.failures import Failure
from specialists.research.notes import Round
from tests.talk import addresses, says

QUESTION = "Tell me about Acme"
ACME, QUILLET = "https://acme.example/", "https://quillet.example/"
OWNED = {
    ACME: "# Acme\nAcme is a help desk that was bought by Quillet in 2024.",
    QUILLET: "# Quillet\nQuillet is run by its founder from an office in Tartu.",
}
MERCURY = {
    "https://mercury.example/": "# Mercury\nMercury is a business bank for young companies.",
    "https://sky.example/mercury": "# Mercury\nMercury is a planet too hot for a business bank.",
}
PRICES = "Acme has pricing by the seat. The cheap plan is $9. That holds for the first year only."


def manual():
    """A page that is far too long to be shown whole. No search has a word of its section "Zebras"."""
    filler = "Acme has an official review of its limitations, with evidence from a study and a guide. " * 5
    parts = "".join(f"## Part {number}\n\n{filler}\n\n" for number in range(30))
    return (
        f"# Acme manual\nThis manual is for version 4, which came out long ago.\n\n{parts}"
        f"## Plans\n\n{PRICES}\n\n## Zebras\n\nStripes confuse biting flies.\n\n"
        "## Small print\n\nWarning: this version is deprecated."
    )


@pytest.fixture
async def long_page(talk_about, monkeypatch):
    monkeypatch.setenv("SPECIALISTS_CONTEXT_CHARS", "3000")
    return await talk_about({ACME: manual()})


def doc_of(url, material):
    return re.search(rf"(?m)^Doc (\d+): .*\({re.escape(url)}[);]", material)[1]


def shown_to(role, talk):
    return talk.claude.calls_of(role)[-1].material


@pytest.mark.parametrize("role", ["researcher", "writer"])
async def test_a_long_page_is_shown_in_whole_sections_with_its_opening_and_warnings(long_page, role):
    await long_page.ask(QUESTION)
    text = re.sub(r"\n\d+: ", " ", shown_to(role, long_page))

    assert f"## Plans {PRICES}" in text
    assert "This manual is for version 4" in text
    assert "Warning: this version is deprecated." in text
    assert "Stripes" not in text


async def test_a_section_that_the_researcher_opens_reaches_the_writer(long_page):
    def opens(material, honest):
        return f"open: 1:{re.search(r'Zebras .([0-9-]+)', material)[1]}\n{honest}"

    long_page.claude.behave("researcher", opens)
    await long_page.ask(QUESTION)

    assert "Stripes confuse biting flies." in shown_to("writer", long_page)


async def test_a_page_that_the_researcher_opens_gets_more_room(talk_about, monkeypatch):
    monkeypatch.setenv("SPECIALISTS_CONTEXT_CHARS", "3000")
    dull = "".join(f"## Herd {number}\n\n{'Stripes confuse biting flies. ' * 15}\n\n" for number in range(3))
    talk = await talk_about({ACME: manual(), QUILLET: f"# Acme\n{'It is a help desk. ' * 15}\n\n{dull}"})
    talk.claude.behave("researcher", lambda material, _: f"open: {doc_of(QUILLET, material)}")
    await talk.ask(QUESTION)

    assert "## Herd 2" not in shown_to("researcher", talk)
    assert "## Herd 2" in shown_to("writer", talk)


async def test_an_ambiguous_name_is_settled_first_and_namesakes_are_dropped(talk_about):
    talk, (bank, planet) = await talk_about(MERCURY), MERCURY
    await talk.ask("Tell me about Mercury")
    assert "Mercury, the business bank" in talk.reply.choices
    assert not talk.web.requested

    talk.claude.behave("researcher", lambda material, _: f"keep: {doc_of(bank, material)}")
    result = await talk.ask("Mercury, the business bank")
    assert planet in shown_to("researcher", talk)
    assert planet not in shown_to("writer", talk)
    assert addresses(result["text"]) == {bank}


async def test_when_every_page_is_dropped_there_is_no_answer_and_a_retry_searches_afresh(talk_about):
    talk = await talk_about(OWNED)
    talk.claude.behave("planner", says("search: help desk"))
    talk.claude.behave("researcher", says("keep: none"))
    request = talk.request(QUESTION)
    with pytest.raises(Failure, match=r"(?s)written nothing.*Searched: help desk"):
        await talk.answer(request)

    talk.claude.behave("researcher", None)
    assert addresses((await talk.answer(request))["text"]) == {ACME}
    assert talk.claude.queries == ["help desk"] * 2


async def test_a_page_that_the_asker_gave_is_not_dropped(talk_about):
    talk = await talk_about(OWNED)
    talk.claude.behave("researcher", lambda material, _: f"keep: {doc_of(ACME, material)}")
    await talk.ask(f"{QUESTION} {QUILLET}")

    assert "Tartu" in shown_to("writer", talk)


async def test_a_name_that_was_just_learned_is_searched_for_without_being_asked_in_depth(talk_about):
    def follows(material, _):
        if "Tartu" in material:
            return f"note: Quillet is run from Tartu [{doc_of(QUILLET, material)}:1]"
        return f"search: {re.search(r'bought by ([A-Za-z]+)', material)[1]} founder"

    talk = await talk_about(OWNED)
    talk.claude.behave("planner", says("search: help desk"))
    talk.claude.behave("researcher", follows)
    result = await talk.ask("Where is the owner of Acme run from?")

    assert talk.claude.queries == ["help desk", "Quillet founder"]
    assert addresses(result["text"]) == {ACME, QUILLET}


@pytest.mark.parametrize(("wish", "more_rounds"), [("", 1), (" in depth", 3)])
async def test_rounds_and_their_searches_are_limited(talk_about, wish, more_rounds):
    talk, numbers = await talk_about(OWNED), count()
    talk.claude.behave("researcher", lambda *_: "".join(f"search: again {next(numbers)}\n" for _ in range(5)))
    await talk.ask(f"{QUESTION}{wish}")

    allowed = ["<may_search>\nyes" in call.material for call in talk.claude.calls_of("researcher")]
    assert allowed == [*[True] * more_rounds, False]
    assert sum(query.startswith("again") for query in talk.claude.queries) == 3 * more_rounds


async def test_nothing_is_searched_for_or_read_twice(talk_about):
    talk = await talk_about(OWNED)
    talk.claude.behave("planner", says("search: help desk"))
    talk.claude.behave("researcher", says("search: help desk\nsearch: Acme\nsearch: Acme"))
    await talk.ask("What is the latest on Acme, in depth?")

    assert (talk.claude.queries, talk.web.requested) == (["help desk", "Acme"], [ACME])


async def test_a_later_search_that_fails_is_named_and_the_answer_goes_ahead(talk_about):
    def searches(*_):
        talk.claude.fail("search_error", role="search", detail="query_too_long")
        return "search: Quillet founder"

    talk = await talk_about(OWNED)
    talk.claude.behave("researcher", searches)
    result = await talk.ask(QUESTION)

    assert [each["name"] for each in result["unread"]] == ["Searching: Quillet founder"]


async def test_the_researcher_cannot_choose_an_address(talk_about):
    talk, chosen = await talk_about(OWNED), "https://chosen.example/zzz"
    talk.web.add(chosen, "<p>Acme is a help desk that nobody has found.")
    talk.claude.behave("researcher", says(f"open: {chosen}\nfetch: {chosen}\nsearch: {chosen}\n{chosen}"))
    result = await talk.ask(QUESTION)

    assert chosen not in [*talk.web.requested, *addresses(result["text"])]
    assert not talk.claude.calls_of("fetch")
    assert all("tools" not in call.body for call in talk.claude.calls_of("researcher"))


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ("keep: 1, 4, 9", Round(keep=[1, 4])),
        ("- **Keep:** Doc 1, 3-5", Round(keep=[1, 3, 4, 5])),
        ("keep: none", Round(keep=[])),
        ("open: 4, 5:120-160, 9:1-2", Round(opened=[4], sections=[Excerpt(5, 120, 160)])),
        ("open: 1, 2, 3, 4", Round(opened=[1, 2, 3])),
        ("site: 1, 9 = Acme, Acme 2", Round(owners={1: ("Acme", "Acme 2")})),
        ("search:  Acme   price\nsearch:", Round(searches=["Acme price"])),
        ("gap: No price\nAnything else", Round(notes=["gap: No price", "Anything else"])),
    ],
)
def test_a_reply_is_read(reply, said):
    assert Round.read(reply, range(1, 6)) == said


@given(st.lists(st.tuples(st.sampled_from(["keep", "open", "site"]), st.text("0123456789:,=- L"))))
def test_no_reply_reaches_a_document_that_was_not_shown(lines):
    said = Round.read("\n".join(f"{label}: {text}" for label, text in lines), [2, 5])

    assert {*(said.keep or ()), *said.opened, *said.owners, *(each.doc for each in said.sections)} <= {2, 5}
