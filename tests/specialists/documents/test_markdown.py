import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from specialists.documents.markdown import printable, to_markdown
from specialists.documents.page import (
    Chart,
    Heading,
    Items,
    Note,
    Page,
    Paragraph,
    Quotation,
    Series,
    Span,
    Table,
    plain,
    saying,
)

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [
    *"\\`*_~<>&[]()!#|-+=:.;1a結 \n\t\x1b\u00a0",
    "](",
    "<b>",
    "&amp;",
    "1. ",
    "---",
    "~~",
    "[3]",
    "http://x.y",
]
strings = st.lists(st.sampled_from(PIECES), max_size=7).map("".join)
urls = st.none() | strings | strings.map("https://example.com/{}".format)
texts = st.lists(
    st.builds(Span, text=strings, url=urls, bold=st.booleans(), italic=st.booleans()), max_size=4
)
SHAPES = {
    "paragraph": (lambda text: Paragraph(text=text), ["p"]),
    "item": (lambda text: Items(items=(text,)), ["ul", "li", "p"]),
    "cell": (lambda text: Table(rows=((text,),)), ["table", "thead", "tr", "th"]),
    "heading": (lambda text: Heading(text=words(text)), ["h2"]),
    "quotation": (lambda text: Quotation(text=words(text)), ["blockquote", "p"]),
    "note": (lambda text: Note(text=words(text)), ["p"]),
}


def words(text):
    return "".join(span.text for span in text)


@pytest.mark.parametrize("shape", SHAPES)
@settings(max_examples=300)
@given(text=texts.filter(lambda text: printable(words(text)).strip()))
def test_every_string_stays_text(shape, text):
    build, tags = SHAPES[shape]
    tokens = PARSER.parse(to_markdown(Page(blocks=(build(text),))))
    assert [token.tag for token in tokens if token.nesting == 1] == tags
    (inline,) = (token.children for token in tokens if token.type == "inline")
    assert all(token.type == "text" or token.tag in {"a", "em", "strong"} for token in inline)
    assert "".join(token.content for token in inline).split() == printable(words(text)).split()
    links = [token.attrs["href"] for token in inline if token.type == "link_open"]
    assert all(link.startswith(("https://example.com/", "http://x.y")) for link in links)
    assert len(links) <= sum(span.url is not None for span in text)


def test_ordinary_prose_is_not_escaped():
    prose = "R&D costs ~$5 (about 3%) for C# and snake_case, 2 < 3 > 1 [sic]! A | B."
    assert (
        to_markdown(saying(prose, "-5% in 2024.", "3.5 million"))
        == f"{prose}\n\n-5% in 2024.\n\n3.5 million\n"
    )


def test_a_bare_address_is_not_left_for_a_renderer_to_link():
    assert to_markdown(saying("https://a.example www.a.example")) == "https\\://a.example www\\.a.example\n"


def test_a_page_reads_well_unrendered():
    cited = (
        Span(text="Our read: ", bold=True),
        Span(text="it is free "),
        Span(text="[3]", url="https://example.com/a_(b)#:~:text=is%20free"),
    )
    seats = Series(name="Seats", values=(0.1 + 0.2, 2e6))
    blocks = (
        Heading(text="Notion", level=1),
        Paragraph(text=cited),
        Items(items=(plain("One"), plain("Two")), numbered=True),
        Chart(kind="bar", title="Growth", categories=("2023", "2024"), series=(seats,)),
        Note(text="2 sources"),
    )
    assert to_markdown(Page(blocks=blocks)).split("\n\n") == [
        "# Notion",
        "**Our read:** it is free [[3]](https://example.com/a_%28b%29#:~:text=is%20free)",
        "1. One\n2. Two",
        "**Growth**",
        "|  | Seats |\n| --- | --- |\n| 2023 | 0.3 |\n| 2024 | 2000000 |",
        "*2 sources*\n",
    ]
