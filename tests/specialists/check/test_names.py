import pytest

from specialists.check.names import missing_names


@pytest.mark.parametrize(
    ("sentence", "evidence", "missing"),
    [
        ("Jane Goodall joined Acme in March.", "Goodall joined ACME.", ["Jane Goodall"]),
        ("Pricing is set by Nestlé's board.", "the Nestle board", []),
        ("Logseq's sync runs on iOS and Node.js.", "Sync runs on nodejs.", ["Logseq", "iOS"]),
        ("Die Firma nutzt die Datenbank von OpenAI.", "The firm uses a database.", ["OpenAI"]),
        ("価格はGitHubが決めます。", "GitLab sets prices.", ["GitHub"]),
    ],
)
def test_names_that_the_evidence_lacks(sentence, evidence, missing):
    assert missing_names(sentence, evidence) == missing
