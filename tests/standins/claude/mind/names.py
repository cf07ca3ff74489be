"""The Names and Namesakes roles."""

import re
from collections import Counter
from itertools import groupby

from tests.standins.claude.mind.reading import lines_in
from tests.standins.claude.mind.words import STOP, mentions, terms

_PLATFORMS = {
    "Windows",
    "Linux",
    "Android",
    "Markdown",
    "Git",
    "TypeScript",
    "Plus",
    "Business",
    "Enterprise",
}


def pick(task):
    """Capitalised words that are never written small. Those in titles and first cells count most."""
    lines = list(lines_in(task["documents"]))
    text = "\n".join(line.text for line in lines) or task["documents"]
    small = set(re.findall(r"\b[a-z]+\b", text)) | STOP
    prominent = [*{line.title for line in lines if not line.is_own}]
    prominent += [line.text.partition(" | ")[0] for line in lines if line.header and line.is_own]
    counts = Counter(re.findall(r"\b[A-Z][a-z]\w+", "\n".join([text, *prominent * 5])))
    names = [
        name
        for name, times in counts.most_common()
        if name.lower() not in small and name not in _PLATFORMS and not mentions(task["wanted"], name)
        if times > 5 or not prominent
    ]
    return "\n".join(names[:4]) or "NONE"


def namesakes(task):
    """Documents that have the name and none of the words that set the meaning apart."""
    name, _, meaning = task["meaning"].partition(",")
    others = []
    for doc, lines in groupby(lines_in(task["documents"]), key=lambda line: line.doc):
        opening = " ".join(f"{line.title} {line.text}" for line in lines)
        if meaning and mentions(opening, name) and not terms(meaning) & terms(opening):
            others.append(str(doc))
    return ", ".join(others) or "NONE"
