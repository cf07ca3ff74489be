"""The Planner: subjects from the question, and searches from a fixed list of angles."""

import re

from tests.standins.claude.mind import questions
from tests.standins.claude.mind.words import first, listed

_ANGLES = """official, pricing, review, limitations, evidence study, guide, history, examples, criticism,
    documentation, benchmark, common mistakes, latest release, benefits, experience, features, figures"""
_LONG = re.compile(r"report|bericht|\blong\b|\b(\d,?\d{3}|[89]\d\d)[- ]words?", re.IGNORECASE)


def plan(task):
    question, last = task["question"], task["question"].rpartition("\n")[2]
    if questions.SMALL_TALK.match(question) or questions.THANKS.match(question):
        return "NONE"
    known = list(filter(None, first(r"(?m)^subjects: (.+)", task["earlier"]).split(", ")))
    asked = questions.subjects_of(question)
    added = [name for name in asked if name not in known and (not known or name in last)]
    subjects, form, wanted = known + added, "a verdict, the reasons, the catches", 5
    if _LONG.search(question) or questions.DEEP.search(question):
        form, wanted = "a report", 8
    elif questions.has_short_answer(question):
        form, wanted = "a few sentences", 2
    aims = added or [f"{name} {questions.topic_of(last)}" for name in known]
    queries = searches(aims, question, task["earlier"])[: max(2 if known else wanted, min(8, len(aims)))]
    names = listed(subjects)
    return "\n".join(
        [
            f"subjects: {', '.join(subjects)}",
            *(f"search: {query}" for query in queries),
            f"parts: what to know of {names}; what it costs; where it falls short; what to do next",
            f"form: {form}",
            f"expect: the makers of {names} will stress the benefits, so independent reports should decide; "
            "prices, limits and defaults may have changed lately, and older reviews may be out of date",
        ]
    )


def searches(subjects, question, searched):
    """Each subject from each angle in turn, without what has been searched for."""
    meaning = questions.meaning_in(question)
    queries = (f"{name} {meaning} {angle}" for angle in _ANGLES.split(",") for name in subjects)
    return [query for query in (" ".join(query.split()) for query in queries) if query not in searched]
