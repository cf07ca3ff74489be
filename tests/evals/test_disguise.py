from hypothesis import given
from hypothesis import strategies as st

from evals.blind.disguise import disguise_document, disguise_markdown
from specialists.documents.document import Document, Point, Section, Sentence
from specialists.evidence.findings import Finding, Quote

PLAIN = "Renew for now. [Doc 1:L2-L3]\n\nBackups are in the US. [Doc 1:L2-L3]\n\nWho pays?"


def test_a_chains_document_and_a_plain_reply_that_say_the_same_look_the_same():
    quote = Quote(doc=1, first=2, last=3, text="…", title="offers.md", origin="file", tier="primary")
    risk = Point(sentences=(Sentence(text="Backups are in the US.", cites=("S1",)),), listed=True)
    document = Document(
        format="memo",
        language="en",
        title="Helpdesk",
        bottom_line=(Sentence(text="Renew for now.", cites=("S1",), judgement=True),),
        sections=(Section(heading="The complication", points=(risk,)),),
        open_questions=("Who pays?",),
        findings=(Finding(id="S1", claim="…", quotes=(quote,), tier="primary", confidence="high"),),
    )
    reply = (
        "# Memo\n\n**Bottom line:** Renew *for now* (Doc 1: L2–3).\n\n**Risks**\n\n"
        "1. Backups are in\n   the US [Doc 1:L2-L3].\n\n---\n\nWho pays?\n\n## Sources\n\n- offers.md"
    )
    assert disguise_document(document) == disguise_markdown(reply) == PLAIN


def test_links_become_sites_and_tables_become_lines():
    reply = (
        "It [costs $4](https://www.obsidian.md/sync) a month.\n\n| Plan | Price |\n|---|---|\n| Sync | $4 |"
    )
    assert (
        disguise_markdown(reply) == "It costs $4 a month. [source: obsidian.md]\n\nPlan | Price\n\nSync | $4"
    )


def test_a_bold_answer_is_not_dropped_as_a_heading():
    assert (
        disguise_markdown("**Renew the contract.**\n\nIt is safer.") == "Renew the contract.\n\nIt is safer."
    )


@given(
    st.lists(
        st.sampled_from(["# ", "**", "- ", "|", "\n", "\n\n", "[Doc 1", "]", "[a](b)", "Sources", ". ", "x"])
    )
)
def test_no_markdown_breaks_it_or_keeps_its_bold(pieces):
    assert "**" not in disguise_markdown("".join(pieces))
