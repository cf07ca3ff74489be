"""The one check for everything that states facts, and the only maker of `Checked` text."""

from collections.abc import Sequence

from specialists.check.rules import Draft, Rejection, Rules, objection
from specialists.check.verdicts import NO_VERDICT, Verdict, judge
from specialists.documents.document import Checked, Cut, Sentence
from specialists.documents.words import count_words
from specialists.evidence.findings import Finding, grounds_of, quotes_of
from specialists.model.desk import Desk

Outcome = Sentence | Rejection

_LONGEST_LABEL = 200
_LONGEST_TRANSITION = 10  # words


class Checker:
    def __init__(self, desk: Desk, findings: Sequence[Finding], question: str, language: str) -> None:
        self.findings = {finding.id: finding for finding in findings}
        self.checked = 0
        self.cut: list[Cut] = []
        self._desk = desk
        self._rules = Rules(self.findings, language)
        self._label_grounds = f"{question}\n{grounds_of(quotes_of(findings))}"

    async def sentences(self, drafts: Sequence[Draft]) -> list[Outcome]:
        """Both layers, on the sentences of one passage."""
        ruled = [self._rules.apply(draft) for draft in drafts]
        verdicts = iter(await judge(self._desk, [d for d in ruled if isinstance(d, Draft)], self.findings))
        return [_outcome(draft, next(verdicts)) if isinstance(draft, Draft) else draft for draft in ruled]

    def label(self, text: str) -> Checked | None:
        """A title, heading or open question, if the code layer lets it pass."""
        too_long = Rejection("too long for a label") if len(text) > _LONGEST_LABEL else None
        if rejection := too_long or objection(text, self._label_grounds):
            self.cut.append(Cut(sentence=text, reason=rejection.reason))
            return None
        return Checked(text) if text else None

    def settle(self, draft: Draft, outcome: Outcome) -> Sentence | None:
        """Count a sentence whose fate is final."""
        self.checked += 1
        if isinstance(outcome, Sentence):
            return outcome
        self.cut.append(Cut(sentence=draft.text, reason=outcome.reason))
        return None

    @property
    def is_broken(self) -> bool:
        """Whether verdicts went missing for most sentences, which says nothing about the sentences."""
        return sum(cut.reason == NO_VERDICT.reason for cut in self.cut) > self.checked / 2


def _outcome(draft: Draft, verdict: Verdict) -> Outcome:
    if isinstance(verdict, Rejection):
        return verdict
    if not draft.cites and verdict != "neutral":
        return Rejection("asserts something and cites nothing")
    if verdict == "neutral" and not _could_be_neutral(draft.text):
        return Rejection("says more than a transition would, and the check did not confirm it")
    # A citation on a sentence that asserts nothing would claim a support that nobody confirmed.
    cites = () if verdict == "neutral" else draft.cites
    return Sentence(text=Checked(draft.text), cites=cites, judgement=verdict == "judgement")


def _could_be_neutral(text: str) -> bool:
    is_brief = count_words(text) <= _LONGEST_TRANSITION or text.endswith(("?", "？"))
    return is_brief and not objection(text, grounds="")
