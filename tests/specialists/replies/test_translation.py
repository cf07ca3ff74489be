from tests.talk import says, sets


async def test_a_language_without_a_catalogue_is_translated_once_and_a_broken_phrase_stays_english(
    talk, claude
):
    claude.behave("router", sets(language="sv"))
    claude.behave("translator", says('{"sources_heading": "Källor", "footer": "{chain} {chain.__class__}"}'))
    await talk.ask("Tell me about spaced repetition")
    text = (await talk.ask("Tell me about Notion"))["text"]

    assert "Källor" in text
    assert "sources read" in text
    assert len(claude.calls_of("translator")) == 1
