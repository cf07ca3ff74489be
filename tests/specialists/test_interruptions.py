"""Messages that arrive during a run."""

import asyncio

from tests.talk import sets

QUESTION = "Tell me about spaced repetition"


async def test_only_takes_over_the_step_under_way(talk, claude):
    with claude.hold("researcher") as hold:
        run = asyncio.create_task(talk.ask(QUESTION))
        await hold.reached()
        await talk.interject("just run the researcher")
    result = await run

    assert (result["route"], result["chain"]) == ("only", ["researcher"])
    assert len(claude.calls_of("researcher")) == 1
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
    assert len(claude.calls_of("researcher")) == 1
    assert len(result["narration"]) == 2


async def test_a_wish_that_comes_too_late_is_left_as_a_follow_up(talk, claude):
    with claude.hold("writer") as hold:
        run = asyncio.create_task(talk.ask(QUESTION))
        await hold.reached()
        talk.host.inbox.put_nowait(late := talk.request("make it an email"))
        await talk.interject("thanks!", addressed=False)
    await run

    assert talk.document.format == "brief"
    assert not talk.state.absorbed(late.id)


async def test_a_correction_restarts_the_run(talk, claude):
    with claude.hold("researcher") as hold:
        run = asyncio.create_task(talk.ask("Tell me about Notion"))
        await hold.reached()
        await talk.interject("I meant Obsidian")
    result = await run

    assert "I meant Obsidian" in claude.calls_of("writer")[0].material
    assert len(result["narration"]) == 3
    assert len(talk.state.turns) == 1


async def test_a_wish_can_ask_for_a_file_and_a_schedule(talk, claude):
    with claude.hold("researcher") as hold:
        run = asyncio.create_task(talk.ask(QUESTION))
        await hold.reached()
        claude.behave("router", sets(export="pdf", cron="0 9 * * 1"))
        await talk.interject("make it a memo")
    await run

    assert (talk.document.format, talk.reply.export, talk.reply.watch.cron) == ("memo", "pdf", "0 9 * * 1")


async def test_a_site_that_is_banned_during_a_run_stays_out_of_it(talk, claude):
    with claude.hold("competitive-analyst") as hold:
        run = asyncio.create_task(talk.ask("Compare Notion vs Obsidian"))
        await hold.reached()
        claude.behave("router", sets(route="compare", intent="extend", never_sites=["toolbench.example"]))
        await talk.interject("nothing from toolbench.example")
    await run

    assert "toolbench.example/" in claude.calls_of("competitive-analyst")[0].material
    assert "toolbench.example/" not in claude.calls_of("writer")[0].material
