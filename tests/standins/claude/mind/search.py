"""The Search and Fetch roles: what to put into the tool."""

import re

from tests.standins.claude.mind import questions
from tests.standins.claude.mind.words import STOP

_FILLER = STOP | {"independent", "assessments"}


def query(task):
    question, aim = task["question"] or task.material, task["aim"]
    question = re.sub(r"(?i)^check this\n", "", question)  # what was forwarded is the topic
    subjects = questions.subjects_of(question)
    if not _applies(aim, question) or not (subjects or aim):
        return "NONE"
    if nth := re.search(r"subject number (\d+)", aim):
        named = subjects[int(nth[1]) - 1 :] if questions.is_comparison(question) else []
        return f"{named[0]} official" if named else "NONE"
    if own := re.search(r"own pages of (.+), and no other", aim):
        words = [own[1], "official"]
    elif "first subject" in aim:
        words = [*subjects[:1], "official", "pricing" * questions.is_comparison(question)]
    elif "second subject" in aim:
        words = [subjects[1], "official pricing"] if subjects[1:] else [*subjects, "how it works"]
    else:
        telling = [
            word for word in re.findall(r"[\w'.-]*\w", aim.partition(". ")[0]) if word.lower() not in _FILLER
        ]
        words = [*subjects, *(word for word in telling[:6] if word not in " ".join(subjects))]
    words += re.findall(r"^\w+, the (.+)", question.partition("\n")[2], re.MULTILINE)[-1:]  # which namesake
    is_recent = re.search(r"\b(latest|news?|this year|recent)\b", question, re.IGNORECASE)
    return " ".join(filter(None, dict.fromkeys([*words, task["today"][:4] if is_recent else ""])))


def _applies(aim, question):
    return not (
        questions.SMALL_TALK.match(question)
        or questions.THANKS.match(question)
        or (
            "Does not apply to a question with one short answer" in aim
            and questions.has_short_answer(question)
        )
        or ("Applies only if" in aim and not questions.is_long(question))
    )


def address(task):
    return found[0] if (found := re.search(r"https?://\S+", task.material)) else "NONE"
