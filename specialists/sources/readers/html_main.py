"""Finds a page's main content, and clears it of menus, banners and whatever a reader does not see.

Extraction libraries flatten tables and drop short lines, which is where prices are.
Lists of nodes are read with `values()` throughout: iterating one runs its query again for every item.
"""

import re
from functools import cache

from resiliparse.parse.html import ElementNode

_NEVER_TEXT = "script, style, noscript, template, iframe, object, canvas, video, audio, select, textarea"
_LINE_NUMBERS = ":is(span, td).linenos, :is(span, pre).lineno, .chroma :is(.ln, .lnt)"
# Struck-out text would read as current.
_STRUCK = (
    'del, s, strike, [style*="line-through" i], .line-through, .text-decoration-line-through, '
    ".strike, .strikethrough"
)
_UNSEEN = (
    'rt, rp, dialog, [hidden]:not([hidden="until-found"]), '
    '[style*="display:none"], [style*="display: none"], '
    '[style*="visibility:hidden"], [style*="visibility: hidden"]'
)
_FURNITURE = (
    "nav, aside, footer, form, menu, body > header, [role=navigation], [role=banner], [role=contentinfo], "
    "[role=complementary], [role=search], [role=dialog], [role=menu], sup > a[href^='#'], sup.reference, "
    "a.bookmark, a.anchor"
)
_FURNITURE_NAME = re.compile(
    r"(?:^|[\s_-])(?:nav|navbar|navbox|navigation|navheader|navfooter|menu|mainmenu|submenu|sidebar|(?<!card-)footer|"
    r"breadcrumbs?|cookies?[_-](?:banner|bar|notice|consent)|masthead|(?:site|page)-header|toc|skip|pagination|"
    r"newsletter|advert|advertisement|ads|share-buttons|social-share|related-posts|editsection|"
    r"noprint|printfooter|catlinks|headerlink|permalink|toplang|bottomlang|quickview|reflist|tagline|jump-link|portlet|"
    r"sitesub)(?:$|[\s_-])",
    re.IGNORECASE,
)
# A section is often named after its heading, and a layout after what it makes room for.
_NOT_FURNITURE = (
    "section[id]:not([class]), .section, h1, h2, h3, h4, h5, h6, h2 > [id], h3 > [id], tr, td, th, pre *"
)
# A plan's small print and a warning beside the text are content, whatever else they are called.
_OFFER_NAME = re.compile(r"(?:^|[\s_-])(?:prices?|pricing|plans?|tiers?|with-ads)(?:$|[\s_-])", re.IGNORECASE)
_SMALL_PRINT = (
    "aside:is(.note, .tip, .warning, .caution, .important, .admonition, .callout, .footnote, .footnotes), "
    ":is(.card, .plan, .tier, .pricing-card) > :is(footer, .footer)"
)
_LINKS_IN_A_MENU = 3


def main_content(body: ElementNode) -> ElementNode:
    for element in body.query_selector_all(f"{_NEVER_TEXT}, {_LINE_NUMBERS}").values():
        element.remove()
    _spell_out_formulas(body)
    root = _narrowed(_narrowed(body, "main, [role=main]"), "article")
    half = _size(root) / 2
    for element in root.query_selector_all(_STRUCK).values():
        if _size(element) <= half:
            element.text = ""  # a cell keeps its place in the row
    for element in [*root.query_selector_all(_UNSEEN).values(), *_furniture(root)]:
        # Some sites wrap the whole page in a form, or hide it until a script has run.
        if _size(element) <= half or _is_mostly_links(element) or element.tag in ("nav", "footer"):
            element.remove()
    for element in root.query_selector_all(":is(ul, div, p):has(a[href])").values():
        if _is_menu(element) and _size(element) <= half:
            element.remove()
    return root


def _spell_out_formulas(body: ElementNode) -> None:
    for formula in body.query_selector_all("math[alttext]").values():
        shown = formula.closest(".mwe-math-element") or formula
        shown.text = formula["alttext"]


def _narrowed(root: ElementNode, selector: str) -> ElementNode:
    """The part that the page marks as its content, if that holds a fair share of the text."""
    parts = sorted(root.query_selector_all(selector).values(), key=_size)
    if not parts or _size(parts[-1]) < _size(root) / 4:
        return root
    rivals = [
        part for part in parts[:-1] if not parts[-1].contains(part) and _size(part) > _size(parts[-1]) / 4
    ]
    is_all = selector != "article" or _size(parts[-1]) > _size(root) * 0.6
    return parts[-1] if is_all and not rivals else root


def _furniture(root: ElementNode) -> list[ElementNode]:
    found = [*root.query_selector_all(_FURNITURE).values(), *_named_as_furniture(root)]
    return [element for element in found if not _is_small_print(element)]


def _is_small_print(element: ElementNode) -> bool:
    is_named = _OFFER_NAME.search(element.class_name or "") or element.matches(_SMALL_PRINT)
    return bool(is_named) and element.tag != "nav" and not _is_mostly_links(element)


def _named_as_furniture(root: ElementNode) -> list[ElementNode]:
    is_furniture_name = cache(_FURNITURE_NAME.search)  # a page repeats a few names many times
    return [
        element
        for element in root.query_selector_all("[class], [id]").values()
        if is_furniture_name(f"{element.class_name} {element.id}") and not element.matches(_NOT_FURNITURE)
    ]


def _is_menu(element: ElementNode) -> bool:
    return (
        len(element.query_selector_all("a[href]").values()) >= _LINKS_IN_A_MENU
        and _is_mostly_links(element)
        and not element.closest("td, th")
        and not element.query_selector("table, h2, h3")
    )


def _is_mostly_links(element: ElementNode) -> bool:
    return sum(map(_size, element.query_selector_all("a[href]").values())) > 0.85 * _size(element)


def _size(element: ElementNode) -> int:
    return len("".join((element.text or "").split()))
