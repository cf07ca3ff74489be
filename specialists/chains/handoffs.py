"""The line that tells the thread what one specialist passed to the next."""

from collections.abc import Sequence

from specialists.chains.run import AUTHORS, Run, Step
from specialists.documents.wording import Phrases
from specialists.evidence.findings import Finding, quotes_of
from specialists.team.data_analyzer import Analysis
from specialists.team.storyteller import Story


def hand_over(run: Run, to: Step, work: Sequence[Finding] | Analysis | Story) -> None:
    """Not to the first specialist, who has the "before" line, nor to one whose work a follow-up reuses."""
    specialist, ran = AUTHORS[to], run.turn.chain
    is_reused = getattr(run.work, to) is not None and specialist not in ran
    if ran and ran[0] is not specialist and not is_reused:
        run.narrate(specialist, _line(run.phrases, work, run.phrases(specialist)))


def sources_of(phrases: Phrases, findings: Sequence[Finding]) -> str:
    return phrases.count("sources", len({quote.source for quote in quotes_of(findings)}))


def _line(phrases: Phrases, work: Sequence[Finding] | Analysis | Story, specialist: str) -> str:
    def say(key: str, findings: int, **more: object) -> str:
        return phrases(key, findings=phrases.count("findings", findings), specialist=specialist, **more)

    if isinstance(work, Story):
        return say("handoff_story", len(work.included), framework=work.framework, omitted=len(work.omitted))
    if isinstance(work, Analysis):
        inferences = phrases.count("inferences", len(work.inferences))
        return say("handoff_inferences", len(work.findings), inferences=inferences)
    return say("handoff_findings", len(work), sources=sources_of(phrases, work))
