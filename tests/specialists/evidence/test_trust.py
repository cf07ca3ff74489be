import pytest

from specialists.evidence.trust import tier_of
from specialists.sources.text import SourceText


@pytest.mark.parametrize(
    ("host", "subject", "tier"),
    [
        ("learn.microsoft.com", "Microsoft Teams", "primary"),
        ("techcommunity.microsoft.com", "Microsoft Teams", "tertiary"),
        ("discussions.apple.com", "Apple", "tertiary"),
        ("discourse.org", "Discourse", "primary"),
        ("www.remote.com", "Remote work", "secondary"),
    ],
)
def test_only_a_subjects_own_voice_is_primary(host, subject, tier):
    assert tier_of(SourceText(title="", origin="web", lines=(), url=f"https://{host}/a"), [subject]) == tier
