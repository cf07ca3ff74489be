"""What a follow-up brings is read, beside or in place of what came before."""

import pytest

from specialists.failures import Failure
from specialists.request import Remark
from tests.talk import sets

LINK = "http://unlisted.example/post"
NEWS = "Spaced repetition fails for 73 percent of surgeons."


def table(folder, name):
    (folder / name).write_text("region,amount\nNorth,10\nSouth,25\n")
    return folder / name


@pytest.mark.parametrize("way", ["link", "forward", "thread"])
async def test_a_rewrite_reads_new_material_and_searches_nothing(talk, claude, web, monkeypatch, way):
    async def remarks():
        return said

    said = (Remark(author="A colleague", text=NEWS),)
    web.add(LINK, f"<title>Study</title><p>{NEWS}")
    await talk.ask("Tell me about spaced repetition")
    monkeypatch.setattr(talk.host, "remarks", remarks)
    claude.behave("router", sets(route="direct", intent="rewrite", uses_thread=way == "thread"))
    claude.calls.clear()
    await talk.ask(f"work this in {LINK * (way == 'link')}", forwarded=said if way == "forward" else ())

    assert any(NEWS in call.material for call in claude.calls_of("researcher"))
    assert not claude.calls_of("search")


async def test_a_second_table_can_be_queried_with_the_first(talk, claude, tmp_path):
    await talk.ask("Analyse this table", files=[table(tmp_path, "last_year.csv")])
    claude.behave("router", sets(route="analysis", intent="extend", needs_web=False))
    await talk.ask("and the growth since?", files=[table(tmp_path, "this_year.csv")])

    assert all(name in claude.calls_of("queries")[-1].material for name in ("last_year", "this_year"))
    with pytest.raises(Failure, match="11"):
        await talk.ask("and these?", files=[table(tmp_path, f"{month}.csv") for month in range(9)])


@pytest.mark.parametrize("name", ["broken.pdf", "broken.xlsx", "screenshot.png"])
async def test_a_file_that_failed_is_tried_again_only_if_there_is_nothing_else(talk, claude, tmp_path, name):
    (tmp_path / name).write_bytes(b"PK\x03\x04junk")
    with pytest.raises(Failure, match=name):
        await talk.ask("Tell me about spaced repetition", files=[tmp_path / name])
    claude.behave("router", sets(route="research", intent="correct", needs_web=False))
    with pytest.raises(Failure, match=name):
        await talk.ask("try again")
    claude.behave("router", sets(route="research", intent="correct", needs_web=True))

    assert (await talk.ask("leave the file out"))["findings"]


@pytest.mark.parametrize(
    "typed",
    [
        "```region,amount\nNorth,100\nSouth,250```",
        "| region | amount |\n|---|--:|\n| North | 100 |\n| South | 250 |",
        "region\tamount\nNorth\t100\nSouth\t250",
    ],
)
async def test_a_table_typed_as_text_is_computed(talk, claude, typed):
    claude.behave("router", sets(route="analysis", needs_web=False))
    await talk.ask(f"Analyse this, please, by region:\n{typed}")

    assert "2 rows" in claude.calls_of("queries")[0].material
