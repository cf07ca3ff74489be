"""The Data Analyzer: what the findings add up to."""

import re

from specialists.agents.formatter import Findings
from specialists.check.addresses import without_addresses
from specialists.evidence.citations import FINDING_MARK, cited_ids, marked_sentences
from specialists.evidence.findings import Confidence, Finding, show
from specialists.evidence.trust import lowest
from specialists.record import Record
from specialists.research.context import Context
from specialists.task import Task

_LEAD_IN = re.compile(r"^(?:[\s#*?•-]|\d{1,2}[.)]\s)+")


class Inference(Record):
    text: str
    rests_on: tuple[str, ...]
    confidence: Confidence

    def shown(self) -> str:
        return f"{self.text} [{', '.join(self.rests_on)}] ({self.confidence} confidence)"


class Analysis(Record):
    inferences: tuple[Inference, ...] = ()
    open_questions: tuple[str, ...] = ()


async def data_analyzer(context: Context, task: Task, findings: Findings) -> Analysis:
    llm, spec = context.llm, task.spec
    prompt = llm.prompt(
        "data_analyzer",
        3000,
        findings=show(findings.items),
        team=llm.instructions.read("team"),
        question="\n".join([spec.question, *spec.wishes]),
        language=spec.language,
    )
    lines = (await llm.model.text(prompt)).splitlines()
    asked = [line for line in lines if line.lstrip().startswith("?") or line.rstrip().endswith(("?", "？"))]
    questions = (without_addresses(_LEAD_IN.sub("", line), prompt.material) for line in asked)
    by_id = {finding.id: finding for finding in findings.items}
    return Analysis(
        inferences=tuple(filter(None, (_inference(line, by_id) for line in lines if line not in asked))),
        open_questions=tuple(questions),
    )


def _inference(line: str, findings: dict[str, Finding]) -> Inference | None:
    """None unless it names its findings, and they all exist."""
    sentences = marked_sentences(_LEAD_IN.sub("", line), FINDING_MARK)
    rests_on = cited_ids("".join(sentence.marks for sentence in sentences))
    if not rests_on or not findings.keys() >= set(rests_on):
        return None
    rested_on = [findings[name] for name in rests_on]
    return Inference(
        text=without_addresses(" ".join(sentence.text for sentence in sentences), show(rested_on)),
        rests_on=rests_on,
        confidence=lowest(*(finding.confidence for finding in rested_on)),
    )
