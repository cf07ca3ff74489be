"""Change one figure of a sentence, with no help from the code under test.

`python -m tests.mutations CLAIMS.jsonl` prints how many such changes the figure check catches.
"""

import calendar
import hashlib
import json
import random
import re
import sys
from collections import Counter
from pathlib import Path

from specialists.check.figures import unsupported_figures

NUMBER = r"(?<![\w.,])\d+(?:,\d{3})*(?:\.\d+)?(?![.,]?\d)"
YEAR = r"\b(?:1[5-9]|20)\d\d\b"
MONTHS = list(calendar.month_name[1:])
MONTH = f"(?:{'|'.join(MONTHS)})"
WORDS = {"two": "2", "three": "3", "four": "4", "five": "5", "six": "6", "seven": "7", "eight": "8"}
WORDS |= {"nine": "9", "ten": "10", "twelve": "12", "twenty": "20", "fifty": "50"}
SCALES = ["thousand", "million", "billion", "trillion"]


def other(choices):
    return lambda text, dice: dice.choice([choice for choice in choices if choice != text])


def one_digit(text, dice):
    place = dice.choice([index for index, sign in enumerate(text) if sign.isdigit()])
    return text[:place] + other("123456789")(text[place], dice) + text[place + 1 :]


def by_one(text, dice):
    last = re.search(r"\d+$", text)
    step = 1 if int(last[0]) < 2 else dice.choice([-1, 1])
    return text[: last.start()] + str(int(last[0]) + step).zfill(len(last[0]) if last.start() else 1)


KINDS = {
    "digit changed": (NUMBER, one_digit),
    "plus or minus 1": (NUMBER, by_one),
    "times 10": (NUMBER, lambda text, _: f"{float(text.replace(',', '')) * 10 or 10:,.10g}"),
    "scale swapped": (rf"\b(?:{'|'.join(SCALES)})\b", other(SCALES)),
    "year changed": (YEAR, lambda text, dice: str(int(text) + dice.choice([-10, -3, -2, -1, 1, 2, 3, 10]))),
    "month changed": (rf"{MONTH}(?=,? \d)|(?<=\d ){MONTH}", other(MONTHS)),
    "day changed": (rf"\b\d\d?(?= {MONTH})|(?<=[a-z] )\d\d?(?=, \d{{4}})", other([*map(str, range(1, 29))])),
    "number word changed": (rf"\b(?:{'|'.join(WORDS)})\b", other(WORDS)),
    "percent dropped": (r"(?<=\d)(?:%| percent\b)", lambda *_: ""),
    "percent added": (
        rf"(?<![$£€])(?!{YEAR}){NUMBER}(?= (?!per|\w+illion)[a-z])",
        lambda text, _: f"{text}%",
    ),
    "currency swapped": (r"(?<![A-Z])[$£€](?=\d)", other("$£€")),
}


def half(path, which):
    rows = map(json.loads, Path(path).read_text(encoding="utf-8").splitlines())
    return [row for row in rows if hashlib.sha256(row["id"].encode()).digest()[0] % 2 == which]


def is_in(figure, evidence):
    spellings = next((pair for pair in WORDS.items() if figure in pair), [figure])
    pattern = "|".join(map(re.escape, spellings))
    return bool(figure and re.search(rf"(?<!\w)(?:{pattern})(?:st|nd|rd|th)?(?!\w)", evidence, re.I))


def mutants(row, draws=3):
    """Each as (kind, sentence, whether the new text is also somewhere in the evidence)."""
    sentence, dice = row["sentence"], random.Random(row["id"])
    for kind, (pattern, change) in KINDS.items():
        for found in re.finditer(pattern, sentence):
            for new in sorted({change(found[0], dice) for _ in range(draws)}):
                elsewhere = is_in(new, row["evidence"])
                yield kind, sentence[: found.start()] + new + sentence[found.end() :], elsewhere


def score(rows):
    """The share of supported rows rejected, and each mutant of the rest as (kind, elsewhere, caught)."""
    supported = [row for row in rows if row["supported"]]
    passed = [row for row in supported if not unsupported_figures(row["sentence"], row["evidence"])]
    outcomes = [
        (kind, elsewhere, bool(unsupported_figures(sentence, row["evidence"])))
        for row in passed
        for kind, sentence, elsewhere in mutants(row)
    ]
    return len(supported) - len(passed), len(supported), outcomes


def report(rows):
    rejected, supported, outcomes = score(rows)
    print(f"  supported rows rejected: {rejected} of {supported} ({rejected / supported:.1%})")
    made, caught = Counter(), Counter()
    for kind, elsewhere, was_caught in outcomes:
        groups = [
            kind,
            "all",
            "all, new figure in the evidence" if elsewhere else "all, new figure not in it",
        ]
        made.update(groups)
        caught.update(groups * was_caught)
    for group in sorted(made):
        print(f"  {group}: {caught[group]} of {made[group]} ({caught[group] / made[group]:.1%})")


if __name__ == "__main__":
    for which, name in enumerate(["development half", "held-out half"]):
        print(name)
        report(half(sys.argv[1], which))
