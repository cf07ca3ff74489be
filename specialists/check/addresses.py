"""Addresses that a model typed. Only code may supply one."""

import re
from collections.abc import Iterator

from specialists.sources.sites import has_public_suffix

_TAIL = r"(?:[^\s<>()\[\]\"`|、。，（）「」]|\([^\s<>()]{0,200}\))"
_LINK = re.compile(
    r"!?\[(?P<label>[^\[\]\n]{0,500})\]\((?P<target>(?:[^()\n]|\([^()\n]{0,200}\)){1,2000})\)"
    r"|<(?P<slack>[a-z][a-z0-9+.-]{1,30}:[^\s<>|]{1,2000})(?:\|(?P<slack_label>[^<>\n]{0,500}))?>",
    re.I,
)
_HOST = r"(?:[a-z0-9à-öø-ÿа-я-]{1,63}\.){1,10}(?:xn--[a-z0-9-]{2,59}|[a-zа-я]{2,24})(?![a-z0-9])"
_ADDRESS = re.compile(
    rf"(?P<certain>[a-z][a-z0-9+.-]{{0,30}}://{_TAIL}+"
    rf"|(?<![a-z0-9])(?:(?:mailto|tel|sms|javascript|magnet):(?=[\w+?])|data:[a-z]+/|www\.(?=\w)){_TAIL}+"
    rf"|[a-z0-9][a-z0-9._%+-]{{0,63}}@{_HOST}"
    rf"|(?<![\d.])\d{{1,3}}(?:\.\d{{1,3}}){{3}}(?=:\d|/[a-z]){_TAIL}+)"
    rf"|(?<![a-z0-9-])(?P<host>{_HOST})(?P<path>(?::\d{{2,5}})?(?:/|[?#](?=\w)){_TAIL}*|:\d{{2,5}})?",
    re.I,
)
_PUNCTUATION = ".,;:!?'*_"
_GAP = "\0"
# What an address leaves behind: its brackets, and the space before it.
_LEFT_BEHIND = re.compile(rf"^{_GAP} ?| ?(?:[(\[<`]{_GAP}[)\]>`]|{_GAP})")


def _is_name(found: re.Match[str], evidence: str) -> bool:
    """Node.js, or a Monday.com that the evidence spells too."""
    if found["certain"]:
        return False
    if not has_public_suffix(found["host"]):
        return True
    # "ASP.NET/Node.js" is two names; "socket.io/docs" is an address.
    others = (found["path"] or "").rstrip(_PUNCTUATION)
    two_names = re.fullmatch(rf"(?:/(?=[A-Z])(?i:{_HOST}))*", others)
    return bool(two_names) and all(_spelled(name, evidence) for name in f"{found['host']}{others}".split("/"))


def _spelled(name: str, evidence: str) -> bool:
    return bool(re.search(rf"(?<![a-z0-9-]){re.escape(name)}(?![a-z0-9-])", evidence, re.I))


def _bare(text: str, evidence: str) -> Iterator[tuple[int, int]]:
    for found in _ADDRESS.finditer(text):
        if not _is_name(found, evidence):
            yield found.start(), found.start() + len(found[0].rstrip(_PUNCTUATION))


def _label(link: re.Match[str]) -> str:
    return link["label"] or link["slack_label"] or ""


def addresses_in(text: str, evidence: str = "") -> list[str]:
    """Links first, then bare addresses. A bare name that `evidence` spells too is no address."""
    targets = [link["target"] or link["slack"] for link in _LINK.finditer(text)]
    text = _LINK.sub(_label, text)
    return targets + [text[start:end] for start, end in _bare(text, evidence)]


_PASSES = 5


def without_addresses(text: str, evidence: str = "") -> str:
    """`text` with each link reduced to its label, and every other address removed."""
    # Taking one address out can join the pieces of another, as with a link inside a link.
    for _ in range(_PASSES):
        if not addresses_in(text, evidence):
            return text
        text = _LINK.sub(lambda link: _label(link) or _GAP, text)
        edges = [0, *(edge for span in _bare(text, evidence) for edge in span), len(text)]
        kept = (text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        text = _LEFT_BEHIND.sub("", _GAP.join(kept))
    return "" if addresses_in(text, evidence) else text
