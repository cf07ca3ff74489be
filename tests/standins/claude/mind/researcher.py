"""The roles that take notes on documents: Researcher, Competitive Analyst, Reader, Names and Criteria."""

import re
from collections import Counter
from itertools import groupby

from tests.standins.claude.mind.planner import searches
from tests.standins.claude.mind.questions import DEEP, language_of, meaning_in
from tests.standins.claude.mind.words import HEDGE, NEGATION, STOP, count, first, mentions, share, terms

_DIMENSIONS = {
    "Price": "price costs free month billed subscription",
    "Offline use": "offline connection download locally device",
    "Collaboration": "collaboration share comments real-time co-editing users",
    "Extensions": "plugins extensions integrations API community",
    "Data ownership": "export files format encryption stores data",
    "Performance": "speed fast seconds large performance scale",
}
_GOOD = re.compile(
    r"(?i)\b(fully|every|any(one)?|unlimited|more than|same|without|real.time|at once|no cost"
    r"|is free(?! for ind)|fast|easy|easily|simple|powerful|supports?)\b"
)
_BAD = re.compile(r"(?i)\b(has no|not|cannot|can't|fail\w*|only|lacks?|conflict\w*|broke|slow\w*|limited)\b")
_NOT_NAMES = STOP | {"windows", "linux", "android", "markdown", "git", "plus", "business", "enterprise"}


def research(task, rates=False):
    docs = {doc: list(lines) for doc, lines in groupby(task.lines, key=lambda line: line.doc)}
    texts = {doc: " ".join([ls[0].title, *(line.text for line in ls)]) for doc, ls in docs.items()}
    kept = [doc for doc in docs if _belongs(docs[doc][0], texts[doc], task)]
    reply = [f"keep: {', '.join(map(str, kept))}", *_openings(task, kept)]
    missing = [name for name in task.subjects if all(share(name, texts[doc]) < 0.5 for doc in kept)]
    is_deep = DEEP.search(task["question"] + first(r"(?m)^form: (.+)", task["plan"]))
    queries = searches(missing or (task.subjects if is_deep else ()), task["question"], task["searched"])
    if task["may_search"] == "yes" and queries:
        return "\n".join(
            [*reply, *(f"search: {query}" for query in queries[: 3 if is_deep else len(missing)][:3])]
        )
    subjects = task.subjects + (names(task, task["question"])[:2] if rates and not task.subjects[1:] else [])
    for name in subjects:
        host = rf"\w+://(\w+\.)*{re.escape(name.lower().replace(' ', ''))}\.\w+(?![\w.])"
        if own := [str(doc) for doc in kept if re.match(host, docs[doc][0].origin)]:
            reply.append(f"site: {', '.join(own)} = {name}")
    lines = ranked(task, [line for doc in kept for line in docs[doc]])
    if rates:
        reply += [_cell(row, name, subjects, lines) for row in _dimensions(task) for name in subjects]
    notes = [line for line in lines if not any(f"[{line.place}]" in cell for cell in reply)]
    reply += [f"note: {line.said}" for line in notes[: task.number("notes", 5)]]
    return "\n".join([*reply, *(f"gap: No page covers {name}" for name in missing)])


def read(task):
    return "\n".join(line.said for line in ranked(task, task.lines)[:10]) or "NONE"


def ranked(task, lines):
    """The lines that can be repeated, those that bear most on the question first, and documents in turn."""
    asked, heard, worth = terms(task["question"]), Counter(), {}
    usable = [line for line in {line.text: line for line in lines}.values() if line.is_usable]
    for line in sorted(usable, key=lambda line: line[:2]):
        is_foreign = not line.is_own and language_of(line.text) not in ("en", task["language"])
        bearing = 2 * min(3, len(asked & terms(line.text))) + bool(re.search(r"\d", line.text))
        worth[line] = line.weight + bearing - 20 * is_foreign  # it cannot translate
    for line in sorted(worth, key=worth.get, reverse=True):
        worth[line] -= min(5, heard[line.doc])
        heard[line.doc] += 1
    return sorted(worth, key=worth.get, reverse=True)


def names(task, wanted):
    """Capitalised words that are never written small. Those in titles and first cells count most."""
    text = "\n".join(line.row or line.text for line in task.lines) or task["documents"]
    small = set(re.findall(r"\b[a-z]+\b", text)) | _NOT_NAMES
    prominent = sorted({line.title for line in task.lines if not line.is_own})
    prominent += [line.row.partition(" | ")[0] for line in task.lines if line.row and line.is_own]
    counts = Counter(re.findall(r"\b[A-Z][a-z]\w+", "\n".join([text, *prominent * 5])))
    frequent = [name for name, times in counts.most_common() if times > 5 or not prominent]
    return [name for name in frequent if name.lower() not in small and not mentions(wanted, name)][:4]


def criteria(task):
    """The short items and rows of whatever is called criteria or requirements."""
    called, found = re.compile(r"(?i)criteri|requirement|must.have"), []
    for _, section in groupby(task.lines, key=lambda line: (line.doc, line.heading)):
        is_listing = False
        for line in section:
            is_listing = is_listing or called.search(f"{line.title} {line.heading} {line.text}")
            text = re.sub(r"^(\W+|\d+[.)] )", "", line.row or line.text)
            name = re.split(r" \| |: | \(| [-–] |,? \d+ ?%", text)[0].rstrip(".")
            if is_listing and count(name) <= 5 and not called.search(name):
                found.append(" | ".join(filter(None, [name, first(r"\b(\d+)\b", text[len(name) :])])))
    return "\n".join(found) or "NONE"


def _belongs(line, text, task):
    if line.is_own or re.split(r"[;)]", line.origin)[0] in task["question"]:
        return True
    wanted = terms(meaning_in(task["question"]) or " ".join(task.subjects))
    return not wanted or wanted & terms(text)


def _openings(task, kept):
    wanted, spans = terms(f"{task['question']} {task['searched']}") - terms(" ".join(task.subjects)), []
    for shown in re.split(r"(?m)^Doc (?=\d+: )", task["documents"])[1:]:
        doc, hidden = int(shown.partition(":")[0]), first(r"(?m)^Not shown: (.+)", shown)
        sections = re.findall(r"([^;]*)\((\d+-\d+)\)", hidden) if doc in kept else ()
        spans += [f"{doc}:{span}" for heading, span in sections if wanted & terms(heading)]
    return [f"open: {', '.join(spans[:3])}"] if spans else []


def _dimensions(task):
    earlier = dict.fromkeys(re.findall(r"(?m)^cell: (.+?) \|", task["earlier_notes"]))
    usual = sorted(_DIMENSIONS, key=lambda name: not terms(name) & terms(task["question"]))[:4]
    return task["criteria"].splitlines() or [name for name in earlier or usual if not task.is_dropped(name)]


def _cell(dimension, name, subjects, lines):
    """The subject's best line on the dimension, rated by its tone."""
    own = terms(dimension) - terms("use")
    wanted = own.union(*(terms(words) for words in _DIMENSIONS.values() if own & terms(words)))

    def is_about(line):
        named = [subject for subject in subjects if mentions(line.text, subject)]
        return (named or [subject for subject in subjects if mentions(line.title, subject)]) == [name]

    def worth(line):
        fit = 2 * min(2, len(wanted & terms(line.text))) + 3 * bool(
            own & terms(f"{line.heading} {line.text}")
        )
        return (
            fit + 3 * mentions(line.text, name) + 2 * ("$" in line.text) + line.weight - count(line.text) / 5
        )

    bearing = [line for line in lines if wanted & terms(line.text) and is_about(line)]
    if not (line := max(bearing, key=worth, default=None)):
        return f"cell: {dimension} | {name} | unknown"
    tone = len(_GOOD.findall(line.text)) - 2 * len(_BAD.findall(line.text))
    rating = "strong" if tone > 0 else "weak" if tone < 0 else "moderate"
    fact = re.split(r", (?:and|but|or|so|while|although) | when ", line.text)[0]
    rest = line.text[len(fact) :]
    if HEDGE.search(rest) or NEGATION.search(rest) or not wanted & terms(fact):
        fact = line.text
    return f"cell: {dimension} | {name} | {rating} | {fact.rstrip('.').replace('|', '/')} [{line.place}]"
