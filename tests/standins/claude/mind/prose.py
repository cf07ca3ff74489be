"""Turns findings into paragraphs of a given length, and says nothing twice."""

import re
from itertools import zip_longest

from tests.standins.claude.mind.reading import stands_alone
from tests.standins.claude.mind.words import cited, clause, count, terms

PARAGRAPH_SENTENCES = 4


class Pen:
    def __init__(self):
        self._said = set()

    def point(self, finding, frame="{}"):
        """A finding's main sentence, in a frame such as "Weigh that {}"."""
        sentence = finding.sentences[0]
        self._said.add(sentence)
        return cited(sentence if frame == "{}" else frame.replace("{}", clause(sentence)), finding.id)

    def sentences(self, findings, words):
        """Every finding's main point before any one's detail, put back in the order of the findings.
        Where those fall short of the length, each finding's source is named too."""
        chosen = {finding.id: [] for finding in findings}
        rounds = zip_longest(
            *([(finding, sentence) for sentence in finding.sentences] for finding in findings)
        )
        for finding, sentence in (pair for pairs in rounds for pair in pairs if pair):
            if count(sentence) / 2 < words and sentence not in self._said:
                self._said.add(sentence)
                chosen[finding.id].append(sentence)
                words -= count(sentence)
        written = []
        for finding in findings:
            own = sorted(chosen[finding.id], key=lambda said: _place(finding, said))
            if own and words > 0 and (credit := _credit(finding, own[0])):
                own[0], words = credit + clause(own[0]), words - count(credit)
            written += [cited(sentence, finding.id) for sentence in own]
        return written

    def paragraphs(self, findings, words):
        sentences = self.sentences(findings, words)
        number = -(-len(sentences) // PARAGRAPH_SENTENCES)
        return [" ".join(sentences[part]) for part in slices(len(sentences), number)]


def slices(length, parts):
    return [slice(length * part // parts, length * (part + 1) // parts) for part in range(parts)]


def _place(finding, sentence):
    return finding.quotes.index(sentence) if sentence in finding.quotes else -1


def _credit(finding, sentence):
    """Only a page's short title makes a readable one."""
    credit = f"According to {finding.source}, "
    is_plain = re.fullmatch(r"(?!This |Pasted )[\w -]{1,40}", finding.source)
    is_new = not terms(finding.source) & terms(sentence)
    return credit if is_plain and is_new and stands_alone(sentence) else ""
