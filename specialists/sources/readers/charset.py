"""Bytes to text."""

from charset_normalizer import from_bytes
from resiliparse.parse.encoding import bytes_to_str

from specialists.failures import Unreadable


def decode(content: bytes, charset: str | None = None) -> str:
    """`charset` is what a server declared."""
    if charset:
        return bytes_to_str(content, charset, errors="replace")
    if (match := from_bytes(content).best()) is None:
        raise Unreadable("It is not text in any known encoding. Save it as UTF-8.")
    return str(match)
