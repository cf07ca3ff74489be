import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SEARCH = """
import json, os, urllib.request
with urllib.request.urlopen(os.environ["ANTHROPIC_BASE_URL"] + "/search?format=json&q=Acme") as response:
    print(json.dumps({"found": json.load(response)["results"], "environment": dict(os.environ)}))
raise SystemExit(7)
"""


def sandbox(*arguments, **variables):
    return subprocess.Popen(
        [sys.executable, "-m", "tests.sandbox", *map(str, arguments)],
        cwd=ROOT,
        env={"PATH": os.defpath} | variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def test_a_command_gets_the_stand_ins_and_none_of_the_callers_accounts(tmp_path):
    corpus = tmp_path / "corpus.jsonl"
    corpus.write_text(
        json.dumps({"url": "https://acme.example/", "title": "Acme", "text": "Acme makes anvils."})
    )
    own = dict.fromkeys(("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "SLACK_USER_TOKEN"), "the-callers-own")
    process = sandbox("--corpus", corpus, "--", sys.executable, "-c", SEARCH, **own)
    output = process.communicate()[0]
    seen = json.loads(output)
    assert process.returncode == 7
    assert "the-callers-own" not in output
    assert [hit["url"] for hit in seen["found"]] == ["https://acme.example/"]
    added = {name for name in seen["environment"] if name != "PATH" and not name.startswith(("LC_", "__CF"))}
    assert {name.partition("_")[0] for name in added} == {"ANTHROPIC", "SLACK", "SPECIALISTS"}


def test_a_rows_date_is_on_its_page(tmp_path):
    script = """
import os, urllib.request
proxy = urllib.request.ProxyHandler({"http": os.environ["SPECIALISTS_WEB_PROXY"]})
print(urllib.request.build_opener(proxy).open("http://acme.example/").read().decode())
"""
    row = {"url": "http://acme.example/", "title": "Acme", "text": "Acme makes anvils.", "date": "2026-05-21"}
    (tmp_path / "corpus.jsonl").write_text(json.dumps(row))
    page = sandbox("--corpus", tmp_path / "corpus.jsonl", "--", sys.executable, "-c", script).communicate()[0]
    assert '<meta property="article:published_time" content="2026-05-21">' in page.partition("</head>")[0]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_reaches_the_command(number):
    script = f"""
import signal, sys, time
signal.signal({number}, lambda *_: sys.exit(42))
time.sleep(0.5)
print(flush=True)
time.sleep(60)
"""
    with sandbox("--", sys.executable, "-c", script) as process:
        process.stdout.readline()
        process.send_signal(number)
    assert process.returncode == 42


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (("--", "no-such-command"), 127, "Could not run no-such-command"),
        (("--corpus", "README.md", "--", "true"), 2, "is not a corpus"),
        (("--replay", "README.md", "--", "true"), 2, "is not a file of exported replies"),
        (("--relay", "README.md", "--", "true"), 2, "Give a new folder"),
    ],
)
def test_mistakes_are_named(arguments, status, said):
    process = sandbox(*arguments)
    assert said in process.communicate()[0]
    assert process.returncode == status
