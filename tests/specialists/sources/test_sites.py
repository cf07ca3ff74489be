import pytest
from hypothesis import given
from hypothesis import strategies as st

from specialists.sources.sites import canonical, is_on, links_in, publisher_of, site_of


@pytest.mark.parametrize(
    ("url", "site", "publisher"),
    [
        ("https://news.bbc.co.uk/a", "bbc.co.uk", "bbc.co.uk"),
        ("https://WWW.Notion.example:8443/", "notion.example", "notion.example"),
        ("https://github.com/Valkey-IO/valkey", "github.com", "github.com/valkey-io"),
        ("https://valkey-io.github.io/x", "valkey-io.github.io", "github.com/valkey-io"),
        ("https://docs.github.com/en/billing", "github.com", "github.com"),
        ("https://medium.com/@ann/post", "medium.com", "medium.com/ann"),
        ("https://ann.medium.com/post", "medium.com", "medium.com/ann"),
        ("https://ann.substack.com/p/post", "substack.com", "substack.com/ann"),
        ("https://twitter.com/ann/status/1", "twitter.com", "x.com/ann"),
        ("http://127.0.0.1:80/", "127.0.0.1", "127.0.0.1"),
    ],
)
def test_site_and_publisher(url, site, publisher):
    assert (site_of(url), publisher_of(url)) == (site, publisher)


@pytest.mark.parametrize(
    ("url", "site", "expected"),
    [
        ("https://old.reddit.com/r/x", "reddit.com", True),
        ("https://REDDIT.com./", "https://www.reddit.com/", True),
        ("https://a.reddit.com/", "*.reddit.com", True),
        ("https://xn--bcher-kva.example/", "bücher.example", True),
        ("https://github.com/ann/x", "github.com/ann", True),
        ("https://github.com/anna", "github.com/ann", False),
        ("https://notreddit.com/", "reddit.com", False),
        ("https://reddit.com@other.example/reddit.com", "reddit.com", False),
        ("https://reddit.com/", "", False),
    ],
)
def test_is_on(url, site, expected):
    assert is_on(url, [site]) is expected


def test_canonical_drops_only_what_does_not_change_the_page():
    messy = "HTTPS://Shop.Example:443/A%20b/?utm_source=x&q=a%26b&gclid=1#top"
    assert canonical(messy) == "https://shop.example/A%20b/?q=a%26b"
    assert canonical("https://shop.example") == canonical("https://shop.example/")


def test_links_lose_the_punctuation_around_them():
    text = (
        "See <https://a.example/x|this>, [that](https://b.example/Go_(game)) (https://c.example/?q=1). "
        "見てhttps://d.example/日本。https://a.example/x! http:// no"
    )
    assert links_in(text) == [
        "https://a.example/x",
        "https://b.example/Go_(game)",
        "https://c.example/?q=1",
        "https://d.example/日本",
    ]


@given(st.text("ab1.:/[]@%#?=& é-", max_size=25))
def test_no_address_raises(rest):
    url = f"https://{rest}"
    assert canonical(canonical(url)) == canonical(url)
    assert isinstance(publisher_of(url), str)
    assert not is_on(url, ["other.example"])
    assert all(link in url for link in links_in(url))
