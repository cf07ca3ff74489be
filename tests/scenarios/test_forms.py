"""Whatever form the Writer gives an answer reaches Slack, the terminal and every export intact."""

import csv
import io
import json
import re
import subprocess
import sys

import docx
import pypdfium2
import pytest

from tests.rig import documents

QUESTION = "Tell me about Notion pricing"
CODE = 'if plan < limit && name != "*free*":\n\n    print(`plan`, "<!channel> _a_ [b]")  # {{kept}}'
STEPS = ["Open the settings.", "Pick a plan.", "Invite the team."]
TABLE = [["Plan", "Good for", "Why"], ["Free", "Trying it", "a | b"], ["Plus", "Small teams", "Shared wiki"]]
FIRST = "Notion is free for individuals"


def first_citation(material):
    for document in material.split("\nDoc ")[1:]:
        if line := re.search(rf"(?m)^(\d+): {FIRST}", document):
            return f"[{document.partition(':')[0]}:{line[1]}]"
    raise AssertionError("The Writer was not given the pricing page.")


def in_every_form(material, honest):
    header, *rows = ("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in TABLE)
    return "\n\n".join(
        [
            f"{FIRST} {first_citation(material)}.",
            "\n".join(f"{number}. {step}" for number, step in enumerate(STEPS, start=1)),
            f"```python\n{CODE}\n```",
            "\n".join([header, "|---|---|---|", *rows]),
        ]
    )


@pytest.fixture
def writes_every_form(rig):
    """The stand-in's checker knows only the pages' own words, so it is told that advice needs no source."""
    rig.claude.behave("writer", in_every_form)
    rig.claude.behave("checker", lambda _, honest: re.sub("unsupported.*", "reasoning", honest))


def exported(rig, label, question=QUESTION):
    thread = rig.ask(question)
    thread.click(label)
    rig.settle()
    [file] = thread.files
    return file.content


def assert_is_the_markdown(text):
    rows = [re.split(r"(?<!\\)\|", line)[1:-1] for line in text.splitlines() if line.startswith("|")]
    cells = [[cell.strip(" *").replace(r"\|", "|") for cell in row] for row in rows]

    assert f"```python\n{CODE}\n```" in text
    assert "\n".join(f"{number}. {step}" for number, step in enumerate(STEPS, start=1)) in text
    assert [cells[0], *cells[2:]] == TABLE


def test_in_slack(rig, writes_every_form):
    document = rig.answer(rig.ask(QUESTION))

    assert document.code == [CODE]
    assert "\n".join(f"{number}. {step}" for number, step in enumerate(STEPS, start=1)) in document.text
    assert document.table == TABLE
    assert not document.pings


def test_in_the_terminal(rig, writes_every_form):
    command = [sys.executable, "-c", "from cli.main import app; app()", "ask", QUESTION]
    printed, as_json = (
        subprocess.run(
            [*command, *more], env=rig.env(), capture_output=True, encoding="utf-8", check=True
        ).stdout
        for more in ([], ["--json"])
    )

    assert_is_the_markdown(printed)
    assert_is_the_markdown(json.loads(as_json)["text"])


def test_as_markdown(rig, writes_every_form):
    assert_is_the_markdown(exported(rig, "Markdown").decode())


def test_as_word(rig, writes_every_form):
    document = docx.Document(io.BytesIO(exported(rig, "Word")))
    steps = [each for each in document.paragraphs if each.text in STEPS]

    assert CODE in "\n".join(each.text for each in document.paragraphs)
    assert [(each.text, each.style.name) for each in steps] == [(step, "List Number") for step in STEPS]
    assert [[cell.text for cell in row.cells] for row in document.tables[0].rows] == TABLE


def test_as_pdf(rig, writes_every_form):
    pages = pypdfium2.PdfDocument(exported(rig, "PDF"))
    text = " ".join(" ".join(page.get_textpage().get_text_range() for page in pages).split())

    assert " ".join(CODE.split()) in text
    assert " ".join(f"{number}. {step}" for number, step in enumerate(STEPS, start=1)) in text
    assert " ".join(cell for row in TABLE for cell in row) in text


def test_a_comparison_as_csv_is_its_matrix(rig):
    content = exported(rig, "CSV", "Compare Notion vs Obsidian")
    header, *rows = csv.reader(io.StringIO(content.decode("utf-8-sig")))
    rated = r"(Strong|Moderate|Weak)\. .{10,} \((primary|secondary|tertiary)\) (https://[^#\s]+)\S*"
    cells = [re.fullmatch(rated, cell) for row in rows for cell in row[1:] if cell != "Unknown"]

    assert header[1:] == ["Notion", "Obsidian"]
    assert "Price" in [row[0] for row in rows]
    assert len(cells) > len(rows)
    assert all(cells)
    assert {cell[3] for cell in cells} <= {page.url for page in rig.web.pages}


def test_the_first_paragraph_shows_once_it_has_passed_while_the_rest_is_still_being_checked(rig):
    wrong = "Notion Plus costs $999 a month"

    def with_a_later_fault(material, honest):
        citation = first_citation(material)
        return f"{FIRST} {citation}.\n\n{wrong} {citation}."

    rig.claude.behave("writer", with_a_later_fault)
    with rig.claude.hold("mend") as mend:
        with rig.claude.hold("checker") as checker:
            thread = rig.ask(QUESTION)
            checker.wait()
            thread.wait_for("→ Writer.")
            assert FIRST not in thread.text
        mend.wait()
        status = thread.wait_for(FIRST)
        assert (status.buttons, documents(thread)) == (["Stop"], [])
        assert "https://notion.example/pricing#:~:text=" in status.links[-1]
    rig.settle()

    assert [reply for reply in thread.replies if FIRST in reply.text] == documents(thread)
    assert not any("$999" in str(call.args) for call in rig.slack.calls)
