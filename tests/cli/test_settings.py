from pathlib import Path

import pytest
from pydantic import ValidationError
from typer.testing import CliRunner

from bot.settings import AccessSettings, RedisSettings
from cli.errors import invalid_settings
from cli.main import app
from specialists.settings import ModelSettings, ResearchSettings, WebSettings


def complaint(group):
    with pytest.raises(ValidationError) as raised:
        group()
    (line,) = invalid_settings(raised.value)
    return line


@pytest.mark.parametrize(
    ("group", "variable", "value", "advice"),
    [
        (AccessSettings, "SPECIALISTS_CHANNELS", "C0123ABCD, #research, general", "channel's details"),
        (AccessSettings, "SPECIALISTS_OPERATORS", "@anna", "Copy member ID"),
        (AccessSettings, "SPECIALISTS_DAILY_CAP_USD", "nan", "finite"),
        (ModelSettings, "SPECIALISTS_MODEL_TIMEOUT", "inf", "finite"),
        (RedisSettings, "SPECIALISTS_RETENTION_DAYS", "inf", "finite"),
        (RedisSettings, "SPECIALISTS_RETENTION_DAYS", "1e30", "36500"),
        (WebSettings, "SPECIALISTS_WEB_PROXY", "proxy.example:3128", "http://"),
        (WebSettings, "SPECIALISTS_SEARXNG_URL", "search.example", "http://"),
        (ResearchSettings, "SPECIALISTS_INSTRUCTIONS", "nowhere", "nowhere is not a folder"),
    ],
)
def test_a_value_that_cannot_work_is_one_line_with_advice(monkeypatch, group, variable, value, advice):
    monkeypatch.setenv(variable, value)

    assert complaint(group).startswith(f"{variable}: ")
    assert advice in complaint(group)


def test_a_tilde_is_the_home_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("HOME", "INSTRUCTIONS", "WEB_CA_FILE"):
        monkeypatch.setenv(f"SPECIALISTS_{name}", "~/ours")
    (ours := tmp_path / "ours").mkdir()

    assert WebSettings().home == WebSettings().web_ca_file == ResearchSettings().instructions == ours


@pytest.mark.parametrize("command", [["doctor"], ["ask", "help"], ["eval", "routing", "--no-model"]])
@pytest.mark.parametrize(
    ("line", "advice"),
    [
        (b"SPECIALISTS_DAILY_CAP_USD: 5", "write it as NAME=value, or start it with #."),
        (b"SPECIALISTS_DAILY_CAP_USD:5", "write it as NAME=value, or start it with #."),
        (b"# caf\xe9", "it is not UTF-8. Save the file as UTF-8."),
    ],
)
def test_a_line_of_env_that_cannot_be_read_stops_a_command(claude, slack, web, command, line, advice):
    Path(".env").write_bytes(b"\xef\xbb\xbf# Ours\r\nexport SPECIALISTS_MAX_FILES=3\r\n\r\n" + line)
    result = CliRunner().invoke(app, command)

    assert (result.exit_code, result.output) == (1, f".env, line 4: {advice}\n")


@pytest.mark.parametrize(
    ("name", "content", "fault"),
    [("writer.md", b"<!-- To do -->\n", "is empty"), ("team.md", "Bakers".encode("utf-16"), "is not UTF-8")],
)
def test_an_unusable_override_is_named(monkeypatch, name, content, fault):
    Path("team.md").touch()  # as empty as the shipped one, so no fault
    Path(name).write_bytes(content)
    monkeypatch.setenv("SPECIALISTS_INSTRUCTIONS", ".")

    assert f"{name} {fault}" in complaint(ResearchSettings)
