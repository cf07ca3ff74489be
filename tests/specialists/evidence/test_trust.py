"""A model says whose site a page is on, and code holds that to the subject of the statement."""

import pytest

from specialists.evidence.trust import tier_of
from specialists.sources.text import Line, SourceText
from tests.talk import citing, passes_all, says


@pytest.mark.parametrize(
    ("address", "is_by_subject", "tier"),
    [
        ("learn.microsoft.com/a", True, "primary"),
        ("learn.microsoft.com/a", False, "secondary"),
        ("techcommunity.microsoft.com/a", True, "tertiary"),
        ("discussions.apple.com/a", True, "tertiary"),
        ("github.com/rq/rq/issues/12", True, "tertiary"),
        ("en.wikipedia.org/wiki/Wikipedia", True, "tertiary"),
        ("discourse.org/a", True, "primary"),
        ("www.cdc.gov/a", False, "primary"),
    ],
)
def test_only_a_subjects_own_voice_and_sources_of_record_are_primary(address, is_by_subject, tier):
    source = SourceText(title="", origin="web", lines=(), url=f"https://{address}")

    assert tier_of(source, [Line("It is so.")], is_by_subject) == tier


async def tiers(talk, subjects, sites, text, question):
    talk.claude.behave("planner", says(f"subjects: {subjects}\nsearch: {subjects}"))
    talk.claude.behave("researcher", says(f"keep: 1\n{sites}"))
    talk.claude.behave("writer", citing(text))
    talk.claude.behave("checker", passes_all)
    await talk.ask(question)
    return [finding.tier for finding in talk.document.findings]


async def test_a_projects_site_is_primary_however_it_is_spelled(talk_about):
    talk = await talk_about({"https://python-rq.org/docs": "# RQ\nRQ runs each job in a forked process."})

    assert await tiers(talk, "RQ", "site: 1 = RQ", "RQ forks [@forked].", "Tell me about RQ") == ["primary"]
    assert " · python-rq.org · primary · " in talk.reply.page.model_dump_json()


async def test_a_site_that_is_named_after_the_topic_is_not_primary(talk_about):
    talk = await talk_about({"https://vaccines.news/a": "# Vaccines\nVaccines are said to be risky."})

    assert await tiers(talk, "vaccines", "", "Some doubt vaccines [@risky].", "Tell me about vaccines") == [
        "secondary"
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Jira has roadmaps [@roadmaps]. Linear is limited [@limited].", ["primary", "secondary"]),
        ("Atlassian calls Linear limited [@limited].", ["secondary"]),
        ("Unlike Jira, Linear is limited [@limited].", ["secondary"]),
        ("It is limited [@limited].", ["secondary"]),
        ("## Linear\nIt is limited [@limited].\n## Jira\nIt plans [@roadmaps].", ["secondary", "primary"]),
        (
            "| | Jira | Linear |\n|-|-|-|\n| Scope | Wide [@roadmaps] | Less [@limited] |",
            ["primary", "secondary"],
        ),
        (
            "| | Scope |\n|-|-|\n| Jira | Wide [@roadmaps] |\n| Linear | Less [@limited] |",
            ["primary", "secondary"],
        ),
    ],
)
async def test_a_vendor_is_not_primary_on_its_rival(talk_about, text, expected):
    page = "# Jira and Linear\nJira has roadmaps for teams. Linear is limited in scope."
    talk = await talk_about({"https://www.atlassian.com/linear": page})

    assert (
        await tiers(talk, "Jira, Linear", "site: 1 = Atlassian, Jira", text, "Tell me about Jira") == expected
    )


async def test_a_visitors_comment_is_never_primary(talk_about):
    url, own = "https://python-rq.org/blog", "RQ runs each job in a forked process. " * 8
    talk = await talk_about({url: f"# RQ\n{own}"})
    comments = (
        '<section id="comments"><div class="comment"><p>RQ loses jobs on every restart.</p></div></section>'
    )
    talk.web.add(url, f"<title>RQ</title><article><p>{own}</p>{comments}</article>")
    text = "RQ forks [@forked]. RQ loses jobs [@loses]."

    assert await tiers(talk, "RQ", "site: 1 = RQ", text, "Tell me about RQ") == ["primary", "tertiary"]
