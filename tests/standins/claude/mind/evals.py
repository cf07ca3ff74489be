"""The roles of the blind evaluation. The Judge counts what it can see, and knows nothing of quality."""

import re

_SIGNS = {
    "evidence_discipline": r"\[(Doc|source|\d+:)",
    "decision_clarity": r"\b(should|choose|recommend|because)\b",
    "narrative_memorability": r"\b(but|then|next|finally|instead)\b",
    "actionability": r"\b(by|before|start|weigh)\b",
    "risk_honesty": r"\b(risk|not|may)\b|\?",
}


def judge(task):
    texts = re.findall(r"<text_(\w)>\n(.*?)\n</text_\1>", task.material, re.DOTALL)
    return {"texts": [{"label": label, "remark": "Counted."} | _scores(text) for label, text in texts]}


def _scores(text):
    return {name: min(5, 1 + len(re.findall(sign, text, re.IGNORECASE))) for name, sign in _SIGNS.items()}


def baseline(task):
    """The first line of each document or, with none, a query for its search."""
    firsts = sorted({line.doc: line for line in reversed(task.lines)}.values())
    points = [f"- {line.text} [Doc {line.doc}:L{line.number}]" for line in firsts]
    return "\n".join(["# Memo", *points]) if points else task["task"]
