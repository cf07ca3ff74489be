"""Bytes to text."""

from resiliparse.parse.encoding import bytes_to_str, map_encoding_to_html5

from specialists.failures import Unreadable


def decode(content: bytes, charset: str | None = None) -> str:
    """`charset` is what a server declared."""
    if declared := map_encoding_to_html5(charset or "", fallback_utf8=False):
        return bytes_to_str(content, declared, errors="replace")
    from chardet import EncodingEra, detect

    found = detect(
        content, encoding_era=EncodingEra.MODERN_WEB, prefer_superset=True, max_bytes=len(content) + 1
    )
    if found["encoding"] is None:
        raise Unreadable("It is not text in any known encoding. Save it as UTF-8.")
    return content.decode(found["encoding"], errors="replace")
