"""The Planner, and the Gaps role: subjects from the question, and angles from a fixed repertoire."""

import re

from tests.standins.claude.mind.questions import has_short_answer, is_comparison, language_of, subjects_of
from tests.standins.claude.mind.words import mentions, terms

# Heading, the same in German, and keywords.
TOPIC = (
    ("How it works", "Funktionsweise", "method works called designed consists based"),
    ("Benefits and evidence", "Nutzen und Belege", "study results improves benefit better faster"),
    ("Limits and risks", "Grenzen und Risiken", "limit problem difficult drawback cannot complexity"),
    ("In practice", "In der Praxis", "start practice should daily example steps"),
    ("Figures", "Zahlen", "cost minutes percent million memory number"),
    ("Background", "Hintergrund", "history developed created originally first years"),
    ("Tools and alternatives", "Werkzeuge und Alternativen", "tool app alternative support features open"),
)
DIMENSIONS = (
    ("Price", "Preis", "price costs free month billed subscription"),
    ("Offline use", "Offline-Nutzung", "offline connection download locally device"),
    ("Collaboration", "Zusammenarbeit", "collaboration share comments real-time co-editing users"),
    ("Extensions", "Erweiterungen", "plugins extensions integrations API community"),
    ("Data ownership", "Datenhoheit", "export files format encryption stores data"),
    ("Performance", "Leistung", "speed fast seconds large performance scale"),
    ("Ease of use", "Bedienung", "easy simple learn install setup templates"),
)
FURTHER = (
    ("Open problems", "Offene Probleme", "issue fails unclear future missing error"),
    ("Adoption", "Verbreitung", "users popular community companies production"),
)
KEYWORDS = {heading: row[2] for row in TOPIC + DIMENSIONS + FURTHER for heading in row[:2]}


def plan(task):
    question = task["question"]
    earlier = re.search(r"Subjects: (.+)", task["earlier"])
    added = earlier and re.search(r"\badd\b", question, re.IGNORECASE)
    subjects = list(dict.fromkeys([*(earlier[1].split(", ") if added else ()), *subjects_of(question)]))
    repertoire = DIMENSIONS if is_comparison(question) or added else TOPIC
    asked_first = sorted(repertoire, key=lambda row: not terms(row[0]) & terms(question))
    angles = _angles(asked_first, question)
    if has_short_answer(question):
        extra = "price costs month" if re.search(r"(?i)much|cost", question) else "date year first"
        angles[0] = {"heading": "Answer", "keywords": f"{' '.join(question.split()[-3:]).strip('?')} {extra}"}
    return {"subjects": subjects, "angles": angles}


def gaps(task):
    uncovered = (row for row in (*TOPIC, *FURTHER) if not any(mentions(task["earlier"], h) for h in row[:2]))
    return {"angles": _angles(list(uncovered)[:2], task["question"])}


def _angles(rows, question):
    return [{"heading": row[language_of(question) == "de"], "keywords": row[2]} for row in rows]
