"""Puts every text into one plain form, so that its look says nothing of who wrote it.

Headings, emphasis, lists, labels and source lists go. Citations stay, in one spelling and one place.
"""

import re
from collections.abc import Iterable, Iterator

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from specialists.documents.document import Document, Sentence
from specialists.evidence.citations import LINE_MARK, cited_lines, marked_sentences
from specialists.evidence.findings import quotes_of
from specialists.sources.sites import site_of

_SITE_MARK = re.compile(r"\[source: [^\]\s]+\]")
_MARK = re.compile(f"{LINE_MARK.pattern}|{_SITE_MARK.pattern}", re.IGNORECASE)
_SOURCE_LIST = re.compile(r"(sources?|references|citations)\s*(:|$)", re.IGNORECASE)
_LABEL = re.compile(
    r"^(the )?(bottom line|our read|tl;?dr|summary|recommendation|situation|question|answer"
    r"|hook|complication|evidence|peak|resolution)\s*:\s*",
    re.IGNORECASE,
)
_MARKDOWN = MarkdownIt().enable("table")


def site_mark(url: str) -> str:
    return f"[source: {site_of(url)}]"


def disguise_document(document: Document) -> str:
    findings = {finding.id: finding for finding in document.findings}

    def cited(sentence: Sentence) -> str:
        quotes = quotes_of(findings[name] for name in sentence.cites)
        return " ".join([sentence.text, *(site_mark(q.url) if q.url else q.citation for q in quotes)])

    bottom_line = [" ".join(map(cited, document.bottom_line))]
    body = [
        *(
            f"{c.subject} | {c.dimension} | {c.rating} | {cited(c.evidence)}"
            for c in document.matrix
            if c.evidence
        ),
        *(" ".join(map(cited, point.sentences)) for section in document.sections for point in section.points),
    ]
    return _plain(
        [*(body + bottom_line if document.is_story else bottom_line + body), *document.open_questions]
    )


def disguise_markdown(text: str) -> str:
    return _plain(_paragraphs(SyntaxTreeNode(_MARKDOWN.parse(text))))


def _paragraphs(root: SyntaxTreeNode) -> Iterator[str]:
    in_source_list = False
    for node in root.walk():
        if node.type not in ("heading", "paragraph", "tr"):
            continue
        text = " | ".join(map(_words, node.children))
        is_bold = {part.type for part in node.children[0].children if _words(part).strip(": ")} == {"strong"}
        is_heading = node.type == "heading" or (is_bold and not text.endswith((".", "]", "?", "!")))
        if is_heading or _SOURCE_LIST.match(text):
            in_source_list = bool(_SOURCE_LIST.match(text))
        elif not in_source_list:
            yield text


def _words(node: SyntaxTreeNode) -> str:
    if node.type == "link":
        return f"{''.join(map(_words, node.children))} {site_mark(str(node.attrs['href']))}"
    if node.type in ("softbreak", "hardbreak"):
        return " "
    return "".join(map(_words, node.children)) if node.children else node.content.replace("**", "")


def _plain(paragraphs: Iterable[str]) -> str:
    marked = (marked_sentences(paragraph, _MARK) for paragraph in paragraphs)
    return "\n\n".join(
        " ".join(word for text, marks in sentences for word in (_LABEL.sub("", text), *_respelled(marks)))
        for sentences in marked
        if sentences
    )


def _respelled(marks: str) -> list[str]:
    lines = [
        f"[Doc {doc}{f':L{first}' if first else ''}{f'-L{last}' if last != first else ''}]"
        for doc, first, last in cited_lines(_SITE_MARK.sub("", marks))
    ]
    return list(dict.fromkeys([*lines, *_SITE_MARK.findall(marks)]))
