"""Dresses a page of the corpus as a site would: the text among menus, banners and a footer."""

from html import escape

from markdown_it import MarkdownIt

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")

_PAGE = """<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>{published}
<style>body {{ font: 16px/1.5 sans-serif; margin: 0 auto; max-width: 48rem }}</style>
<script>window.dataLayer = window.dataLayer || [];</script>
</head>
<body>
<a class="skip-link" href="#text">Skip to content</a>
<header class="site-header">
<nav><ul>{menu}</ul></nav>
<form role="search"><input name="q" placeholder="Search this site"><button>Search</button></form>
</header>
<div class="cookie-banner"><p>We use cookies to improve your visit.</p><button>Accept all</button></div>
<div class="layout">
<div id="text" class="content">
<h1>{title}</h1>
{text}
</div>
<aside class="sidebar"><h2>Popular this week</h2><ul>{menu}</ul></aside>
</div>
<footer class="site-footer">
<p>{notice}</p>
<ul><li><a href="/privacy">Privacy policy</a></li><li><a href="/terms">Terms of service</a></li></ul>
</footer>
</body>
</html>
"""
_MENU = "".join(
    f'<li><a href="/{name.lower().replace(" ", "-")}">{name}</a></li>'
    for name in ("Home", "Products", "Solutions", "Resources", "Blog", "Careers", "Contact us", "Sign in")
)
_PUBLISHED = '\n<meta property="article:published_time" content="{}">'
_SAMPLE = "This is a sample page, written for tests and the demo. Do not rely on its prices or claims."
_COPY = "This is a stored copy of the page, in a stand-in's layout."


def as_html(page, host):
    return _PAGE.format(
        title=escape(page.title),
        published=_PUBLISHED.format(escape(page.date)) if page.date else "",
        text=_MARKDOWN.render(page.text),
        menu=_MENU,
        notice=_SAMPLE if host.endswith(".example") else _COPY,
    )
