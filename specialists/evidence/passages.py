"""Picks the passages worth a specialist's attention, with SQLite's BM25."""

import datetime
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby

from specialists.evidence.library import Library
from specialists.evidence.terms import spaced, terms
from specialists.sources.sites import publisher_of
from specialists.sources.text import Line, SourceText

_PASSAGE_CHARS = 500
_REPEAT_PENALTY = 0.85  # for each better passage of the same document, so that many sources are heard
_OWN_BONUS = 2.0
_RECENT_BONUS = 2.0
_RECENT = datetime.timedelta(days=365)


@dataclass(frozen=True, order=True)
class Passage:
    doc: int
    first: int
    lines: tuple[Line, ...]

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)


@dataclass(frozen=True)
class Need:
    keywords: str
    subjects: Sequence[str] = ()
    strict: bool = False  # only from documents that name a subject


@dataclass(frozen=True)
class Selection:
    passages: list[Passage]
    matching_docs: set[int]  # those with a passage that really holds a keyword


def select(
    library: Library, docs: Sequence[int], needs: Sequence[Need], chars: int, recent_to: datetime.date | None
) -> list[Selection]:
    """Up to `chars` of the best passages for each need. It can take a while: call it off the event loop."""
    passages = [passage for doc in docs for passage in _passages(doc, library[doc].lines)]
    weights = {doc: _weight(library, doc, recent_to) for doc in docs}
    with closing(_index(library, passages)) as index:
        selections = []
        for turn, need in enumerate(needs):
            matching, on_subject = _scores(index, need.keywords), _scores(index, " ".join(need.subjects))
            ranked = _ranked(passages, matching, on_subject, weights, need.strict)
            # "Summarise this" matches nothing, so each need also gets its own slice of the whole.
            rest = [] if need.strict else passages[turn :: len(needs)]
            chosen = _within(chars, [*ranked, *_spread(rest, chars)])
            found = {passages[row].doc for row in matching if row in on_subject or not need.strict}
            selections.append(Selection(chosen, found))
        return selections


def show(library: Library, passages: Iterable[Passage]) -> str:
    """The passages as a model reads them: in reading order, under their titles, with line numbers."""
    shown = []
    for doc, group in groupby(sorted(set(passages)), key=lambda passage: passage.doc):
        source = library[doc]
        about = "; ".join(filter(None, [source.url or _whose(source), str(source.date or "")]))
        shown.append(f"\nDoc {doc}: {source.title} ({about})")
        heading = header = ""
        for number, line in (pair for passage in group for pair in enumerate(passage.lines, passage.first)):
            shown += [f"## {line.heading}"] if line.heading not in ("", heading) else []
            shown += [f"Table header: {line.header}"] if line.header not in ("", header) else []
            shown.append(f"L{number} {line.text}")
            heading, header = line.heading, line.header
    return "\n".join(shown).strip()


def _whose(source: SourceText) -> str:
    return "the asker's own message, unverified" if source.origin == "question" else "the asker's own"


def _passages(doc: int, lines: Sequence[Line]) -> Iterator[Passage]:
    start = size = 0
    for end, line in enumerate(lines, start=1):
        size += len(line.text)
        if end == len(lines) or size >= _PASSAGE_CHARS or lines[end].heading != line.heading:
            yield Passage(doc, start + 1, tuple(lines[start:end]))
            start, size = end, 0


def _weight(library: Library, doc: int, today: datetime.date | None) -> float:
    source = library[doc]
    is_recent = today and source.date and today - source.date < _RECENT
    return (_OWN_BONUS if source.is_own else 1) * (_RECENT_BONUS if is_recent else 1)


def _index(library: Library, passages: Sequence[Passage]) -> sqlite3.Connection:
    index = sqlite3.connect(":memory:")
    index.execute("CREATE VIRTUAL TABLE passages USING fts5(text, content='', tokenize='porter unicode61')")
    # A vendor's page may be titled just "Pricing".
    names = {
        doc: f"{library[doc].title} {publisher_of(library[doc].url or '')}"
        for doc in {p.doc for p in passages}
    }
    texts = (f"{names[p.doc]} {p.lines[0].heading} {p.lines[0].header} {p.text}" for p in passages)
    index.executemany("INSERT INTO passages(rowid, text) VALUES (?, ?)", enumerate(map(spaced, texts)))
    return index


def _scores(index: sqlite3.Connection, keywords: str) -> dict[int, float]:
    query = " OR ".join(f'"{term}"' for term in dict.fromkeys(terms(keywords)))
    if not query:
        return {}
    return dict(index.execute("SELECT rowid, -rank FROM passages WHERE passages MATCH ?", (query,)))


def _ranked(
    passages: Sequence[Passage],
    matching: dict[int, float],
    on_subject: dict[int, float],
    weights: dict[int, float],
    strict: bool,
) -> list[Passage]:
    # A name that most passages hold has no weight in BM25, yet it is what makes a passage relevant.
    scores = {
        row: (matching.get(row, 0) + 0.5) * (3 if row in on_subject else 1) * weights[passages[row].doc]
        for row in (on_subject if strict else matching | on_subject)
    }
    heard: Counter[int] = Counter()
    for row in sorted(scores, key=scores.__getitem__, reverse=True):
        scores[row] *= _REPEAT_PENALTY ** heard[passages[row].doc]
        heard[passages[row].doc] += 1
    return [passages[row] for row in sorted(scores, key=scores.__getitem__, reverse=True)]


def _spread(passages: Sequence[Passage], chars: int) -> Sequence[Passage]:
    return passages[:: max(1, len(passages) * _PASSAGE_CHARS // chars)]


def _within(chars: int, passages: Sequence[Passage]) -> list[Passage]:
    chosen = []
    for passage in dict.fromkeys(passages):
        chosen.append(passage)
        chars -= len(passage.text)
        if chars <= 0:
            break
    return chosen
