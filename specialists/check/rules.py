"""The first layer of the check: what code can decide about a passage."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from specialists.check.addresses import has_link, invented_addresses
from specialists.check.evidence import Evidence
from specialists.check.figures import Unmatched, unmatched_figures
from specialists.check.formulas import BadFormula, Worked, evaluate_formulas
from specialists.documents.parsing import INLINE_CODE, PLACEHOLDER, plain_text
from specialists.documents.passages import ASSUMED, MEMORY, Passage, lead_ins
from specialists.evidence.citations import Excerpt, cited_lines
from specialists.evidence.findings import grounds_of

_CODE = re.compile(INLINE_CODE)
_NO_CITATION = re.compile(r"(?<!\w)\[(?:Doc |S)?\d+(?:, ?S?\d+)*\]")  # a reader would take it for one


@dataclass(frozen=True, eq=False)  # the same words in two places are two passages
class Examined:
    written: Passage
    shown: Passage  # with its sums worked out
    cited: tuple[Excerpt, ...] = ()
    objections: tuple[str, ...] = ()  # each is enough to refuse it
    doubts: tuple[str, ...] = ()  # figures for the model to look at
    own_figures: tuple[str, ...] = ()  # assumed, or in code, and in no source


@dataclass
class Rules:
    """Examines the passages of one text in order, since each may repeat what came before it."""

    evidence: Evidence
    language: str = "en"
    allows_memory: bool = True
    worked_out: list[str] = field(default_factory=list)  # results of sums, scores and stated assumptions
    cited_docs: set[int] = field(default_factory=set)

    def examine(self, given: Iterable[Passage]) -> list[Examined]:
        passages = list(given)
        citing = [
            (passage, citations_in(passage) or (citations_in(lead) if lead and lead.introduces else ()))
            for passage, lead in zip(passages, lead_ins(passages), strict=True)
        ]
        # First, since a heading rests on what is cited below it.
        self.cited_docs |= {each.doc for _, cited in citing for each in cited if self.evidence.has(each)}
        return [self._examine(passage, cited) for passage, cited in citing]

    def _examine(self, passage: Passage, cited: tuple[Excerpt, ...]) -> Examined:
        evidence = self.evidence
        if missing := [f"[{each.doc}:{each.first}-{each.last}]" for each in cited if not evidence.has(each)]:
            return Examined(passage, passage, objections=(f"{', '.join(missing)} is not in the documents",))
        quotes = grounds_of(map(evidence.library.quote, cited))
        grounds = "\n".join([quotes, evidence.question, *self.worked_out])
        objections = list(self._objections(passage))
        if passage.kind == "code":
            absent = self._unmatched(passage.text, grounds).absent
            own = [each for each in absent if not _is_parameter(each, passage.text)]
            return Examined(passage, passage, objections=tuple(objections), own_figures=tuple(own))
        try:
            worked = evaluate_formulas(passage.text, grounds, self.language)
        except BadFormula as error:
            return Examined(passage, passage, cited, (str(error),))
        absent, doubts, own = self._figures(worked, "\n".join([grounds, *worked.results]))
        if absent:
            objections.append(f"no cited document holds {', '.join(absent)}")
        if not objections and MEMORY not in passage.masked()[1].values():
            self.worked_out += [*worked.results, *own]
        return Examined(passage, Passage(worked.text), cited, tuple(objections), tuple(doubts), tuple(own))

    def _objections(self, passage: Passage) -> Iterator[str]:
        text, marks = passage.masked()
        prose = "" if passage.kind == "code" else _CODE.sub(" ", text)
        # As a reader sees it too, since emphasis can stand in the middle of an address.
        seen = PLACEHOLDER.sub("", plain_text(prose))
        invented = invented_addresses(text, self.evidence.everything, is_code=True)
        if invented := invented or invented_addresses(seen, self.evidence.everything):
            yield f"the address {invented[0]} is in no document"
        if has_link(prose):
            yield "it has a link, and only citations may link"
        if mark := _NO_CITATION.search(prose):
            yield f"{mark[0]} is no citation: give the document and its lines"
        if MEMORY in marks.values() and not self.allows_memory:
            yield "facts from memory are forbidden"

    def _figures(self, worked: Worked, grounds: str) -> tuple[list[str], list[str], list[str]]:
        """The figures that are absent, those in doubt, and the author's own."""
        passage = Passage(worked.bare)
        all_marks = passage.masked()[1].values()
        in_code = " ".join(found[0] for found in _CODE.finditer(passage.text))
        stated = [(each.text, list(each.marks.values())) for each in passage.sentences()]
        absent, doubts, own = [], [], []
        if any(MEMORY in each.marks.values() and passage.is_row_label(each) for each in passage.sentences()):
            stated = []
        for text, marks in [*stated, *((operand, list(all_marks)) for operand in worked.unsourced)]:
            if MEMORY in marks and ASSUMED not in marks:
                continue
            unmatched = self._unmatched(text, grounds)
            doubts += unmatched.doubted
            figures = [each for each in unmatched.absent if not _is_parameter(each, in_code)]
            own += [each for each in figures if ASSUMED in marks or each in in_code]
            absent += [each for each in figures if each not in own]
        return absent, doubts, own

    def _unmatched(self, text: str, grounds: str) -> Unmatched:
        return unmatched_figures(text, grounds, [self.evidence.texts[doc] for doc in self.cited_docs])


def _is_parameter(figure: str, code: str) -> bool:
    """Whether it is a bare number in the code, such as a port or a timeout, and counts nothing there."""
    return bool(
        re.fullmatch(r"[\d.:]+", figure) and re.search(rf"{re.escape(figure)}(?! [^\W\d]{{3}})", code)
    )


def citations_in(passage: Passage) -> tuple[Excerpt, ...]:
    marks = passage.masked()[1].values()
    return tuple(dict.fromkeys(excerpt for mark in marks for excerpt in cited_lines(mark)))
