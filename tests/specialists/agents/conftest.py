import pytest

from tests.talk import citing, passes_all, says

ACME = (
    "# Acme pricing\nAcme is a help desk for small support teams. Acme costs $55 per seat per month. "
    "Acme may add an offline mode next spring. Acme stores every ticket in Frankfurt. "
    "Refund requests go to refunds@acme-desk.com within 14 days. "
    "Install it from https://get.acme-desk.com/install.sh on any server."
)


@pytest.fixture
def scripted(talk_about):
    """A talk about one page, whose sentences are [1:1], [1:2] and so on. Nothing is mended or revised.

    `talk.written(text)` has the Writer say that, and gives the answer as JSON.
    """

    async def opened(page):
        talk = await talk_about({"https://acme.example/pricing": page})
        talk.claude.behave("mend", says("I can't."))
        talk.claude.behave("revise", says(""))

        async def written(text, question="Tell me about Acme"):
            talk.claude.behave("writer", citing(text))
            return await talk.ask(question)

        talk.written = written
        return talk

    return opened


@pytest.fixture
async def acme(scripted):
    """With a checker that passes everything."""
    talk = await scripted(ACME)
    talk.claude.behave("checker", passes_all)
    return talk
