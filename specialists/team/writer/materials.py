"""What the Writer can be given, and how each is put before it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import assert_never

from specialists.documents.wording import Phrases
from specialists.evidence.findings import Finding
from specialists.team import matrix
from specialists.team.changes import KINDS, Change
from specialists.team.computing import Plot
from specialists.team.data_analyzer import Analysis, Inference
from specialists.team.matrix import Grid
from specialists.team.storyteller import Beat, Story


@dataclass(frozen=True)
class Research:
    findings: Sequence[Finding]


@dataclass(frozen=True)
class RawNotes:
    findings: Sequence[Finding]


@dataclass(frozen=True)
class FollowUp:
    findings: Sequence[Finding]


@dataclass(frozen=True)
class Comparison:
    findings: Sequence[Finding]
    grid: Grid


@dataclass(frozen=True)
class Update:
    changes: Sequence[Change]


@dataclass(frozen=True)
class Arc:
    """A story without its prose or what it left out, so that rhetoric can't become fact."""

    framework: str
    beats: Sequence[Beat]
    findings: Sequence[Finding]
    inferences: Sequence[Inference]

    @classmethod
    def of(cls, story: Story, analysis: Analysis) -> "Arc":
        included = story.included.keys()
        return cls(
            story.framework,
            story.beats,
            [finding for finding in analysis.findings if finding.id in included],
            [inference for inference in analysis.inferences if included >= set(inference.rests_on)],
        )


Material = Research | RawNotes | FollowUp | Comparison | Analysis | Arc | Update


@dataclass(frozen=True)
class Briefing:
    """Any material, in the one shape that writing needs."""

    findings: Sequence[Finding]
    themes: dict[str, list[Finding]]  # the sections of a long document; no finding is in two
    guidance: str = ""  # a file in instructions/parts/
    extras: dict[str, str] = field(default_factory=dict)
    grid: Grid = field(default_factory=dict)
    plots: Sequence[Plot] = ()
    cases: dict[str, list[Finding]] = field(default_factory=dict)  # the sections of a short comparison

    @property
    def is_story(self) -> bool:
        return self.guidance == "story"

    @property
    def is_update(self) -> bool:
        return self.guidance == "changes"


def briefing(material: Material, phrases: Phrases) -> Briefing:
    match material:
        case Research(findings):
            return Briefing(findings, _by_angle(findings))
        case RawNotes(findings):
            return Briefing(findings, {}, "notes")
        case FollowUp(findings):
            return Briefing(findings, {}, "follow_up")
        case Comparison(findings, grid):
            extras = {"matrix": matrix.show(grid)}
            return Briefing(findings, _by_angle(findings), "comparison", extras, grid, cases=_cases(findings))
        case Analysis(findings=findings, inferences=inferences, open_questions=questions, plots=plots):
            extras = {"inferences": _inferences(inferences), "open_questions": "\n".join(questions)}
            return Briefing(findings, _by_angle(findings), "analysis", extras, plots=plots)
        case Arc():
            return _story_briefing(material)
        case Update(changes):
            return _update_briefing(changes, phrases)
        case _:
            assert_never(material)


def _by_angle(findings: Sequence[Finding]) -> dict[str, list[Finding]]:
    angles = dict.fromkeys(finding.angle for finding in findings if finding.angle)
    return {angle: [finding for finding in findings if finding.angle == angle] for angle in angles}


def _cases(findings: Sequence[Finding]) -> dict[str, list[Finding]]:
    subjects = dict.fromkeys(finding.subject for finding in findings if finding.subject)
    return {f"When {name} wins": [f for f in findings if f.subject == name] for name in subjects}


def _inferences(inferences: Sequence[Inference]) -> str:
    return "\n".join(inference.shown() for inference in inferences)


def _story_briefing(arc: Arc) -> Briefing:
    beats = {f"{number}. {beat.role}": beat.findings for number, beat in enumerate(arc.beats, start=1)}
    themes = {beat: [f for f in arc.findings if f.id in names] for beat, names in beats.items()}
    outline = "\n".join([arc.framework, *(f"{beat}: {', '.join(names)}" for beat, names in beats.items())])
    return Briefing(
        arc.findings, themes, "story", {"arc": outline, "inferences": _inferences(arc.inferences)}
    )


def _update_briefing(changes: Sequence[Change], phrases: Phrases) -> Briefing:
    def pair(change: Change) -> list[Finding]:
        return [change.now, *filter(None, [change.before])]

    themes = {phrases(kind): [f for c in changes if c.kind == kind for f in pair(c)] for kind in KINDS}
    listed = "\n".join(f"{c.kind}: {', which was '.join(f.id for f in pair(c))}" for c in changes)
    findings = list({finding.id: finding for change in changes for finding in pair(change)}.values())
    return Briefing(
        findings, {kind: found for kind, found in themes.items() if found}, "changes", {"changes": listed}
    )
