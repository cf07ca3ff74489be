"""Picks a route by the table in the routing instructions, so that editing that table changes routing."""

import re

from tests.standins.claude.mind.questions import PAIRED
from tests.standins.claude.mind.words import STOP, terms

_ROW = re.compile(r"^\|(.*)\|\s*`(\w+)`\s*\|(.*)$", re.MULTILINE)
_NO_CHAIN = ("direct", "ignore")
# Verbs that open a request of any kind.
_EMPTY = terms("give make tell turn add write show")
_SAME_MEANING = {
    r"\b(comparison|vergleiche?|compara|comparez|differences? between)\b": "compare",
    r"\b(competitors|rivals)\b": "alternatives",
    r"\banaly[sz]\w+": "analysis",
    r"\b(use|test|edge|court|in) cases?\b|\bcase stud": "",
    r"\bpersuade\b": "convince",
    "’": "'",
}


def quoted_route(instructions, message):
    """The route of which the message is an example, word for word."""
    rows = _ROW.findall(instructions)
    return next(
        (route for _, route, examples in rows if _words(message) in map(_words, _quoted(examples))), None
    )


def likeliest_chain(instructions, message):
    """The route whose row the message has most in common with, or None if nothing points to one."""
    scores = {
        route: _score(message, route, about, _quoted(examples))
        for about, route, examples in _ROW.findall(instructions)
        if route not in _NO_CHAIN
    }
    return max(scores, key=scores.get) if any(scores.values()) else None


def _score(message, route, about, examples):
    said, words = terms(_plain(message)), _words(message)
    described = terms(_plain(re.sub(r'".*?"', "", about))) & terms(_plain(" ".join(examples)))
    openers = terms(" ".join(word for example in examples for word in _words(example)[:1])) - _EMPTY
    is_paired = re.search(PAIRED, message) and any(re.search(PAIRED, example) for example in examples)
    opening = max((_shared_opening(words, _words(example)) for example in examples), default=0)
    # A plain topic is what remains when nothing else is asked for, so its cues count least.
    weight = 0.1 if route == "research" else 1
    return weight * (
        3 * bool(said & (described | openers | terms(route))) + 2 * bool(is_paired) + 2 * opening
    )


def _shared_opening(words, example):
    shared = []
    for word, other in zip(words, example, strict=False):
        if word != other:
            break
        shared.append(word)
    is_telling = any(word not in STOP and not terms(word) & _EMPTY for word in shared)
    return is_telling or shared == ["now", "add"]


def _quoted(examples):
    return re.findall(r'["“](.+?)["”]', examples)


def _plain(text):
    text = text.lower()
    for pattern, word in _SAME_MEANING.items():
        text = re.sub(pattern, word, text)
    return text


def _words(text):
    return re.findall(r"[\w']+", _plain(text))
