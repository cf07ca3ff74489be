"""Stopping, steering and pressing buttons while the specialists are at work."""

import pytest

from tests.rig import documents, failures

QUESTION = "Tell me about spaced repetition"

WAYS_TO_STOP = {
    "button": lambda thread: thread.click("Stop"),
    "word": lambda thread: thread.reply("Stop, please."),
    "colleague": lambda thread: thread.reply("cancel", user="U0COLLEAGUE"),
}


@pytest.mark.parametrize("way", WAYS_TO_STOP)
def test_stop_ends_the_run_with_one_word(rig, way):
    with rig.claude.hold("researcher") as researcher:
        thread = rig.ask(QUESTION)
        researcher.wait()
        thread.wait_for("Stop")
        WAYS_TO_STOP[way](thread)
        rig.settle()

    assert [reply.text for reply in thread.replies[1:]] == ["Stopped."]
    assert thread.buttons == ["Retry"]
    assert not rig.claude.calls_of("writer")


def test_the_panes_own_button_stops_the_run_and_clears_the_status(rig):
    with rig.claude.hold("researcher") as researcher:
        thread = rig.slack.dm(QUESTION)
        researcher.wait()
        thread.stop_session()
        rig.settle()

    assert (thread.replies[-1].text, thread.status) == ("Stopped.", "active")


def test_stop_also_drops_what_was_waiting_in_the_thread(rig):
    with rig.claude.hold("router") as router:
        thread = rig.ask(QUESTION)
        router.wait()
        thread.reply("compare Notion vs Obsidian", mention=True)
        rig.slack.settle()
        thread.reply("stop")
        rig.settle()

    assert [reply.text for reply in thread.replies] == ["Stopped."]


def test_an_old_stop_button_leaves_the_next_run_alone(rig):
    with rig.claude.hold("researcher"):
        thread = rig.ask(QUESTION)
        old = thread.wait_for("Stop")
    rig.answer(thread)
    rig.settle()
    with rig.claude.hold("writer") as writer:
        thread.reply("make it an email")
        writer.wait()
        press = thread.click("Stop", on=old)
        rig.slack.wait_for(lambda: press.acked)
        rig.slack.wait_for(lambda: rig.redis.llen(rig.key("inbox", thread.channel, thread.ts)) == 1)

    rig.answer(thread, 2)


def test_stop_with_nothing_running_says_so(rig):
    thread = rig.ask("stop")
    rig.settle()

    assert thread.text.startswith("Nothing is running in this thread.")


def test_only_cuts_the_chain_short(rig):
    with rig.claude.hold("researcher") as researcher:
        thread = rig.ask(QUESTION)
        researcher.wait()
        thread.reply("just run the researcher")
        thread.wait_for("Stopping after")
    rig.settle()

    assert thread.text.count("has not been checked") == 1
    assert not rig.claude.calls_of("writer")


def test_a_message_during_a_run_gets_a_reaction_and_starts_no_rival(rig):
    with rig.claude.hold("researcher") as researcher:
        thread = rig.ask(QUESTION)
        researcher.wait()
        message = thread.reply("make it an email")
        thread.wait_for(lambda _: message.reactions)
        rig.slack.wait_for(lambda: len(rig.claude.calls_of("router")) == 2)
        assert not rig.claude.calls_of("writer")
    rig.settle()

    assert documents(thread)
    assert "email" in rig.claude.calls_of("writer")[-1].material.lower()


def test_the_current_status_shows_progress_and_only_it_has_a_stop_button(rig):
    with rig.claude.hold("researcher"):
        thread = rig.ask(QUESTION)
        thread.wait_for(" read")
        writer = rig.claude.hold("writer")
    with writer:
        thread.wait_for(lambda _: [reply.buttons for reply in thread.replies] == [[], ["Stop"]])

    assert " read" not in thread.replies[0].text


def test_evidence_and_help_do_not_wait_for_a_later_run(rig):
    thread = rig.ask(QUESTION)
    rig.answer(thread)
    with rig.claude.hold("writer") as writer:
        thread.reply("make it an email")
        writer.wait()
        thread.click("Evidence")
        thread.wait_for(lambda _: thread.files or "confidence" in thread.text)
        thread.reply("help", user=rig.slack.COLLEAGUE)
        thread.wait_for("Ask me anything")


def test_retry_resumes_once_however_often_it_is_pressed(rig):
    rig.claude.fail("refusal", "writer", times=None)
    thread = rig.ask(QUESTION)
    thread.wait_for("Retry")
    rig.settle()
    assert thread.buttons == ["Retry"]
    researched = len(rig.claude.calls_of("researcher"))

    rig.claude.recover()
    thread.click("Retry")
    thread.click("Retry", user=rig.slack.COLLEAGUE)
    rig.settle()

    assert (len(thread.replies), len(failures(thread)), len(documents(thread))) == (4, 1, 1)
    assert len(rig.claude.calls_of("researcher")) == researched


def test_an_ambiguous_name_is_settled_with_buttons_and_the_first_press_counts(rig):
    thread = rig.ask("Tell me about Mercury")
    press = thread.click("Mercury, the business bank")
    rig.slack.wait_for(lambda: press.acked)
    thread.click("Mercury, the planet", user=rig.slack.COLLEAGUE)
    rig.settle()

    assert "Which one do you mean?" in thread.replies[0].text
    assert len(rig.claude.calls_of("router")) == 2
    assert "bank" in thread.replies[1].text


def test_the_stop_button_spares_a_colleagues_question(rig):
    with rig.claude.hold("researcher") as researcher:
        thread = rig.ask(QUESTION)
        researcher.wait()
        thread.reply("compare Notion vs Obsidian", mention=True, user="U0COLLEAGUE")
        rig.slack.settle()
        thread.click("Stop")

        assert "Obsidian" in rig.answer(thread).text
    assert "Stopped." in [reply.text for reply in thread.replies]
