import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from evals.blind.pack import OWN_PACKS

pytest.importorskip("evals.blind.evaluation", reason="needs the extra `stats`")

GOOD = "The plain call wrote this."


def texts_in(material):
    return dict(re.findall(r"<text_(\w)>\n(.*?)\n</text_\1>", material, re.DOTALL))


def scoring(score):
    """A judge that gives each text `score(text)` on every criterion."""

    def reply(material, honest):
        sheet, texts = json.loads(honest), texts_in(material)
        for marks in sheet["texts"]:
            marks |= dict.fromkeys(marks.keys() - {"label", "remark"}, score(texts[marks["label"]]))
        return json.dumps(sheet)

    return reply


def test_four_variants_are_written_from_the_pack_alone_and_judged_blind(evaluate, claude, saved):
    done = evaluate("blind", "helpdesk", "--rounds", 3)
    assert done.exit_code == 0, done.stdout
    counts = [len(claude.calls_of(role)) for role in ("baseline", "data-analyzer", "storyteller", "judge")]
    assert counts == [3, 6, 3, 6]
    assert not {"router", "planner", "search"} & {call.role for call in claude.calls}
    judgements = claude.calls_of("judge")
    assert len({call.model for call in judgements}) == 2
    assert len({tuple(texts_in(call.material)) for call in judgements}) > 3
    telltale = re.compile(r"writer|analyzer|storyteller|plain call|SCQA|#|\[S?\d", re.I)
    assert not any(telltale.search(text) for call in judgements for text in texts_in(call.material).values())
    assert "these figures confirm nothing" in done.stdout
    assert saved("blind")[0].with_name("scores.png").read_bytes().startswith(b"\x89PNG")


def test_the_judges_can_look_up_the_lines_that_a_chain_cites(evaluate, claude):
    evaluate("blind", "helpdesk", "--rounds", 2)
    material = claude.calls_of("judge")[0].material
    documents = re.split(r"^Doc \d+: ", material.partition("</documents>")[0], flags=re.MULTILINE)
    cited = re.findall(r"^([^\n\[]+\.) \[Doc (\d+):L(\d+)\]", "\n".join(texts_in(material).values()), re.M)
    verbatim = [(text, int(doc), line) for text, doc, line in cited if text in "".join(documents)]
    assert len(verbatim) > 4
    assert all(f"\n{line}: {text}" in documents[doc] for text, doc, line in verbatim)


def test_scores_follow_a_text_through_the_shuffle_and_two_judges_make_one_sample(evaluate, claude):
    drafts = iter([f"{GOOD} Splendid.", GOOD, f"{GOOD} Splendid.", f"{GOOD} Splendid."])
    claude.behave("baseline", lambda *_: next(drafts))
    claude.behave("judge", scoring(lambda text: 5 if "Splendid" in text else 4 if GOOD in text else 1))
    done = evaluate("blind", "helpdesk", "--rounds", 4)
    assert "| Plain call | 4.75 | 10.5% | 3.95 to 5.55 |" in done.stdout  # n = 4, not 8
    assert re.search(r"\| Writer \| Plain call \| \\?-10.61 \|.* worse \|", done.stdout)
    assert "no score varies" in done.stdout
    positions = {
        [GOOD in text for text in texts_in(c.material).values()].index(True) for c in claude.calls_of("judge")
    }
    assert len(positions) > 1


def test_a_small_sample_is_called_underpowered(evaluate, claude):
    drafts = iter([f"{GOOD} Splendid.", GOOD, GOOD])
    claude.behave("baseline", lambda *_: next(drafts))
    claude.behave("judge", scoring(lambda text: 4 if "Splendid" in text else 3))
    done = evaluate("blind", "helpdesk", "--rounds", 3)
    assert "| 0.42 | 1 | 25 | underpowered |" in done.stdout
    assert "(d = 0.8) needs 26" in done.stdout


def test_it_resumes_without_paying_twice_and_remembers_what_failed(evaluate, claude):
    claude.fail("refusal", "storyteller")
    claude.fail("refusal", "judge")
    first = evaluate("blind", "helpdesk", "--rounds", 2)
    assert first.exit_code == 1
    assert "0 of 2 rounds are scored" in first.stdout
    second = evaluate("blind", "helpdesk", "--rounds", 3)
    assert "3 of 3 rounds are scored" in second.stdout
    assert "Analyzer → Storyteller → Writer: The model declined" in second.stdout
    assert [len(claude.calls_of(role)) for role in ("baseline", "storyteller", "judge")] == [3, 4, 7]
    claude.calls.clear()
    assert "confirm nothing" in evaluate("blind", "helpdesk", "--rounds", 3, "--vouch").stdout
    assert claude.calls == []


def test_an_edited_pack_is_another_experiment(evaluate, claude, saved):
    shutil.copytree(OWN_PACKS / "helpdesk", "mine")
    evaluate("blind", "mine", "--rounds", 2)
    Path("mine/2-pilot.md").write_text("The pilot was called off.")
    evaluate("blind", "mine", "--rounds", 2)
    assert len(saved("blind")) == 2


@pytest.mark.parametrize(
    "spoil", [lambda texts: texts[1:], lambda texts: [t | {"risk_honesty": 9} for t in texts]]
)
def test_a_spoilt_judgement_gives_no_score(evaluate, claude, spoil):
    claude.behave("judge", lambda _, honest: json.dumps({"texts": spoil(json.loads(honest)["texts"])}))
    done = evaluate("blind", "helpdesk", "--rounds", 2)
    assert done.exit_code == 1
    assert "Mean" not in done.stdout
    assert "Judge 1: The model's reply" in done.stdout


def test_questions_pit_the_whole_product_against_one_call_with_search(evaluate, claude, web):
    Path("pack").mkdir()
    Path("pack/questions.txt").write_text("compare Notion vs Obsidian\n\ntell me about spaced repetition\n")
    claude.fail("pause_turn", "baseline")
    done = evaluate("blind", "pack")
    assert "2 of 2 rounds are scored" in done.stdout
    assert "| Specialists | Plain call |" in done.stdout
    assert [call.body["tools"][0]["name"] for call in claude.calls_of("baseline")] == ["web_search"] * 3
    assert len(claude.calls_of("router")) == 2
    assert "can't give 3 rounds" in evaluate("blind", "pack", "--rounds", 3).stderr


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({}, "is not a pack"),
        ({"task.md": "Decide."}, "needs documents"),
        ({"task.md": " ", "a.md": "Text."}, "is empty"),
        ({"task.md": "Decide.", "a.md": ""}, "could not read a.md"),
    ],
)
def test_a_bad_pack_is_refused_before_anything_is_spent(evaluate, claude, files, said):
    Path("pack").mkdir()
    for name, text in files.items():
        Path("pack", name).write_text(text)
    assert said in evaluate("blind", "pack").stderr
    assert claude.calls == []


def test_without_the_extra_it_says_how_to_get_it(evaluate, monkeypatch):
    monkeypatch.setitem(sys.modules, "statsmodels", None)
    assert "--extra stats" in evaluate("blind", "helpdesk").stderr
