"""The manual agrees with the code. `python -m tests.test_docs` rewrites the page of settings."""

import re
import shlex

import pytest
import typer

import bot.settings
import specialists.settings
from cli.main import app
from specialists.documents.formats import WORDS
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
GROUPS = {
    "Slack": [bot.settings.SlackSettings, bot.settings.ServerSettings],
    "Models": [specialists.settings.ModelSettings],
    "Who may ask, and how much": [bot.settings.AccessSettings],
    "Research": [specialists.settings.ResearchSettings, specialists.settings.WebSettings],
    "Limits on files": [specialists.settings.FileSettings],
    "Storage and workers": [
        specialists.settings.Settings,
        bot.settings.RedisSettings,
        bot.settings.WorkerSettings,
        bot.settings.LogSettings,
    ],
}


def settings_of(kind):
    return {
        field.validation_alias or f"SPECIALISTS_{name.upper()}": field
        for name, field in kind.model_fields.items()
        if name in kind.__annotations__
    }


def default_of(name, field):
    if name == "SPECIALISTS_HOME":
        return "the user's data folder"
    return "" if field.default in (None, ()) else f"`{str(field.default).lower()}`"


def settings_page():
    lines = [
        "# Settings",
        "",
        "From the environment, or `.env` in the working folder. Lists are separated by commas or spaces.",
    ]
    for heading, kinds in GROUPS.items():
        lines += ["", f"## {heading}", "", "| Setting | Default | Meaning |", "|---|---|---|"]
        for name, field in (pair for kind in kinds for pair in settings_of(kind).items()):
            lines.append(f"| `{name}` | {default_of(name, field)} | {field.description} |")
    return "\n".join(lines) + "\n"


def code_in(page):
    """Each line of its shell blocks, and each inline code span."""
    text = page.read_text()
    blocks = re.findall(r"```(?:sh|bash|console)?\n(.*?)```", text, re.DOTALL)
    return [*"".join(blocks).splitlines(), *re.findall(r"(?<!`)`([^`\n]+)`", text)]


def test_the_page_of_settings_has_them_all_and_is_up_to_date():
    base = specialists.settings.Settings

    assert {kind for kinds in GROUPS.values() for kind in kinds} == {base, *base.__subclasses__()}
    assert (ROOT / "docs" / "settings.md").read_text() == settings_page()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
class TestEachPage:
    def test_its_settings_exist(self, page):
        named = set(re.findall(r"\b(?:SPECIALISTS|SLACK|ANTHROPIC)_[A-Z_]+\b", page.read_text()))

        assert named <= set(re.findall(r"`(\w+)`", settings_page()))

    def test_its_commands_and_their_options_exist(self, page):
        for line in code_in(page):
            if found := re.search(r"(?:^|run |-- )specialists ([^#|]+)", line):
                command, words = typer.main.get_command(app), shlex.split(found[1])
                while words and hasattr(command, "commands") and words[0].isalpha():
                    command = command.commands[words.pop(0)]
                options = {"--help", *(name for parameter in command.params for name in parameter.opts)}
                assert {word for word in words if word.startswith("--")} <= options, line

    def test_its_make_targets_and_modules_exist(self, page):
        code = "\n".join(code_in(page))
        targets = re.findall(r"^(\w+):", (ROOT / "Makefile").read_text(), re.MULTILINE)

        assert set(re.findall(r"^make (\w+)", code, re.MULTILINE)) <= set(targets)
        for module in re.findall(r"python -m ((?:tests|benchmarks)[\w.]*)", code):
            path = ROOT / module.replace(".", "/")
            assert path.with_suffix(".py").exists() or (path / "__main__.py").exists(), module

    def test_its_links_lead_somewhere(self, page):
        targets = re.findall(r'(?:\]\(|src=")(?!https?:|#)([^)#"]+)', page.read_text())

        assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_manual_gives_each_formats_length():
    manual = (ROOT / "docs" / "using.md").read_text()

    assert [name for name, (least, most) in WORDS.items() if f"{least:,}–{most:,}" not in manual] == [
        "answer"
    ]


if __name__ == "__main__":
    (ROOT / "docs" / "settings.md").write_text(settings_page())
