"""The Researcher: the sentences that bear most on its angle, with the lines around them."""

import re
from collections import Counter
from itertools import groupby

from tests.standins.claude.mind.planner import KEYWORDS
from tests.standins.claude.mind.questions import language_of, topic_of
from tests.standins.claude.mind.reading import lines_in, stands_alone
from tests.standins.claude.mind.words import cited, lot, terms

PASSAGE_LINES = 4


def take_notes(task):
    heading, _, keywords = task["angle"].partition(": ")
    angles = {name: KEYWORDS.get(name, name) for name in task["other_angles"].split(", ") if name}
    angles[heading] = keywords
    topic = terms(topic_of(task["question"]))

    def worth(line):
        return (
            bearing(line, keywords)
            + 2 * min(2, len(topic & terms(line.text)))
            + 2 * bool(topic & terms(line.title))
            + 3 * stands_alone(line.text)
            + bool(re.search(r"\d", line.text))
            + 4 * line.is_own
            - 3 * bool(line.header)
        )

    lines = [line for line in lines_in(task["documents"]) if line.is_usable]
    # It cannot translate, so it keeps to the asker's language, or to English, if it can.
    readable = [line for line in lines if line.is_own or language_of(line.text) in ("en", task["language"])]
    passages = passages_of(readable or lines)
    ours = [passage for passage in passages if _owner(passage, angles) == heading] or passages[:1]
    facts = [(max(passage, key=worth), passage) for passage in ours]
    heard, notes = Counter(), []
    for _ in range(min(len(facts), task.number("facts", 6))):
        line, passage = best = max(facts, key=lambda fact: worth(fact[0]) - heard[fact[0].doc])
        facts.remove(best)
        heard[line.doc] += 1
        notes.append(cited(line.sentence, citation(passage)))
    return "\n".join(notes) or "The documents hold nothing on this angle."


def bearing(line, keywords):
    return 2 * len(terms(keywords) & terms(line.text)) + len(terms(keywords) & terms(line.heading))


def citation(passage):
    first, last = passage[0], passage[-1]
    return f"Doc {first.doc}:L{first.number}" + (f"-L{last.number}" if last is not first else "")


def passages_of(lines):
    """Runs of neighbouring lines, which are the same for every angle. The asker's own lines stand alone."""

    def place(line):
        return line.doc, line.heading, line.number // (1 if line.is_own or line.header else PASSAGE_LINES)

    return [list(run) for _, run in groupby(lines, key=place)]


def _owner(passage, angles):
    """The one angle to note a passage, so that colleagues do not repeat each other."""

    def claim(name):
        return sum(bearing(line, angles[name]) for line in passage), lot(name + passage[0].text, 1000)

    return max(angles, key=claim)
