"""What an address says about where a page is, and who speaks there."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from yarl import URL

if TYPE_CHECKING:
    from tldextract import TLDExtract

# Hosts on which anyone can publish, and where in the path the account is named.
_FIRST_SEGMENT = r"/@?([^/]+)"
_ACCOUNT_IN_PATH = {
    **dict.fromkeys(("github.com", "gitlab.com", "codeberg.org", "bitbucket.org"), _FIRST_SEGMENT),
    **dict.fromkeys(("medium.com", "dev.to", "x.com"), _FIRST_SEGMENT),
    **dict.fromkeys(("substack.com", "youtube.com"), r"/@([^/]+)"),
    "huggingface.co": r"/(?:datasets/|spaces/)?([^/]+)",
    "linkedin.com": r"/(?:in|company)/([^/]+)",
    "reddit.com": r"/((?:r|user)/[^/]+)",
}
_ACCOUNT_IN_HOST = {"substack.com", "medium.com", "wordpress.com", "tumblr.com", "ghost.io", "hashnode.dev"}
_ALIASES = {"raw.githubusercontent.com": "github.com", "twitter.com": "x.com"}
_TRACKING = re.compile(r"utm_\w+|fbclid|gclid|msclkid|mc_[ce]id|igshid|ref_src", re.IGNORECASE)
_LINK = re.compile(
    r"https?://(?:\[[\da-f:]+\])?[^\s<>\"`|\[\]\u3000-\u303f\uff01-\uff20“”«»]*", re.IGNORECASE
)
_UNPAIRED_BRACKET = re.compile(r"(?:[^()]|\([^()]*\))*")


@cache
def _suffix_list() -> "TLDExtract":
    from tldextract import TLDExtract

    # The list that ships with the library: nothing is downloaded or written.
    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


def has_public_suffix(host: str) -> bool:
    """True of "socket.io", and not of "node.js"."""
    return bool(_suffix_list()(host, include_psl_private_domains=False).suffix)


def _parse(address: str) -> URL:
    """An address or a bare site name; nonsense gives an empty one."""
    address = address.strip()
    try:
        url = URL(address if re.match(r"\w+://", address) else f"//{address}")
        return url if url.host else URL()
    except ValueError:
        return URL()


def _host(url: URL) -> str:
    return (url.host or "").lower().rstrip(".")


@lru_cache(maxsize=4096)
def site_of(url: str) -> str:
    """The registered domain: "bbc.co.uk" for a page of news.bbc.co.uk."""
    host = _host(_parse(url))
    parts = _suffix_list()(host)
    if parts.ipv4 or ":" in host:
        return host
    return parts.top_domain_under_public_suffix or (host if parts.suffix else ".".join(host.split(".")[-2:]))


def publisher_of(url: str) -> str:
    """The site, with the account on hosts that anyone can publish on: "github.com/valkey-io"."""
    address = _parse(url)
    host = _host(address).removeprefix("www.")
    site = _ALIASES.get(host) or site_of(url)
    if site in _ACCOUNT_IN_HOST and host != site:
        return f"{site}/{host.removesuffix(f'.{site}')}"
    if site.endswith(".github.io"):
        return f"github.com/{site.removesuffix('.github.io')}"
    # Other subdomains, such as docs.github.com, are the host's own voice.
    is_shared = host in _ALIASES or host.removeprefix("gist.").removeprefix("old.") == site
    if is_shared and site in _ACCOUNT_IN_PATH and (account := re.match(_ACCOUNT_IN_PATH[site], address.path)):
        return f"{site}/{account[1].lower()}"
    return site


def is_on(url: str, sites: Iterable[str]) -> bool:
    """Whether the page is on one of the sites or their subdomains. A site may have a path."""
    page = _parse(url)
    return any(_is_under(page, _parse(site.removeprefix("*.").lstrip("."))) for site in sites)


def _is_under(page: URL, site: URL) -> bool:
    host = _host(site).removeprefix("www.")
    folder = site.path.lower().rstrip("/")
    return (
        bool(host)
        and f".{_host(page)}".endswith(f".{host}")
        and f"{page.path.lower()}/".startswith(f"{folder}/")
    )


def canonical(url: str) -> str:
    """One spelling for one page, which still opens it: no fragment, tracking parameters or default port."""
    address = _parse(url)
    if not address.scheme:
        return url.strip()
    query = "&".join(
        pair
        for pair in address.raw_query_string.split("&")
        if not _TRACKING.fullmatch(pair.partition("=")[0])
    )
    return f"{address.origin()}{address.raw_path}{'?' * bool(query)}{query}"


def links_in(text: str) -> list[str]:
    """The web addresses in a text, once each, without the punctuation around them."""
    links = (_UNPAIRED_BRACKET.findall(link)[0].rstrip(".,;:!?'’*_~") for link in _LINK.findall(text))
    return list(dict.fromkeys(link for link in links if _parse(link).scheme))
