"""Lays a document out as a page, so that no part can go missing."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from specialists.documents.document import Cell, Document, Section, Sentence
from specialists.documents.formats import Format
from specialists.documents.page import (
    Block,
    Chart,
    Heading,
    Items,
    Note,
    Page,
    Paragraph,
    Span,
    Table,
    Text,
    plain,
)
from specialists.documents.references import References
from specialists.documents.wording import Phrases
from specialists.documents.words import count_words
from specialists.evidence.findings import Quote, quotes_of

_UNLABELLED = (Format.ANSWER, Format.EMAIL)  # nobody writes "Bottom line:" in these
_WIDEST_MATRIX = 3  # subjects side by side; more read better as rows


def lay_out(document: Document, phrases: Phrases, footer: str) -> Page:
    return Page(blocks=(*_Layout(document, phrases).whole(), Note(text=footer)))


def lay_out_lead(document: Document, phrases: Phrases, footer: str) -> Page:
    layout = _Layout(document, phrases)
    return Page(blocks=(*layout.title(), layout.bottom_line(), Note(text=footer)))


def word_count(document: Document, phrases: Phrases) -> int:
    """What the word limit counts: all but matrix, charts, citations and sources."""
    points = (point.sentences for section in document.sections for point in section.points)
    labelled = [pair for sentences in (document.bottom_line, *points) for pair in _with_labels(sentences)]
    prose = [
        document.title or "",
        "" if document.format in _UNLABELLED else phrases("bottom_line"),
        *(section.heading or "" for section in document.sections),
        *(sentence.text for sentence, _ in labelled),
        *(phrases("judgement") for _, is_labelled in labelled if is_labelled),
        phrases("open_questions") if document.open_questions else "",
        *document.open_questions,
    ]
    return sum(map(count_words, prose))


class _Layout:
    """Its parts are generators, so that sources are numbered in reading order."""

    def __init__(self, document: Document, phrases: Phrases) -> None:
        self._document, self._phrases = document, phrases
        self._findings = {finding.id: finding for finding in document.findings}
        self._references = References(phrases)

    def whole(self) -> Iterator[Block]:
        document = self._document
        yield from self.title()
        if not document.is_story:
            yield self.bottom_line()
        yield from self._matrix()
        for section in document.sections:
            yield from self._section(section)
        yield from self._charts()
        if document.is_story:
            yield self.bottom_line()
        yield from self._listing("disagreement", map(self._disagreement, document.disagreements))
        yield from self._listing("open_questions", map(plain, document.open_questions))
        yield from self._references.blocks()
        yield from self._listing("unread", (page.shown() for page in document.unread))

    def title(self) -> Iterator[Block]:
        if self._document.title:
            yield Heading(text=self._document.title, level=1)

    def bottom_line(self) -> Block:
        label = (Span(text=f"{self._phrases('bottom_line')}:", bold=True), Span(text=" "))
        prose = self._prose(self._document.bottom_line)
        return Paragraph(text=prose if self._document.format in _UNLABELLED else label + prose)

    def _section(self, section: Section) -> Iterator[Block]:
        if section.heading:
            yield Heading(text=section.heading)
        for listed, points in groupby(section.points, key=lambda point: point.listed):
            texts = tuple(self._prose(point.sentences) for point in points)
            yield from [Items(items=texts)] if listed else [Paragraph(text=text) for text in texts]

    def _prose(self, sentences: Sequence[Sentence]) -> Text:
        spans: list[Span] = []
        for sentence, is_labelled in _with_labels(sentences):
            if is_labelled:
                spans += [Span(text=self._phrases("judgement"), italic=True), Span(text=" ")]
            spans += [Span(text=sentence.text), *self._marks(sentence), Span(text=" ")]
        return tuple(spans[:-1])

    def _marks(self, sentence: Sentence) -> Text:
        return self._references.marks(quotes_of(self._findings[cited] for cited in sentence.cites))

    def _matrix(self) -> Iterator[Block]:
        cells = {(cell.dimension, cell.subject): cell for cell in self._document.matrix}
        if not cells:
            return
        down, across = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
        if len(across) > _WIDEST_MATRIX:
            down, across = across, down
            cells = {(subject, dimension): cell for (dimension, subject), cell in cells.items()}
        header = (plain("–"), *map(_bold, across))
        rows = ((_bold(row), *(self._cell(cells[row, column]) for column in across)) for row in down)
        yield Table(rows=(header, *rows))

    def _cell(self, cell: Cell) -> Text:
        rating = self._phrases(cell.rating)
        if cell.evidence is None:
            return plain(rating)
        tier = self._phrases(self._findings[cell.evidence.cites[0]].tier)
        evidence = Span(text=f" {cell.evidence.text}")
        return (*_bold(f"{rating}."), evidence, *self._marks(cell.evidence), Span(text=f" ({tier})"))

    def _charts(self) -> Iterator[Block]:
        for figure in self._document.figures:
            yield Chart(
                kind="line" if figure.is_line else "bar",
                title=figure.title,
                categories=figure.categories,
                series=figure.series,
            )

    def _disagreement(self, quotes: tuple[Quote, Quote]) -> Text:
        one, other = (
            (
                Span(text=f"“{_with_figure(quote)}” ({quote.date or self._phrases('undated')})"),
                *self._references.marks([quote]),
            )
            for quote in quotes
        )
        return (*one, Span(text=" ↔ "), *other)

    def _listing(self, heading: str, items: Iterable[Text]) -> Iterator[Block]:
        if listed := tuple(items):
            yield Heading(text=self._phrases(heading))
            yield Items(items=listed)


def _with_labels(sentences: Sequence[Sentence]) -> Iterator[tuple[Sentence, bool]]:
    """Each sentence, and whether it opens a run of judgements."""
    for at, sentence in enumerate(sentences):
        yield sentence, sentence.judgement and not (at and sentences[at - 1].judgement)


def _with_figure(quote: Quote) -> str:
    lines = quote.text.split("\n")
    return next((line for line in lines if any(map(str.isdigit, line))), lines[0])


def _bold(text: str) -> Text:
    return (Span(text=text, bold=True),)
