"""Chooses the sections of documents that a model is given, with SQLite's BM25, and shows them to it."""

import re
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, groupby, islice, zip_longest

from specialists.evidence.citations import Excerpt
from specialists.evidence.library import Library
from specialists.evidence.terms import spaced, terms
from specialists.sources.sites import publisher_of
from specialists.sources.text import SourceText

_SECTION_CHARS = 2500  # a longer section is divided
_OPENING_CHARS = 200
_OPENED_SHARE = 0.7
_MOST_WARNINGS, _MOST_LISTED = 3, 30
_WARNING = re.compile(
    r"^\W*(?:warning|caution|important|correction|update)\b|last (?:updated|modified|reviewed)|retracted"
    r"|\b(?:is|are|been) (?:deprecated|archived|outdated|obsolete)|no longer (?:maintained|supported)",
    re.IGNORECASE,
)


def select(
    library: Library,
    docs: Sequence[int],
    queries: Sequence[str],
    chars: int,
    cited: Sequence[Excerpt] = (),
    opened: Collection[int] = (),
) -> tuple[Excerpt, ...]:
    """About `chars` of whole sections. It can take a while: call it off the event loop.

    First come those that hold `cited` lines, then those of `opened` documents, then the best for each query
    in turn. Every document's opening is added, and the warnings of those that have a section.
    """
    sections = [section for doc in docs for section in _sections(library, doc)]
    ranked = _ranked(library, sections, queries)
    wanted = [section for lines in cited for section in sections if _overlap(section, lines)]
    from_opened = _within(library, (each for each in ranked if each.doc in opened), chars * _OPENED_SHARE)
    openings = [each for doc in docs for each in islice(_sections(library, doc, _OPENING_CHARS), 1)]
    chosen = _within(library, [*wanted, *from_opened, *ranked], chars - sum(map(library.size, openings)))
    warnings = (line for doc in {each.doc for each in chosen} for line in _warnings(library, doc))
    return tuple(sorted({*openings, *chosen, *warnings}))


def in_parts(library: Library, docs: Sequence[int], chars: int) -> list[list[Excerpt]]:
    """Every section of the documents, in parts of about `chars`."""
    parts: list[list[Excerpt]] = []
    room = 0
    for section in (section for doc in docs for section in _sections(library, doc)):
        if room <= 0:
            parts.append([])
            room = chars
        parts[-1].append(section)
        room -= library.size(section)
    return parts


def _sections(library: Library, doc: int, chars: int = _SECTION_CHARS) -> Iterator[Excerpt]:
    lines, start, size = library[doc].lines, 1, 0
    for end, line in enumerate(lines, start=1):
        size += len(line.text)
        if end == len(lines) or size >= chars or lines[end].heading != line.heading:
            yield Excerpt(doc, start, end)
            start, size = end + 1, 0


def show(library: Library, excerpts: Iterable[Excerpt], *, with_contents: bool = False) -> str:
    """The excerpts in reading order, under their titles and headings, with line numbers."""
    shown = []
    for doc, group in groupby(sorted(excerpts), key=lambda excerpt: excerpt.doc):
        source, own = library[doc], list(group)
        numbers = {number for _, first, last in own for number in range(first, last + 1)}
        shown += [f"\nDoc {doc}: {source.title} ({_provenance(source)})", *_numbered(source, sorted(numbers))]
        if (
            with_contents
            and len(own) > 1
            and (rest := list(islice(_contents(source, numbers), _MOST_LISTED)))
        ):
            shown.append(f"Not shown: {'; '.join(rest)}")
    return "\n".join(shown).strip()


def _provenance(source: SourceText) -> str:
    if source.query:
        return f"result of the query: {' '.join(source.query.split())}"
    whose = "the asker's own message, unverified" if source.origin == "question" else "the asker's own"
    return "; ".join(filter(None, [source.url or whose, str(source.date or "")]))


def _numbered(source: SourceText, numbers: Iterable[int]) -> Iterator[str]:
    heading = header = ""
    for number in numbers:
        line = source.lines[number - 1]
        under = f"{line.heading} (a visitor's comment)".strip() if line.comment else line.heading
        if under not in ("", heading):
            yield f"## {under}"
        if line.header not in ("", header):
            yield f"Table header: {line.header}"
        yield f"{number}: {line.text}"
        heading, header = under, line.header


def _contents(source: SourceText, shown: Collection[int]) -> Iterator[str]:
    numbered = enumerate(source.lines, start=1)
    for (heading, is_shown), group in groupby(numbered, key=lambda pair: (pair[1].heading, pair[0] in shown)):
        if not is_shown:
            numbers = [number for number, _ in group]
            yield f"{heading} ({numbers[0]}-{numbers[-1]})"


def _warnings(library: Library, doc: int) -> Iterator[Excerpt]:
    found = (number for number, line in enumerate(library[doc].lines, start=1) if _WARNING.search(line.text))
    # A warning's label is often a line of its own.
    return (Excerpt(doc, at, min(at + 1, len(library[doc].lines))) for at in islice(found, _MOST_WARNINGS))


def _overlap(one: Excerpt, other: Excerpt) -> bool:
    return one.doc == other.doc and one.first <= other.last and other.first <= one.last


def _ranked(library: Library, sections: Sequence[Excerpt], queries: Sequence[str]) -> list[Excerpt]:
    """All sections: each query's best, then each one's second best, and last those that match none."""
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute(
            "CREATE VIRTUAL TABLE sections USING fts5(text, content='', tokenize='porter unicode61')"
        )
        texts = (_searchable(library, section) for section in sections)
        index.executemany("INSERT INTO sections(rowid, text) VALUES (?, ?)", enumerate(texts))
        rankings = [_matches(index, query) for query in queries]
    rows = (row for row in chain(*zip_longest(*rankings)) if row is not None)
    return list(dict.fromkeys([*(sections[row] for row in rows), *sections]))


def _searchable(library: Library, section: Excerpt) -> str:
    source, lines = library[section.doc], library.lines(section)
    # A vendor's page may be titled just "Pricing".
    context = [source.title, publisher_of(source.url or ""), lines[0].heading, lines[0].header]
    return spaced(" ".join([*context, *(line.text for line in lines)]))


def _matches(index: sqlite3.Connection, query: str) -> list[int]:
    any_term = " OR ".join(f'"{term}"' for term in dict.fromkeys(terms(query))) or '""'
    found = index.execute("SELECT rowid FROM sections WHERE sections MATCH ? ORDER BY rank", (any_term,))
    return [row for (row,) in found]


def _within(library: Library, sections: Iterable[Excerpt], chars: float) -> list[Excerpt]:
    chosen = []
    for section in dict.fromkeys(sections):
        chosen.append(section)
        if (chars := chars - library.size(section)) <= 0:
            break
    return chosen
