"""Messages during a run, stopping, and carrying on after an interruption."""

import asyncio

import pytest

from specialists.failures import Failure, OutOfMoney
from specialists.host import Narration
from tests.talk import sets

QUESTION = "Tell me about spaced repetition"


async def test_only_takes_over_the_step_under_way(talk, claude):
    with claude.hold("researcher") as hold:
        run = asyncio.create_task(talk.ask(QUESTION))
        await hold.reached()
        await talk.interject("just run the researcher")
    result = await run

    assert (result["route"], result["chain"]) == ("only", ["researcher"])
    assert len(claude.calls_of("researcher")) == 4
    assert not claude.calls_of("writer")


async def test_only_does_not_wait_for_a_later_specialist(talk, claude):
    with claude.hold("writer") as hold:
        run = asyncio.create_task(talk.ask(QUESTION))
        await hold.reached()
        await talk.interject("just run the researcher")

        assert "Researcher's own output" in (await run)["text"]


async def test_a_wish_steers_what_is_still_to_come(talk, claude):
    with claude.hold("researcher") as hold:
        run = asyncio.create_task(talk.ask(QUESTION))
        await hold.reached()
        await talk.interject("make it an email for executives", addressed=False)
    result = await run

    (writer,) = claude.calls_of("writer")
    assert "<audience>\nexecutive" in writer.material
    assert talk.document.format == "email"
    assert len(claude.calls_of("researcher")) == 4
    assert len(result["narration"]) == 2


async def test_a_wish_that_comes_too_late_is_left_as_a_follow_up(talk, claude):
    with claude.hold("writer") as hold:
        run = asyncio.create_task(talk.ask(QUESTION))
        await hold.reached()
        talk.host.inbox.put_nowait(late := talk.request("make it an email"))
        await talk.interject("thanks!", addressed=False)
    await run

    assert talk.document.format == "brief"
    assert not talk.dossier.absorbed(late.id)


async def test_a_correction_restarts_the_run(talk, claude):
    with claude.hold("researcher") as hold:
        run = asyncio.create_task(talk.ask("Tell me about Notion"))
        await hold.reached()
        await talk.interject("I meant Obsidian")
    result = await run

    assert "I meant Obsidian" in claude.calls_of("writer")[0].material
    assert len(result["narration"]) == 3
    assert len(talk.dossier.turns) == 1


async def test_stopping_leaves_nothing_running(talk, claude):
    await talk.ask("Tell me about Notion")
    before = asyncio.all_tasks()
    with claude.hold("checker") as hold:
        run = asyncio.create_task(talk.ask("Compare Notion vs Obsidian"))
        await hold.reached()
        run.cancel()
        await asyncio.wait([run])

        assert not [
            task for task in asyncio.all_tasks() - before if "/specialists/team/" in repr(task.get_stack())
        ]


async def test_a_run_resumes_after_its_last_finished_specialist_under_the_same_keys(talk, claude):
    claude.fail("refusal", role="writer")
    request = talk.request(QUESTION)
    with pytest.raises(Failure):
        await talk.answer(request)
    claude.calls.clear()
    first = await talk.answer(request)

    assert {call.role for call in claude.calls} == {"writer", "checker"}
    assert len({event for event in talk.events if isinstance(event, Narration)}) == 2

    claude.calls.clear()
    assert await talk.answer(request) == first
    assert not claude.calls


async def test_a_run_ends_at_its_spending_cap(claude, web, open_talk, monkeypatch):
    monkeypatch.setenv("SPECIALISTS_RUN_CAP_USD", "0.02")
    with pytest.raises(OutOfMoney, match="spending cap"):
        await (await open_talk()).ask(QUESTION)

    assert not claude.calls_of("writer")


async def test_a_wish_can_ask_for_a_file_and_a_schedule(talk, claude):
    with claude.hold("researcher") as hold:
        run = asyncio.create_task(talk.ask(QUESTION))
        await hold.reached()
        claude.behave("router", sets(export="pdf", cron="0 9 * * 1"))
        await talk.interject("make it a memo")
    await run

    assert (talk.document.format, talk.reply.export, talk.reply.watch.cron) == ("memo", "pdf", "0 9 * * 1")


async def test_an_instruction_that_is_broken_while_running_is_named(
    claude, web, open_talk, monkeypatch, tmp_path
):
    monkeypatch.setenv("SPECIALISTS_INSTRUCTIONS", str(tmp_path))
    talk = await open_talk()
    (tmp_path / "writer.md").touch()
    with pytest.raises(Failure, match=r"writer\.md is empty"):
        await talk.ask(QUESTION)
