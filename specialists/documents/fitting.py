"""Brings a document under its word limit, by giving up what it will miss least."""

from specialists.documents.document import Cut, Document, Section
from specialists.documents.layout import word_count
from specialists.documents.wording import Phrases

_REASON = "over the word limit"


def fit(document: Document, limit: int, phrases: Phrases) -> Document:
    while word_count(document, phrases) > limit and (shorter := _shortened(document)):
        document = shorter
    return document


def _shortened(document: Document) -> Document | None:
    sections, questions, bottom_line = document.sections, document.open_questions, document.bottom_line
    if len(questions) > 1 or (questions and len(document.sentences) - len(bottom_line) <= 2):
        return _without(document, questions[-1], open_questions=questions[:-1])
    if sections:
        # The last sentence of the longest section: nothing after it leans on it.
        at = max(reversed(range(len(sections))), key=lambda index: _length(sections[index]))
        shorter = (*sections[:at], *_without_last_sentence(sections[at]), *sections[at + 1 :])
        return _without(document, sections[at].points[-1].sentences[-1].text, sections=shorter)
    if document.title:
        return _without(document, document.title, title=None)
    if len(bottom_line) > 1:
        return _without(document, bottom_line[-1].text, bottom_line=bottom_line[:-1])
    return None


def _length(section: Section) -> int:
    return sum(len(point.sentences) for point in section.points)


def _without_last_sentence(section: Section) -> list[Section]:
    *points, last = section.points
    if len(last.sentences) > 1:
        points.append(last.model_copy(update={"sentences": last.sentences[:-1]}))
    return [section.model_copy(update={"points": tuple(points)})] if points else []


def _without(document: Document, text: str, **shorter: object) -> Document:
    return document.model_copy(update={**shorter, "cut": (*document.cut, Cut(sentence=text, reason=_REASON))})
