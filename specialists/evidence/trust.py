"""How far a source can be trusted, and how sure that lets a finding be. No model can raise either."""

import re
from collections.abc import Sequence
from itertools import combinations
from urllib.parse import urlsplit

from specialists.evidence.findings import Confidence, Quote, Tier
from specialists.evidence.terms import likeness, terms
from specialists.sources.sites import is_on, publisher_of
from specialists.sources.text import SourceText

TIERS: tuple[Tier, ...] = ("primary", "secondary", "tertiary")
CONFIDENCES: tuple[Confidence, ...] = ("high", "medium", "low")

_OF_RECORD = ("arxiv.org", "doi.org", "europa.eu", "ietf.org", "rfc-editor.org", "w3.org", "who.int")
_GOVERNMENT = re.compile(r"\.(gov|mil)$|\.(gov|gouv|go|gob)\.[a-z]{2}$")
_CROWD = (
    *("wikipedia.org", "fandom.com", "quora.com", "stackexchange.com", "stackoverflow.com"),
    *("reddit.com", "news.ycombinator.com", "x.com", "twitter.com", "facebook.com", "linkedin.com"),
    *("youtube.com", "tiktok.com"),
)
_FORUM = re.compile(r"(?:forums?|\w*community|discuss(?:ions?)?|discourse|answers|users)\.[^.]+\.")
# What makers add to a name that was taken: getnotion, makenotion, obsidianmd, jina-ai.
_OWN_NAME = "(?:get|make|use|try|the)?{name}(?:hq|app|md|ai|io|inc|labs|org|dev|web|lang|ql)?"
_COPY = 0.7


def is_own_page(url: str, subjects: Sequence[str]) -> bool:
    """Whether the page's publisher, a site or an account on a host, bears a subject's name."""
    site, _, account = publisher_of(url).partition("/")
    publisher = "".join(terms(account or site.split(".")[0]))
    # "Microsoft Teams" is on microsoft.com, but "Remote work" is not on remote.com.
    first_words = (
        words[0] for words in map(str.split, subjects) if words and not any(map(str.islower, words))
    )
    spellings = {"".join(terms(name)) for name in (*subjects, *first_words)}
    return any(
        re.fullmatch(_OWN_NAME.format(name=re.escape(name)), publisher) or name == "".join(terms(site))
        for name in spellings
        if name
    )


def tier_of(source: SourceText, subjects: Sequence[str]) -> Tier:
    if source.url is None:
        return "tertiary" if source.origin == "question" else "primary"
    host = urlsplit(source.url).hostname or ""
    if _FORUM.match(host):
        return "tertiary"
    if is_own_page(source.url, subjects) or is_on(source.url, _OF_RECORD) or _GOVERNMENT.search(host):
        return "primary"
    return "tertiary" if is_on(source.url, _CROWD) else "secondary"


def best_tier(quotes: Sequence[Quote]) -> Tier:
    return min((quote.tier for quote in quotes), key=TIERS.index)


def lowest(*confidences: Confidence) -> Confidence:
    return max(confidences, key=CONFIDENCES.index)


def confidence_allowed(quotes: Sequence[Quote]) -> Confidence:
    secondary = [quote for quote in quotes if quote.tier == "secondary"]
    if best_tier(quotes) == "primary" or any(independent(*pair) for pair in combinations(secondary, 2)):
        return "high"
    return "medium" if secondary else "low"


def independent(one: Quote, other: Quote) -> bool:
    """Pages of one publisher count once, and so do copies of one text."""
    if publisher_of(one.url or "") == publisher_of(other.url or ""):
        return False
    pairs = ((a, b) for a in one.text.split("\n") for b in other.text.split("\n"))
    return all(likeness(set(terms(a)), set(terms(b))) < _COPY for a, b in pairs)
