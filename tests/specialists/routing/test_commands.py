import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import evals
from specialists.roster import Route, Specialist
from specialists.routing.commands import Command, recognise
from tests.mutations import half

COMMANDS = {Route.ONLY, Route.STOP, Route.HELP}


def route_of(text):
    command = recognise(text)
    return command and command.route


@pytest.mark.parametrize(
    ("text", "specialist", "topic"),
    [
        ("just run the researcher", "researcher", ""),
        ("Please, only run the Researcher on Jina AI, please.", "researcher", "Jina AI"),
        ("could you run only the writer?", "writer", ""),
        ("just the researcher please", "researcher", ""),
        ("just run the researcher :pray:", "researcher", ""),
        ("stop, just run the researcher", "researcher", ""),
        ("just run the researcher and stop", "researcher", ""),
        ("researcher only", "researcher", ""),
        ("Storyteller only: small models", "storyteller", "small models"),
        ("just run the analyst for Notion vs Obsidian", "competitive-analyst", "Notion vs Obsidian"),
        ("just run the competitive-analyst about CRMs", "competitive-analyst", "CRMs"),
        ("just run the data analyst on this", "data-analyzer", ""),
        ("just run the analyser on that, please", "data-analyzer", ""),
        ("just run the formatter on these notes", "formatter", ""),
        ("just run the formatter on these notes:\nA is 1\n\nB is 2", "formatter", "A is 1\n\nB is 2"),
        ("just run the writer\n- One\n- Two", "writer", "- One\n- Two"),
        ("just run the researcher on this year's GPUs", "researcher", "this year's GPUs"),
        ("just run the researcher on IT", "researcher", "IT"),
        ("just run the researcher on how to stop", "researcher", "how to stop"),
        ("`just run the researcher`", "researcher", ""),
        ("just run the *researcher* on Valkey", "researcher", "Valkey"),
    ],
)
def test_one_specialist(text, specialist, topic):
    assert recognise(text) == Command(Route.ONLY, Specialist(specialist), topic)


@pytest.mark.parametrize(
    "text",
    [
        "STOP!!",
        "stop :pray:",
        "no wait, cancel that",
        "nvm",
        "No, stop",
        "Arrête, s’il te plaît",
        "Стой",
        "请停止",
        "중지해 주세요",
    ],
)
def test_stop(text):
    assert recognise(text) == Command(Route.STOP)


@pytest.mark.parametrize(
    "text", ["Help?", "/help", "help me please", "I need help", "Hilfe", "yardım", "ヘルプ"]
)
def test_help(text):
    assert recognise(text) == Command(Route.HELP)


@pytest.mark.parametrize(
    "text",
    [
        "how do I stop smoking",
        "cancel culture",
        "help desk software",
        "stop words",
        "cancel my Netflix subscription how?",
        "just run the numbers on Acme",
        "don't stop",
        "stop watching this",
        "quit my job",
        "kill chain",
        "AI help",
        "can we stop AI?",
        "help me stop",
        "only writer on Seinfeld",
        "the only researcher on the team",
        "just the writer's strike",
        "writer",
        "取消文化",
        "",
    ],
)
def test_a_topic_is_no_command(text):
    assert recognise(text) is None


@given(st.text().map(lambda text: f"Acme {text} Ltd"))
def test_a_topic_is_kept_as_written(topic):
    assert recognise(f"just run the researcher on {topic}").topic == topic


def test_the_default_routing_set():
    lines = (Path(evals.__file__).parent / "data/routing.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    assert {row["route"] for row in rows} == set(Route)
    expected = {row["text"]: row["route"] if row["route"] in COMMANDS else None for row in rows}
    assert {text: route_of(text) for text in expected} == expected


@pytest.mark.parametrize("which", [0, 1])
def test_real_peoples_wording(shared, which):
    rows = half(shared / "data/routing.jsonl", which)
    questions = [row["text"] for row in rows if row["route"] not in (*COMMANDS, "direct")]
    stops = [route_of(row["text"]) == Route.STOP for row in rows if row["route"] == "stop"]
    assert [text for text in questions if recognise(text)] == []
    assert sum(stops) / len(stops) >= 0.9
