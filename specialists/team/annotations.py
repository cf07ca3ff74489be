"""Reads what notes say about their own claims: confidence, tier, source and rating, however it is written."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from specialists.evidence.citations import unadorned
from specialists.evidence.findings import Confidence, Rating, Tier
from specialists.evidence.terms import mentions
from specialists.evidence.trust import CONFIDENCES, TIERS

_SCORE = r"(?:0?\.\d+|1\.0+)"
_GRADE = r"(?:high|medium|low)"
_EDGE = r"(?=\s*(?:[)\]|,;/]|\.(?!\d)|$))"
_CONFIDENCE = re.compile(
    rf"\bconf(?:idence|\.)?\s*(?:[:=]\s*({_SCORE}|{_GRADE}\b|\d{{1,3}}\s?%|[01]\b)|({_SCORE}|{_GRADE}){_EDGE})"
    rf"|(?<=[(\[|,;])\s*({_GRADE}) confidence{_EDGE}"
    rf"|(?<![\w.$€£])({_SCORE})(?=[\s,;|/)(\]\[]+T[123]\b)"
    rf"|(?<=\bT[123])[\s,;|/)(\]\[]+({_SCORE})(?![\d%])"
    rf"|(?<=[(\[])({_SCORE})(?=[)\]]\W*$)",
    re.IGNORECASE,
)
# "T2 diabetes" and "T3 instances" are not tiers: a tier stands apart from the prose.
_TIER = re.compile(
    rf"\btier\s*[:=]\s*T?([123]|primary|secondary|tertiary)\b"
    rf"|(?:(?<=[(\[|,;/–—-])|(?<=\.\s)|(?<=\s\s)|^)\s*(?:T|tier )([123])(?:{_EDGE}|(?=\s\s|\s*\(|\s+source))",
    re.IGNORECASE,
)
_SOURCE = re.compile(r"\b(?:source|url|src)\s*[:=]\s*(\S+://[^\s|;)\]]+|[^|;)\]]+)", re.IGNORECASE)
_LABEL_LINE = re.compile(r"\n\W*(?=(?:conf\w*|tier|source|url|citation)\W{0,3}[:=])", re.IGNORECASE)
_LEAD_IN = re.compile(
    r"^(?:[\s>*+•|-]|\d{1,3}[.)]\s)*(?:(?:claim|finding|fact)(?: \d+)?\s*:\s*)?", re.IGNORECASE
)
_LEFTOVERS = re.compile(r"[(\[][\s,;|/–—-]*[)\]]|[\s,;|/–—-]+(?=[.。]?$)")
_RATED = re.compile(
    r"^(.{1,80}?)\s*[(\[:|–—-]+\s*(?:rating:\s*)?(strong|moderate|weak|unknown)\s*(?:[)\]:|.–—-]+|$)", re.I
)
_FENCE = re.compile(r"^```\w*$", re.MULTILINE)
_RATINGS: dict[str, Rating] = {"strong": "strong", "moderate": "moderate", "weak": "weak"}


@dataclass(frozen=True)
class Annotated:
    """One line of notes."""

    text: str
    confidence: Confidence | None
    tier: Tier | None
    source: str
    subject: str
    rating: Rating


def annotated_lines(notes: str, subjects: Sequence[str] = ()) -> Iterator[Annotated]:
    for line in _LABEL_LINE.sub(" | ", _as_lines(notes)).splitlines():
        if not line.lstrip().startswith("#"):
            yield _annotated(_LEAD_IN.sub("", unadorned(line)), subjects)


def is_annotated(notes: str) -> bool:
    return any(line.confidence or line.tier for line in annotated_lines(notes))


def _annotated(line: str, subjects: Sequence[str]) -> Annotated:
    subject = ""
    rating: Rating = "unknown"
    if (rated := _RATED.match(line)) and (named := [name for name in subjects if mentions(rated[1], name)]):
        subject, rating = max(named, key=len), _RATINGS.get(rated[2].lower(), "unknown")
        line = line[rated.end() :]
    confidence, line = _take(_CONFIDENCE, line)
    tier, line = _take(_TIER, line)
    source, line = _take(_SOURCE, line)
    return Annotated(
        text=" ".join(_LEFTOVERS.sub("", _LEFTOVERS.sub("", line)).split()).replace(" .", ".").rstrip(" ,;"),
        confidence=_confidence(confidence.lower()) if confidence else None,
        tier=_tier(tier.lower()) if tier else None,
        source=source.strip(" .,"),
        subject=subject,
        rating=rating,
    )


def _take(pattern: re.Pattern[str], line: str) -> tuple[str, str]:
    """The first value that the pattern finds, and the line without any."""
    found = pattern.search(line)
    return (next(filter(None, found.groups())), pattern.sub("  ", line)) if found else ("", line)


def _confidence(stated: str) -> Confidence:
    for word in CONFIDENCES:
        if stated == word:
            return word
    score = float(stated.rstrip("% ")) / (100 if stated.endswith("%") else 1)
    return "high" if score >= 0.8 else "medium" if score >= 0.5 else "low"


def _tier(stated: str) -> Tier:
    return TIERS[int(stated) - 1] if stated.isdigit() else next(tier for tier in TIERS if tier == stated)


def _as_lines(notes: str) -> str:
    """Notes that came as JSON, with one object on each line."""
    notes = _FENCE.sub("", notes)
    with suppress(ValueError, RecursionError):
        return "\n".join(_objects(json.loads(notes)))
    return notes


def _objects(value: object) -> Iterator[str]:
    if isinstance(value, list):
        yield from (line for item in value for line in _objects(item))
    elif isinstance(value, dict):
        flat = {key.lower(): item for key, item in value.items() if isinstance(item, str | int | float)}
        labels = [f"{key}: {flat.pop(key)}" for key in ("confidence", "tier", "source", "url") if key in flat]
        yield " | ".join([" ".join(map(str, flat.values())), *labels])
        yield from _objects([item for item in value.values() if isinstance(item, list | dict)])
    else:
        yield str(value)
