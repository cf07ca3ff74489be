"""The pages that the stand-ins know, and a search engine over them."""

import json
import math
import re
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

SAMPLES = Path(__file__).parent / "pages"

# Words that help to rank pages, but say nothing of what a query is about.
_GENERIC = """
    about advantages ai alternatives an analysis and app are as assessment at be benchmark benefits
    best between brief by can case common company compare comparison competitors cons context cost criticism
    detail developments do docs documentation does evidence examples experience explained features figures for
    from give guide history how in independent into introduction is it its latest limitations limits make me
    mistakes new news of official on or original overview own page per plan practice price pricing product
    pros recent release report research review site software source studies study summary technique tell
    that the their this to tool use versus vs website what when which who why with work write
    das de del der die el en es est et ist la le les mit que und von was
"""
_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"


class Page(NamedTuple):
    url: str
    title: str
    text: str  # Markdown
    date: str | None = None  # of publication, as in 2026-05-21


def load(path=None):
    """The pages of a JSON Lines file, or our own samples: an address, a title, then the text."""
    if path is None:
        samples = (file.read_text("utf-8").split("\n", 2) for file in sorted(SAMPLES.glob("*.md")))
        return [Page(url.strip("<>"), title.lstrip("# "), text.strip()) for url, title, text in samples]
    rows = (json.loads(line) for line in Path(path).read_bytes().splitlines() if line.strip())
    return [Page(row["url"], row["title"], row["text"], row.get("date")) for row in rows]


def _words(text):
    """Words as written. Scripts without spaces give overlapping pairs of characters."""
    pairs = re.findall(f"(?=([{_CJK}]{{2}}))", text)
    return re.findall(rf"[^\W_{_CJK}]{{2,}}", text) + pairs


def _stem(word):
    return word.lower().removesuffix("s")[:8]


def _terms(text):
    return [_stem(word) for word in _words(text)]


GENERIC = frozenset(_terms(_GENERIC))


class Index:
    """Ranks by BM25, among the pages that are about what the query is about. If `plain`, it ranks every
    page that has a word of the query. Of pages with the same address, the last counts."""

    def __init__(self, pages, plain=False):
        self.pages = list({page.url: page for page in pages}.values())
        self._plain = plain
        self._counts = [
            Counter(_terms(page.text) + 4 * _terms(f"{page.title} {page.url}")) for page in self.pages
        ]
        self._lengths = [counts.total() for counts in self._counts]
        self._spread = Counter(term for counts in self._counts for term in counts)
        titles = [_terms(page.title) for page in self.pages]
        self._title_pairs = {pair for title in titles for pair in pairwise(title)}
        self._names = self._capitalised() & {term for title in titles for term in title}

    def search(self, query, limit=5):
        """The best pages, best first."""
        terms = list(dict.fromkeys(_terms(query)))
        telling = [term for term in terms if term not in GENERIC and not term.isdigit()]
        subjects = [{term} for term in terms] if self._plain else self._subjects(telling)
        scored = [
            (self._score(terms, number), page)
            for number, page in enumerate(self.pages)
            if any(subject <= self._counts[number].keys() for subject in subjects)
        ]
        return [page for _, page in sorted(scored, reverse=True)[:limit]]

    def _capitalised(self):
        balance = Counter()
        for page in self.pages:
            for word in _words(page.text):
                balance[_stem(word)] += -1 if word.islower() else 1
        return {term for term, lead in balance.items() if lead > 0}

    def _subjects(self, telling):
        """Sets of terms, one of which a page must hold: a name, a phrase of a title, or the opening words."""
        names = [{term} for term in telling if term in self._names]
        phrases = [set(pair) for pair in pairwise(telling) if pair in self._title_pairs]
        dwelt_on = [{term} for term in telling[:1] if self._is_dwelt_on(term)]
        return names + phrases + dwelt_on or ([set(telling[:3])] if telling else [])

    def _is_dwelt_on(self, term):
        """Whether few pages use the term, and use it often."""
        spread = self._spread[term]
        return (
            0 < spread <= len(self.pages) / 4 and sum(counts[term] for counts in self._counts) >= 6 * spread
        )

    def _score(self, terms, number):
        damping = 1.2 * (0.25 + 0.75 * self._lengths[number] * len(self.pages) / sum(self._lengths))
        counts = self._counts[number]
        return sum(
            math.log(1 + len(self.pages) / self._spread[term]) * counts[term] / (counts[term] + damping)
            for term in terms
            if term in counts
        )
