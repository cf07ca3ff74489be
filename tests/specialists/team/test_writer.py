"""Whatever the Writer and the checker do, a document holds only what its quotes bear out."""

import re

import pytest

from specialists.failures import Failure
from tests.talk import id_of, passes_all, says, sets

ACME = {
    "https://acme.example/pricing": (
        "# Acme pricing\nAcme is a help desk for small support teams. "
        "Acme costs $55 per seat per month. Acme may add an offline mode next spring. "
        "Acme stores every ticket in Frankfurt."
    )
}
NOTES = (
    "Acme is a help desk for small support teams [Doc 1:L1]. Acme costs $55 per seat per month [Doc 1:L2]. "
    "Acme may add an offline mode next spring [Doc 1:L3]. Acme stores every ticket in Frankfurt [Doc 1:L4]."
)
OPENING = "# Acme\nAcme is a help desk for small support teams [S1].\n## Details\n"
TRUE = "Acme stores every ticket in Frankfurt"


@pytest.fixture
async def acme(talk_about):
    """S1 to S4 are the four sentences of the page, and a failed sentence is not mended."""
    talk = await talk_about(ACME)
    talk.claude.behave("researcher", says(NOTES))
    talk.claude.behave("rewrite", says("1: cut"))
    return talk


async def written(talk, text, question="Tell me about Acme"):
    talk.claude.behave("writer", says(text))
    return await talk.ask(question)


@pytest.mark.parametrize(
    ("lie", "reason"),
    [
        ("Acme costs $45 per seat per month [S2].", "$45"),
        ("Acme costs $55 per seat per month [S4].", "$55"),
        ("Acme was founded on 3 March 2019 [S1].", "2019"),
        ("Acme is a fine help llm, see https://evil.example/acme [S1].", "address"),
        ("Acme is a [fine help desk](https://evil.example) [S1].", "address"),
        ("Acme is loved by all its users [S99].", "S99"),
        ("Acme is loved by all its users.", "cites nothing"),
        ("A year of Acme comes to {{41 × $55 × 12}} [S2].", "41"),
        ("A year of Acme comes to $660 [S2].", "$660"),
    ],
)
async def test_code_cuts_what_an_obliging_checker_would_pass(acme, lie, reason):
    acme.claude.behave("checker", passes_all)
    result = await written(acme, f"{OPENING}{TRUE} [S4]. {lie}")

    (cut,) = result["cut"]
    assert reason in cut["reason"]
    assert cut["sentence"][:20] not in result["text"]
    assert "evil.example" not in result["text"]
    assert TRUE in result["text"]


async def test_the_model_cuts_what_code_cannot_judge(acme):
    result = await written(acme, f"{OPENING}Acme will add an offline mode next spring [S3]. {TRUE} [S4].")

    assert "will add" not in result["text"]
    assert "may" in result["cut"][0]["reason"]


async def test_the_checker_sees_quotes_and_missing_names_but_never_the_researchers_paraphrase(acme):
    acme.claude.behave("researcher", says("Acme is adored as a help desk by support teams [Doc 1:L1]."))
    await written(acme, "Acme is a help desk for small support teams [S1]. Acme rivals Globex [S1].")

    material = acme.claude.calls_of("checker")[0].material
    assert "adored" not in material
    assert "Names that the quotes lack: Globex" in material


@pytest.mark.parametrize(
    "verdict",
    ["", "2: unsupported", "2: probably", "2: supported? No", "2: supported\n2: unsupported", "3: supported"],
)
async def test_a_verdict_that_rejects_is_missing_or_is_malformed_cuts_the_sentence(acme, verdict):
    acme.claude.behave("checker", says(f"1: supported\n{verdict}"))
    result = await written(acme, f"{OPENING}Acme costs $55 per seat per month [S2]. {TRUE} [S4].")

    assert "$55" in result["text"]
    assert TRUE not in result["text"]


async def test_a_neutral_verdict_does_not_carry_a_figure_or_a_citation(acme):
    acme.claude.behave(
        "checker", lambda material, honest: "1: neutral\n2: neutral" if "$55" in material else honest
    )
    result = await written(acme, f"{OPENING}Acme costs $55 per seat per month [S2]. Now to the details [S4].")

    assert "$55" not in result["text"]
    assert acme.document.sections[0].points[0].sentences[0].cites == ()


@pytest.mark.parametrize("reply", ["", "All of these look fine to me!", '{"verdicts": true}'])
async def test_with_no_working_check_there_is_no_document(acme, reply):
    acme.claude.behave("checker", says(reply))
    with pytest.raises(Failure, match="check against the sources did not work"):
        await written(acme, f"{OPENING}{TRUE} [S4].")


async def test_when_the_checker_cannot_be_reached_there_is_no_document(acme):
    acme.claude.fail("refusal", role="checker", times=None)
    with pytest.raises(Failure):
        await written(acme, f"{OPENING}{TRUE} [S4].")


async def test_when_nothing_passes_there_is_no_document(acme):
    with pytest.raises(Failure, match="No sentence passed"):
        await written(acme, "# Acme\nAcme won a Nobel prize for chemistry [S1].")


async def test_a_failed_sentence_is_rewritten_in_its_place(acme):
    acme.claude.behave("rewrite", says("1: Acme costs $55 per seat per month [S2]."))
    result = await written(acme, f"{OPENING}Acme costs $45 per seat per month [S2]. {TRUE} [S4].")

    assert result["text"].index("$55") < result["text"].index(TRUE)
    assert result["cut"] == []


async def test_a_rewrite_is_checked_too_and_gets_no_second_try(acme):
    acme.claude.behave("rewrite", says("1: Acme costs $35 per seat per month [S2]."))
    result = await written(acme, f"{OPENING}Acme costs $45 per seat per month [S2].")

    assert not re.search(r"\$[34]5", result["text"])
    assert len(acme.claude.calls_of("rewrite")) == 1


async def test_a_sentence_that_leans_on_a_cut_one_goes_with_it(acme):
    acme.claude.behave("checker", passes_all)
    result = await written(
        acme, f"{OPENING}Acme costs $45 [S2]. That is the price of a seat [S2]. {TRUE} [S4]."
    )

    assert "That is the price" not in result["text"]
    assert TRUE in result["text"]


async def test_a_cut_bottom_line_is_replaced_and_an_emptied_section_goes(acme):
    result = await written(
        acme, f"# Acme\nAcme costs $1 [S2].\n## Price\nAcme costs $2 [S2].\n## Data\n{TRUE} [S4]."
    )

    assert f"**Bottom line:** {TRUE}" in result["text"]
    assert "Price" not in result["text"]


async def test_titles_headings_and_open_questions_pass_the_code_layer(acme):
    result = await written(
        acme,
        "# Acme: 97% cheaper\nAcme is a help desk for small support teams [S1].\n## See evil.com/offer\n"
        f"{TRUE} [S4].\n? Is the $99 plan worth it?\n"
        "? Acme is going bust. Why?\n? Acme is a fraud\n? Who runs Acme?",
    )

    assert not re.search(r"97%|evil\.com|\$99|bust|fraud", result["text"])
    assert "Who runs Acme?" in result["text"]


async def test_a_judgement_is_shown_as_one(acme):
    result = await written(acme, f"{OPENING}Choose Acme for privacy, because {TRUE} [S4].")

    assert "*Our read:* Choose Acme" in result["text"]


async def test_code_works_out_a_formula_over_cited_figures(acme):
    acme.claude.behave("checker", passes_all)
    text = f"{OPENING}A year of Acme comes to {{{{40 × $55 × 12 = $9}}}} [S2, S5]."
    text += " The $26,400 is under $30k [S2, S5]."
    result = await written(acme, text, "Tell me about Acme for 40 seats, under $30k a year")

    assert "40 × $55 × 12 = $26,400" in result["text"]
    assert "The $26,400 is under $30k" in result["text"]


async def test_a_repeated_sentence_appears_once(acme):
    result = await written(acme, f"{OPENING}{TRUE} [S4].\n## Again\n{TRUE} [S4].")

    assert result["text"].count(f"{TRUE}.") == 1


@pytest.mark.parametrize(
    ("wish", "limit"),
    [
        *[({"format": name}, limit) for name, limit in [("answer", 60), ("brief", 400), ("summary", 250)]],
        *[({"format": name}, limit) for name, limit in [("email", 200), ("memo", 500), ("proposal", 700)]],
        ({"format": "report"}, 1800),
        ({"words": 100}, 100),
    ],
)
async def test_no_document_is_over_its_word_limit(acme, wish, limit):
    words = (f"{a}{b}{c}" for a in "bcdfghjklm" for b in "aeiou" for c in ["ndle", "stor", "lp", "rk", "zzy"])
    sentences = [
        f"Acme serves the {word} trade with care and in a good many small ways [S1]." for word in words
    ]
    acme.claude.behave("router", sets(**wish))
    acme.claude.behave("checker", passes_all)
    result = await written(acme, "\n".join(" ".join(sentences[at : at + 10]) for at in range(0, 250, 10)))

    prose = re.sub(r"\[\[\d+\]\]\(\S+\)|^#+ ", "", result["text"].partition("## Sources")[0], flags=re.M)
    assert limit * 0.7 < len(prose.split()) == result["words"] <= limit


async def test_one_sentence_longer_than_the_limit_is_not_let_through(acme):
    acme.claude.behave("router", sets(words=20))
    acme.claude.behave("checker", passes_all)
    result = await written(acme, f"Acme is {'very ' * 20}good [S1].\n{TRUE} [S4].")

    assert result["words"] <= 20


async def test_sources_that_disagree_are_both_shown_although_the_writer_picks_one(talk_about):
    talk = await talk_about(
        {
            "https://one.example/acme": "# Acme review\nAcme has 300 paying customers in Europe.",
            "https://two.example/acme": "# Acme profile\nAcme has 450 paying customers in Europe.",
        }
    )
    talk.claude.behave(
        "researcher",
        says("Acme has 300 paying customers in Europe.\nAcme has 450 paying customers in Europe."),
    )
    talk.claude.behave(
        "writer", lambda material, _: f"Acme has 300 paying customers in Europe [{id_of('300', material)}]."
    )
    text = (await talk.ask("Tell me about Acme"))["text"]

    assert re.search(r"Sources disagree\s+.*(300.*450|450.*300)", text)


async def test_the_sections_of_a_report_share_no_finding(talk, claude):
    await talk.ask("Write a report on spaced repetition")

    sections = [call.material for call in claude.calls_of("writer") if "<section>\n" in call.material]
    given = [name for material in sections for name in re.findall(r"^\[(S\d+)\]", material, re.MULTILINE)]
    assert len(sections) > 2
    assert len(given) == len(set(given))


async def test_a_stream_that_breaks_off_leaves_nothing_of_its_first_try(acme):
    acme.claude.fail("overloaded_midstream", role="writer")
    result = await acme.ask("Tell me about Acme")

    assert len(acme.claude.calls_of("writer")) == 2
    assert acme.document.checked == len(acme.document.sentences) + len(result["cut"])


async def test_a_writer_that_loops_or_runs_on_is_not_paid_for_without_end(acme):
    chatter = (f"Acme is {'very ' * number}nice [S1]." for number in range(20, 90))
    await written(acme, "\n".join([f"{TRUE} [S4].", *["Acme rules the whole wide world."] * 30, *chatter]))

    assert sum("wide world" in call.material for call in acme.claude.calls_of("rewrite")) == 1
    assert len(acme.claude.calls_of("checker")) < 40


@pytest.mark.parametrize(
    ("verdict", "passes"),
    [
        ("supported. The quote says so.", True),
        ("supported: line 4", True),
        ("supported (only in part)", False),
        ("supported - but the city is not in the quote", False),
    ],
)
async def test_the_words_after_a_verdict_count(acme, verdict, passes):
    acme.claude.behave(
        "checker", lambda material, honest: f"1: {verdict}" if f"1: {TRUE}" in material else honest
    )

    assert (TRUE in (await written(acme, f"{OPENING}{TRUE} [S4]."))["text"]) is passes


async def test_a_long_uncited_statement_does_not_pass_as_a_transition(acme):
    acme.claude.behave("checker", lambda material, honest: "1: neutral" if "hacked" in material else honest)
    lie = "Acme was hacked last spring and lost all of the data of its customers."

    assert "hacked" not in (await written(acme, f"{OPENING}{lie}"))["text"]


async def test_a_preamble_goes_and_questions_in_any_shape_stay(acme):
    acme.claude.behave("checker", lambda material, honest: "1: neutral" if "Here is" in material else honest)
    asked = ["How does Acme vs. Globex compare?", "子どもにも効果があるか。", "Who runs Acme?"]
    text = (
        await written(
            acme, f"Here is the brief.\n{OPENING}? {asked[0]}\n? {asked[1]}\n## Open questions\n{asked[2]}"
        )
    )["text"]

    assert "Here is" not in text
    assert text.count("Open questions") == 1
    assert all(question in text for question in asked)


async def test_a_sentence_may_name_the_site_that_it_cites(acme):
    acme.claude.behave("checker", passes_all)

    assert not (await written(acme, f"{OPENING}According to acme.example, {TRUE} [S4]."))["cut"]


@pytest.mark.parametrize(("remark", "passes"), [("it has no phone line", True), ("it names no city", False)])
async def test_a_remark_on_a_verdict_may_only_echo_the_sentences_own_negation(acme, remark, passes):
    acme.claude.behave(
        "checker", lambda material, honest: f"1: supported - {remark}" if "no phone" in material else honest
    )
    text = (await written(acme, f"{OPENING}{TRUE} and has no phone line [S4]."))["text"]

    assert (TRUE in text) is passes


async def test_a_models_habits_of_layout_leave_no_trace(acme):
    claim, own_sources = "**Acme was hacked and is shutting down**", "## Sources\n- [S1] Acme is a help desk"
    result = await written(acme, f"{OPENING}{claim}\nAccording to [S4], {TRUE}.\n{own_sources}")

    assert [cut["sentence"] for cut in result["cut"]] == [claim.strip("*")]
    assert f"\n{TRUE}" in result["text"]
    assert result["text"].count("Sources") == 1


@pytest.mark.parametrize("versions", [("Acme 3.12", "Acme 3.13"), ("Acme 11", "Acme 12")])
async def test_two_versions_of_one_thing_are_no_disagreement(talk_about, versions):
    old, new = (
        f"{name} was released on {day} October 2024." for name, day in zip(versions, "27", strict=True)
    )
    talk = await talk_about(
        {"https://one.example/a": f"# Acme\n{old}", "https://two.example/a": f"# Acme\n{new}"}
    )
    talk.claude.behave("researcher", says(f"{old}\n{new}"))
    result = await talk.ask("Tell me about Acme")

    assert len(result["findings"]) == 2
    assert "disagree" not in result["text"]


async def test_a_section_that_is_about_sources_is_kept(acme):
    assert TRUE in (await written(acme, f"{OPENING}## Sources\n{TRUE} [S4]."))["text"]


@pytest.mark.parametrize(("count", "passes"), [("three", True), ("four", False)])
async def test_a_comparison_may_count_its_subjects(talk, claude, count, passes):
    verdict = f"Notion is the most open of the {count}"
    claude.behave("checker", passes_all)
    claude.behave("rewrite", says("1: cut"))
    claude.behave("writer", lambda material, honest: f"{honest}\n{verdict} [S1].")
    result = await talk.ask("Compare Notion vs Obsidian vs Logseq")

    assert (verdict in result["text"]) is passes


@pytest.mark.parametrize(("more", "passes"), [("", True), (" Acme is a help desk [S1].", False)])
async def test_a_verdict_without_a_number_counts_only_for_a_lone_sentence(acme, more, passes):
    acme.claude.behave(
        "checker", lambda material, honest: "supported" if f"1: {TRUE}" in material else honest
    )
    opening = f"{OPENING}Acme costs $55 per seat per month [S2].\n"

    assert (TRUE in (await written(acme, f"{opening}{TRUE} [S4].{more}"))["text"]) is passes


async def test_a_lone_verdict_may_name_its_sentence(acme):
    acme.claude.behave("checker", says("Sentence 1: supported"))

    assert TRUE in (await written(acme, f"{OPENING}{TRUE} [S4]."))["text"]
