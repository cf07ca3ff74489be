"""A finished document. It holds only checked text, which the check alone can make."""

from typing import NewType

from specialists.documents.formats import Format
from specialists.documents.page import Series, Span, Text
from specialists.evidence.findings import Finding, Quote, Rating, quotes_of
from specialists.record import Record
from specialists.sources.sites import site_of

Checked = NewType("Checked", str)


class Sentence(Record):
    text: Checked
    cites: tuple[str, ...]
    judgement: bool = False


class Point(Record):
    """A paragraph, or an item of a list."""

    sentences: tuple[Sentence, ...]
    listed: bool = False


class Section(Record):
    heading: Checked | None
    points: tuple[Point, ...]


class Cell(Record):
    subject: Checked
    dimension: Checked
    rating: Rating = "unknown"
    evidence: Sentence | None = None


class Figure(Record):
    """A chart of a query's rows."""

    title: Checked
    is_line: bool
    categories: tuple[str, ...]
    series: tuple[Series, ...]


class Unread(Record):
    name: str
    reason: str
    url: str

    def shown(self) -> Text:
        return (Span(text=self.name, url=self.url), Span(text=f" · {site_of(self.url)} · {self.reason}"))


class Cut(Record):
    sentence: str
    reason: str


class Document(Record):
    format: Format
    language: str
    title: Checked | None
    bottom_line: tuple[Sentence, ...]
    sections: tuple[Section, ...]
    open_questions: tuple[Checked, ...]
    findings: tuple[Finding, ...]  # all that it could cite
    is_story: bool = False  # and so ends in its bottom line
    matrix: tuple[Cell, ...] = ()
    figures: tuple[Figure, ...] = ()
    disagreements: tuple[tuple[Quote, Quote], ...] = ()
    unread: tuple[Unread, ...] = ()
    checked: int = 0
    cut: tuple[Cut, ...] = ()

    @property
    def sentences(self) -> list[Sentence]:
        points = (point for section in self.sections for point in section.points)
        return [*self.bottom_line, *(sentence for point in points for sentence in point.sentences)]

    @property
    def cited_quotes(self) -> list[Quote]:
        cited = self.cited
        return quotes_of(finding for finding in self.findings if finding.id in cited)

    @property
    def cited(self) -> set[str]:
        sentences = [*self.sentences, *(cell.evidence for cell in self.matrix if cell.evidence)]
        return {name for sentence in sentences for name in sentence.cites}
