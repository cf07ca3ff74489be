"""The Competitive Analyst: each subject's sentences on one dimension, rated by their tone."""

import re

from tests.standins.claude.mind.reading import lines_in, stands_alone
from tests.standins.claude.mind.researcher import bearing, citation, passages_of
from tests.standins.claude.mind.words import cited, count, mentions, terms

_GOOD = re.compile(
    r"\b(fully|every|any(one)?|unlimited|more than|same|without|real.time|at once|no cost|is free(?! for ind)"
    r"|fast|easy|easily|simple|powerful|supports?)\b",
    re.IGNORECASE,
)
_BAD = re.compile(
    r"\b(has no|not|cannot|can't|fail\w*|only|lacks?|conflict\w*|broke|slow\w*|limited)\b", re.I
)


def rate(task):
    passages = passages_of(line for line in lines_in(task["documents"]) if line.is_usable)
    citations = {line: citation(passage) for passage in passages for line in passage}
    return "\n".join(_row(name, citations, task) for name in task["subjects"].split("\n"))


def _row(name, citations, task):
    subjects, dimension = task["subjects"].split("\n"), task["dimension"]
    lines = [line for line in citations if bearing(line, dimension.partition(": ")[2])]
    facts = task.number("facts", 3)

    def worth(line):
        return (
            min(4, bearing(line, dimension))
            + 3 * bool(terms(dimension.partition(":")[0]) & terms(f"{line.heading} {line.title}"))
            + 3 * line.text.startswith(name)
            + 2 * mentions(line.text, name)
            + 2 * ("$" in line.text and "price" in dimension)
            + 2 * stands_alone(line.text)
            - 3 * bool(line.header)
            - count(line.text) / 10
        )

    best = sorted((line for line in lines if _is_about(line, name, subjects)), key=worth, reverse=True)[
        :facts
    ]
    if not best:
        return f"{name} (unknown)"
    tone = len(_GOOD.findall(best[0].text)) - 2 * len(_BAD.findall(best[0].text))
    rating = "strong" if tone > 0 else "weak" if tone < 0 else "moderate"
    return f"{name} ({rating}): {' '.join(cited(line.sentence, citations[line]) for line in best)}"


def _is_about(line, name, subjects):
    named = [subject for subject in subjects if mentions(line.text, subject)]
    return (named or [subject for subject in subjects if mentions(line.title, subject)]) == [name]
