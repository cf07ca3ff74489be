"""Any number of invented subjects, each with pages of its own, so that no run finds a page in the cache."""

import random
import re
from collections.abc import Sequence
from itertools import islice, product

from aiohttp import web as http

from tests.standins.claude import Claude
from tests.standins.claude.tools import RESULTS
from tests.standins.corpus import Page, load
from tests.standins.web import Web
from tests.standins.web.layout import as_html

PAGES_EACH = 10
WORDS_A_PAGE = 1000
SITES = 200

_BLANK = "Blankname"
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtv" for vowel in "aiou"]
_NAME = re.compile(r"\bZ[a-z]{6}x\b")


def names(count: int) -> list[str]:
    return [f"Z{''.join(middle)}x" for middle in islice(product(_SYLLABLES, repeat=3), count)]


def publish(claude: Claude, web: Web) -> None:
    """From now on a search for one of the names finds five of its pages, and the web serves them."""
    layouts = [as_html(_page(seed), "site.example") for seed in range(PAGES_EACH)]

    async def serve(request: http.BaseRequest) -> http.Response:
        name, number = request.path.strip("/").split("/")
        return http.Response(text=layouts[int(number)].replace(_BLANK, name), content_type="text/html")

    def find(query: str, only: Sequence[str] = (), never: Sequence[str] = ()) -> list[Page]:
        (name,) = set(_NAME.findall(query))
        sites = random.Random(name).sample(range(SITES), PAGES_EACH)
        found = [
            Page(f"https://site{sites[number]}.example/{name}/{number}", name, "")
            for number in random.Random(query).sample(range(PAGES_EACH), RESULTS)
        ]
        for page in found:
            web.handle(page.url, serve)
        return found

    claude.tools.find = find


def _page(seed: int) -> Page:
    """Paragraphs of the sample pages, in an order of its own."""
    paragraphs = [part for page in load() for part in page.text.split("\n\n")]
    random.Random(seed).shuffle(paragraphs)
    text = ""
    while len(text.split()) < WORDS_A_PAGE:
        text += paragraphs.pop() + "\n\n"
    return Page("", f"About {_BLANK}", re.sub(r"[Ss]paced repetition|Notion|Obsidian|Logseq", _BLANK, text))
