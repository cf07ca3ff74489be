"""What a text is checked against."""

from dataclasses import dataclass
from functools import cached_property

from specialists.evidence import excerpts
from specialists.evidence.citations import Excerpt
from specialists.evidence.library import Library


@dataclass(frozen=True)
class Evidence:
    library: Library
    excerpts: tuple[Excerpt, ...]  # what the text's author was shown
    question: str = ""
    searched: tuple[str, ...] = ()

    @cached_property
    def documents(self) -> str:
        """As a model reads them."""
        return excerpts.show(self.library, self.excerpts)

    @cached_property
    def texts(self) -> dict[int, str]:
        """For each document, the text in which a figure counts as found."""
        shown: dict[int, list[str]] = {}
        for excerpt in self.excerpts:
            source, lines = self.library[excerpt.doc], self.library.lines(excerpt)
            text = shown.setdefault(excerpt.doc, [source.title, str(source.date or "")])
            for line in lines:  # a model wrote a query's labels, so only its cells count
                text += [line.text] if source.query else [line.heading, line.header, line.text]
        return {doc: "\n".join(filter(None, dict.fromkeys(text))) for doc, text in shown.items()}

    @cached_property
    def everything(self) -> str:
        """The text in which an address counts as found. A query may have typed one into its own result."""
        docs = [doc for doc in self.texts if "." not in "".join(self.library[doc].query.split("'")[1::2])]
        return "\n".join([self.question, *(f"{self.library[d].url or ''}\n{self.texts[d]}" for d in docs)])

    def has(self, excerpt: Excerpt) -> bool:
        return excerpt.doc in self.texts and self.library.has(excerpt)
