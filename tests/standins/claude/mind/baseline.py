"""The plain call that the blind evaluation holds the chains against."""

import re


def answer(task):
    """The first sentence of each document or, with none, a query for its search."""
    firsts = re.findall(r"^Doc (\d+):.*?^L(\d+) ([^\n]+)", task["documents"], re.MULTILINE | re.DOTALL)
    points = [f"- {text} [Doc {doc}:L{line}]" for doc, line, text in firsts]
    return "\n".join(["# Memo", *points]) if points else task["task"]
