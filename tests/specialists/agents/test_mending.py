"""The check's verdicts, and what becomes of a passage that fails. Nothing changes its meaning by going."""

import re

import pytest

from specialists.documents.layout import lay_out_lead
from specialists.documents.markdown import to_markdown
from specialists.documents.wording import phrases_for
from specialists.failures import Failure
from tests.talk import judges, mends, passages_in, passes_all, says

OPENING = "Acme is a help desk for small support teams [1:1].\n\n"
TRUE = "Acme stores every ticket in Frankfurt"
UNCONFIRMED = "(What stood here could not be confirmed.)"
RIVALS = (
    "# Zorbix and Quillet\nZorbix encrypts its records. Quillet suffered a breach. "
    "The company was fined $4 million. Zorbix is HIPAA compliant. The Free plan includes search. "
    "Audit logs need a paid upgrade."
)


def lines_of(result):
    """The answer's lines, without citations."""
    text = re.sub(r"\s\[\[\d+\]\]\(\S+\)", "", result["text"].partition("## Sources")[0])
    return list(filter(None, text.split("\n")))


@pytest.fixture
async def rivals(scripted):
    talk = await scripted(RIVALS)
    talk.claude.behave("checker", passes_all)
    talk.says = lambda text: talk.written(text, "Tell me about Zorbix")
    return talk


async def test_a_repeated_sentence_stays_since_the_next_one_leans_on_it(rivals):
    text = (
        "Zorbix encrypts its records [1:1]. Quillet suffered a breach [1:2]. The company was fined $4 million"
    )
    result = await rivals.says(f"Quillet suffered a breach [1:2].\n\n{text} [1:3].")

    assert lines_of(result)[1] == re.sub(r" \[1:\d\]", "", text) + "."


async def test_a_parent_heading_and_one_with_a_count_stay(rivals):
    text = "## Zorbix\nIt encrypts [1:1].\n## Quillet\n### Its three problems\nIt was breached [1:2]."

    assert lines_of(await rivals.says(text)) == re.sub(r" \[1:\d\]", "", text).split("\n")


async def test_a_refused_heading_still_divides_the_products(rivals):
    result = await rivals.says(
        "## Zorbix\nIt encrypts [1:1].\n## Quillet's 97 problems\nIt was breached [1:2]."
    )

    assert lines_of(result) == ["## Zorbix", "It encrypts.", f"## {UNCONFIRMED}", "It was breached."]


@pytest.mark.parametrize(("verdict", "shown"), [("reasoning", None), ("unsupported", UNCONFIRMED)])
async def test_items_never_join_the_list_before_their_lead_in(rivals, verdict, shown):
    lead_in = "These need a paid upgrade:"
    rivals.claude.behave("checker", judges(lead_in, verdict))
    result = await rivals.says(
        f"## What the Free plan includes\n- Search [1:5]\n{lead_in}\n- Audit logs [1:6]"
    )

    assert lines_of(result)[1:] == ["- Search", shown or lead_in, "- Audit logs"]


@pytest.mark.parametrize(
    "advice",
    [
        "If you hold no patient data, the price decides. Choose Quillet [1:2].",
        "## If you hold no patient data\nChoose Quillet [1:2].",
        "- If you hold no patient data:\n  Choose Quillet [1:2].",
    ],
)
@pytest.mark.parametrize("opening", ["", "Zorbix costs $99 [1:1].\n\n"])
async def test_advice_is_nowhere_shown_without_its_condition(rivals, opening, advice):
    result = await rivals.says(opening + advice)

    assert "Choose Quillet" in result["text"]
    for shown in [result["text"], *rivals.previews, to_markdown(lead_of(rivals))]:
        assert "Choose Quillet" not in shown.partition("If you hold no patient data")[0]


def lead_of(talk):
    return lay_out_lead(talk.document, phrases_for("en"), "The footer")


async def test_a_heading_is_checked_again_when_its_text_is_corrected(rivals):
    def checker(material, honest):
        is_corrected = any("It is compliant" in text for text in passages_in(material).values())
        return judges("is not HIPAA" if is_corrected else "It is not", "contradicted")(material, honest)

    def mender(material, honest):
        return mends("It is not", "It is")(material, honest) or mends("is not", "is")(material, honest)

    rivals.claude.behave("checker", checker)
    rivals.claude.behave("mend", mender)
    result = await rivals.says("## Zorbix is not HIPAA compliant\n\nIt is not compliant [1:4].")

    assert lines_of(result) == ["## Zorbix is HIPAA compliant", "It is compliant."]


async def test_an_address_that_the_quote_holds_stays(acme):
    sentence = "Refund requests go to refunds@acme-desk.com within 14 days"
    result = await acme.written(f"{sentence}, says acme.example [1:5].")

    assert lines_of(result) == [f"{sentence}, says acme.example."]
    assert sentence in acme.document.findings[0].claim


async def test_a_fault_is_mended_in_its_place(acme):
    acme.claude.behave("mend", mends("$45", "$55"))
    result = await acme.written(f"{OPENING}- It costs $45 [1:2].\n- {TRUE} [1:4].")

    assert lines_of(result)[1:] == ["- It costs $55.", f"- {TRUE}."]
    assert "no cited document holds $45" in acme.claude.calls_of("mend")[0].material
    assert "3 passages checked: 1 mended, 0 not confirmed" in result["text"]


async def test_a_mend_is_checked_too_and_gets_one_more_try(acme):
    acme.claude.behave("mend", says("=== 1\nIt costs $35 [1:2]."))
    result = await acme.written(f"{OPENING}It costs $45 [1:2].")

    assert lines_of(result)[1:] == [UNCONFIRMED]
    assert len(acme.claude.calls_of("mend")) == 2


@pytest.mark.parametrize("mended", ["", "No longer a row [1:2]."])
async def test_a_mend_that_empties_a_passage_or_changes_its_form_is_not_taken(acme, mended):
    acme.claude.behave("mend", says(f"=== 2\n{mended}"))
    result = await acme.written(f"{OPENING}| Plan | Price |\n|-|-|\n| Team | $45 [1:2] |\n| Free | None |")

    assert lines_of(result)[3:] == [f"| {UNCONFIRMED} | – |", "| Free | None |"]


async def test_the_model_refuses_what_code_cannot_judge(acme):
    acme.claude.behave("checker", None)
    result = await acme.written(f"{OPENING}Acme will add an offline mode next spring [1:3].")

    assert "will add" not in result["text"]
    assert "may" in result["cut"][0]["reason"]


async def test_the_checker_sees_the_sources_and_the_text_before_but_never_the_notes(acme):
    acme.claude.behave("researcher", says("note: Acme is adored by support teams [1:1]."))
    await acme.written(f"{OPENING}{TRUE} [1:4].")

    materials = [call.material for call in acme.claude.calls_of("checker")]
    assert any(f"<before>\n{OPENING.strip()}" in each and f"4: {TRUE}" in each for each in materials)
    assert "adored" not in "".join(materials)


@pytest.mark.parametrize(
    ("verdict", "passes"),
    [
        ("supported. The quote says so.", True),
        ("supported: line 4", True),
        ("supported (only in part)", False),
        ("supported - but the city is not in the quote", False),
        ("supported - it names no city", False),
        ("supported? No", False),
        ("supported\n1: unsupported", False),
        *[(word, False) for word in ("partly", "contradicted", "unsupported")],
    ],
)
async def test_only_a_verdict_without_reservation_passes(acme, verdict, passes):
    acme.claude.behave("checker", judges(TRUE, verdict))

    assert (TRUE in (await acme.written(f"{OPENING}{TRUE} [1:4]."))["text"]) is passes


@pytest.mark.parametrize(("verdict", "passes"), [("reasoning - only advice", True), ("supported", False)])
async def test_what_cites_nothing_passes_only_as_reasoning(acme, verdict, passes):
    acme.claude.behave("checker", judges("Try it", verdict))

    assert ("Try it" in (await acme.written(f"{OPENING}Try it."))["text"]) is passes


@pytest.mark.parametrize(
    "reply",
    ["", "All of these look fine to me!", '{"verdicts": true}', "1: supported", "1: probably\n2: fine"],
)
async def test_without_a_verdict_on_every_passage_there_is_no_document(acme, reply):
    acme.claude.behave("checker", says(reply))
    with pytest.raises(Failure, match="check against the sources did not work"):
        await acme.written(f"- {TRUE} [1:4].\n- It costs $55 [1:2].")

    assert not acme.previews


async def test_when_the_checker_cannot_be_reached_there_is_no_document(acme):
    acme.claude.fail("refusal", role="checker", times=None)
    with pytest.raises(Failure):
        await acme.written(OPENING)


async def test_when_nothing_sourced_passes_there_is_no_document(acme):
    with pytest.raises(Failure, match="Nothing passed"):
        await acme.written("# Acme\nAcme won 31 prizes [1:1].\n\nIt is old [memory].")
