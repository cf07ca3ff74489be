"""What the stand-in says. It has no canned briefs: each role works from the prompt that it is sent.

It picks and frames sentences, and can neither paraphrase nor translate them.
"""

import json
import re

from tests.standins.claude.mind import (
    analyst,
    analyzer,
    baseline,
    changes,
    checker,
    judge,
    names,
    planner,
    queries,
    researcher,
    rewrite,
    router,
    search,
    storyteller,
    writer,
)
from tests.standins.claude.mind.reading import Task

ROLES = {
    "router": router.route,
    "planner": planner.plan,
    "gaps": planner.gaps,
    "search": search.query,
    "fetch": search.address,
    "names": names.pick,
    "namesakes": names.namesakes,
    "researcher": researcher.take_notes,
    "competitive-analyst": analyst.rate,
    "data-analyzer": analyzer.infer,
    "queries": queries.propose,
    "storyteller": storyteller.tell,
    "writer": writer.write,
    "checker": checker.judge,
    "rewrite": rewrite.mend,
    "changes": changes.classify,
    "judge": judge.score,
    "baseline": baseline.answer,
    "translator": lambda task: task["phrases"],
    "other": lambda _: "OK",
}


def role_of(system):
    """The role that the first heading names."""
    heading = re.search(r"^# (.+)", system, re.MULTILINE)
    return role if heading and (role := _slug(heading[1])) in ROLES else "other"


def known_role(name):
    if _slug(name) not in ROLES:
        raise ValueError(f"{name} is not one of {list(ROLES)}")
    return _slug(name)


def _slug(name):
    return re.sub(r"[\s_]+", "-", name.strip().lower())


class Mind:
    def __init__(self, reject_share=0):
        self.reject_share = reject_share

    def reply(self, role, system, material, schema=None):
        reply = ROLES[role](Task(system, material, schema, self.reject_share))
        return (
            reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False, separators=(",", ":"))
        )
