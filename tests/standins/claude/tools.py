"""The web as Claude's tools and SearXNG see it: the pages of a corpus."""

import datetime
import secrets
from functools import lru_cache
from urllib.parse import urlsplit

from tests.standins.claude.usage import CHARACTERS_PER_TOKEN
from tests.standins.corpus import Index

RESULTS = 5


class Tools:
    def __init__(self, pages):
        self.ages = {}  # address → the `page_age` of its results
        self._pages = {page.url: page for page in pages}
        self._ranked = lru_cache(4096)(Index(pages).search)

    def find(self, query, only=(), never=()):
        ranked = self._ranked(query, len(self._pages))
        return [page for page in ranked if (not only or _on(page, only)) and not _on(page, never)][:RESULTS]

    def run(self, tool, arguments):
        """The content of the tool's result block."""
        if tool["name"] == "web_fetch":
            return self._fetch(arguments["url"], tool.get("max_content_tokens", 10**6))
        pages = self.find(
            arguments["query"], tool.get("allowed_domains", ()), tool.get("blocked_domains", ())
        )
        return [
            {
                "type": "web_search_result",
                "title": page.title,
                "url": page.url,
                "encrypted_content": secrets.token_urlsafe(1500),
                "page_age": self.ages.get(page.url),
            }
            for page in pages
        ]

    def _fetch(self, url, max_tokens):
        if not (page := self._pages.get(url)):
            return failure("web_fetch", "url_not_accessible")
        text = f"{page.title}\n{page.text}"[: max_tokens * CHARACTERS_PER_TOKEN]
        source = {"type": "text", "media_type": "text/plain", "data": text}
        return {
            "type": "web_fetch_result",
            "url": url,
            "retrieved_at": datetime.datetime.now(datetime.UTC).isoformat(),
            "content": {"type": "document", "source": source, "title": page.title},
        }


def failure(tool, code):
    return {"type": f"{tool}_tool_result_error", "error_code": code}


def _on(page, domains):
    return any(f".{urlsplit(page.url).hostname}".endswith(f".{domain}") for domain in domains)
