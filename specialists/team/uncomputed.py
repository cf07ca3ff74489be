"""Tells the reader what no query could compute, whatever the Writer made of the rest."""

from collections.abc import Sequence

from specialists.check.checker import Checker
from specialists.documents.document import Document
from specialists.documents.fitting import fit
from specialists.documents.wording import Phrases
from specialists.documents.words import count_words
from specialists.model.desk import Desk
from specialists.team.commission import Commission
from specialists.team.computing import Computed


def uncomputed(computed: Sequence[Computed], phrases: Phrases) -> str:
    titles = dict.fromkeys(each.query.title for each in computed if each.result is None)
    return f"{phrases('uncomputed')}: {'; '.join(titles)}" if titles else ""


def with_uncomputed(
    desk: Desk, commission: Commission, document: Document, computed: Sequence[Computed], phrases: Phrases
) -> Document:
    """A model wrote the titles, so they show only if they pass the check and leave room for an answer."""
    if not (named := uncomputed(computed, phrases)):
        return document
    checker = Checker(desk, document.findings, commission.question, commission.language)
    fits = count_words(named) <= commission.word_limit // 3
    notice = (checker.label(named) if fits else None) or checker.label(phrases("uncomputed_part"))
    others = tuple(each for each in document.open_questions if not each.startswith(phrases("uncomputed")))
    room = commission.word_limit - count_words(f"{phrases('open_questions')} {notice}")
    document = fit(document.model_copy(update={"open_questions": others}), room, phrases)
    return document.model_copy(update={"open_questions": (*filter(None, [notice]), *document.open_questions)})
