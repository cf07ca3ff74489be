import re

import pytest

EVIDENCE = {"prices": "Obsidian Sync costs $4 a month.", "plans": "Obsidian plans to add comments."}
ROWS = [
    {"dataset": dataset, "sentence": sentence, "evidence": EVIDENCE[dataset], "supported": supported}
    for dataset, sentence, supported in [
        ("prices", "Obsidian Sync costs $4 a month.", True),
        ("prices", "Obsidian Sync costs $5 a month.", False),
        ("plans", "Obsidian plans to add comments.", True),
        ("plans", "Obsidian has won every award for design.", False),
    ]
]


def test_the_code_layer_alone_catches_figures_and_needs_no_key(evaluate, rows_file, rows_out):
    done = evaluate("claims", rows_file(*ROWS), "--no-model", "--out", "out.jsonl")
    assert [row["passed"] for row in rows_out()] == [True, False, True, True]
    assert rows_out()[1] == {"id": "r2", "passed": False, "reason": "no cited document holds $5"}
    assert "| plans | 50.0% | 1 of 1 (100.0%) | 0 of 1 (0.0%) | 0 |" in done.stdout
    assert "| all | 75.0% | 1 of 2 (50.0%) | 0 of 2 (0.0%) | 0 |" in done.stdout
    assert "With the model" not in done.stdout


def test_the_model_is_asked_only_about_what_code_passed(evaluate, claude, rows_file, rows_out):
    done = evaluate("claims", rows_file(*ROWS), "--out", "out.jsonl")
    assert [row["passed"] for row in rows_out()] == [True, False, True, False]
    assert len(claude.calls_of("checker")) == 3
    assert re.findall(r"\| all \| ([\d.]+)%", done.stdout) == ["75.0", "100.0"]


@pytest.mark.parametrize("verdict", ["reasoning", "partly - too strong", "contradicted", "unsupported"])
def test_only_a_supported_sentence_passes(evaluate, claude, rows_file, rows_out, verdict):
    claude.behave("checker", lambda *_: f"1: {verdict}")
    evaluate("claims", rows_file(ROWS[0]), "--out", "out.jsonl")
    (row,) = rows_out()
    assert (row["passed"], row.get("failed"), bool(row["reason"])) == (False, None, True)


def test_the_end_of_long_evidence_counts(evaluate, claude, rows_file, rows_out):
    long = ROWS[0] | {"evidence": "Notes are kept as files.\n" * 90 + EVIDENCE["prices"]}
    evaluate("claims", rows_file(long), "--out", "out.jsonl")
    assert rows_out()[0]["passed"]
    assert EVIDENCE["prices"] in claude.calls[0].material.partition("<quotes>")[2].partition("</quotes>")[0]


def test_accuracy_is_balanced_when_the_labels_are_not(evaluate, rows_file):
    done = evaluate("claims", rows_file(*[ROWS[0]] * 9, ROWS[3]), "--no-model")
    assert "| all | 50.0% |" in done.stdout


@pytest.mark.parametrize("trouble", ["no verdict", "refusal"])
def test_a_failed_call_is_no_verdict(evaluate, claude, rows_file, rows_out, trouble):
    if trouble == "refusal":
        claude.fail("refusal", times=None)
    else:
        claude.behave("checker", lambda *_: "Looks fine to me.")
    done = evaluate("claims", rows_file(*ROWS), "--out", "out.jsonl")
    assert done.exit_code == 1
    assert [row.get("failed", False) for row in rows_out()] == [True, False, True, True]
    assert not any(row["passed"] for row in rows_out())
    assert "| all | – | 0 of 1 (0.0%) | no rows | 3 |" in done.stdout


def test_code_rejects_at_most_4_percent_of_what_people_found_supported(evaluate, shared):
    done = evaluate("claims", shared / "data" / "claims.jsonl", "--no-model")
    cut, supported = re.findall(r"(\d+) of (\d+)", done.stdout.partition("| all |")[2])[1]
    assert int(cut) <= int(supported) * 0.04
