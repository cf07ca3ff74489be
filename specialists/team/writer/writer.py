"""The Writer: sentences that cite findings, checked as they are written."""

import asyncio
from collections.abc import Sequence
from functools import partial

from specialists.check.checker import Checker
from specialists.documents.document import Document, Figure
from specialists.documents.fitting import fit
from specialists.documents.formats import Format
from specialists.documents.wording import Phrases
from specialists.documents.words import count_words
from specialists.evidence.findings import show
from specialists.failures import Failure
from specialists.model.desk import Desk
from specialists.model.prompt import Prompt
from specialists.tasks import together, wind_up
from specialists.team.commission import Commission
from specialists.team.computing import Plot
from specialists.team.matrix import checked_matrix
from specialists.team.writer.assembly import assemble
from specialists.team.writer.disagreements import disagreements
from specialists.team.writer.drafting import Drafted, draft
from specialists.team.writer.editor import Editor
from specialists.team.writer.materials import Briefing, Material, briefing
from specialists.team.writer.parts import Part, divide

_MOST_QUESTIONS = 4
_TOKENS_PER_WORD, _TOKENS_TO_THINK = 4, 2000


class NothingPassed(Failure):
    """The check worked, and no sentence that cites a source got through it."""


async def write(desk: Desk, commission: Commission, material: Material, phrases: Phrases) -> Document:
    brief = briefing(material, phrases)
    checker = Checker(desk, brief.findings, commission.question, commission.language)
    labels = count_words(f"{phrases('bottom_line')} {phrases('judgement')}")
    consume = partial(draft, Editor(desk, checker, commission.word_limit - labels))
    parts = divide(brief, commission)
    outline = "\n".join(part.theme for part in parts if part.theme)
    matrix = asyncio.create_task(checked_matrix(checker, brief.grid))
    try:
        drafted = await together(
            desk.model.stream(_prompt(desk, commission, brief, outline, part), consume) for part in parts
        )
        cells = await matrix
    finally:
        await wind_up([matrix])
    if brief.is_update:
        drafted = list(map(_under_its_theme, drafted, parts))
    bottom_line, sections = assemble(drafted, checker, is_story=brief.is_story)
    if checker.is_broken:
        raise Failure(phrases("no_check"))
    if not bottom_line:
        raise NothingPassed(phrases("nothing_passed"))
    is_answer = commission.format is Format.ANSWER
    questions = (
        [] if is_answer else dict.fromkeys(question for part in drafted for question in part.questions)
    )
    document = Document(
        format=commission.format,
        language=commission.language,
        title=None if is_answer else checker.label(drafted[0].title),
        bottom_line=bottom_line,
        sections=sections,
        open_questions=tuple(filter(None, map(checker.label, questions)))[:_MOST_QUESTIONS],
        findings=tuple(brief.findings),
        is_story=brief.is_story,
        matrix=cells,
        figures=_figures(checker, brief.plots),
        checked=checker.checked,
        cut=tuple(checker.cut),
    )
    document = fit(document, commission.word_limit, phrases)
    return document.model_copy(update={"disagreements": disagreements(document.findings, document.cited)})


def _prompt(desk: Desk, commission: Commission, brief: Briefing, outline: str, part: Part) -> Prompt:
    read = desk.instructions.read
    return desk.prompt(
        "writer",
        _TOKENS_TO_THINK + part.words * _TOKENS_PER_WORD,
        fast=False,
        findings=show(part.findings),
        **brief.extras,
        team=read("team"),
        today=str(commission.today),
        question=commission.question,
        wishes="\n".join(commission.wishes),
        format=read(f"formats/{commission.format}"),
        approach=read(f"parts/{brief.guidance}") if brief.guidance else "",
        outline=outline,
        section=part.theme,
        part=read(f"parts/{part.kind}"),
        audience=commission.audience,
        words=str(part.words),
        language=commission.language,
    )


def _under_its_theme(drafted: Drafted, part: Part) -> Drafted:
    """An update's headings are code's, since they say what kind of change follows."""
    points = [point for _, section in drafted.sections for point in section]
    return Drafted(drafted.title, [(part.theme, points)], drafted.questions)


def _figures(checker: Checker, plots: Sequence[Plot]) -> tuple[Figure, ...]:
    return tuple(
        Figure(title=title, is_line=plot.is_line, categories=plot.categories, series=plot.series)
        for plot in plots
        if (title := checker.label(plot.title)) and all(checker.label(series.name) for series in plot.series)
    )
