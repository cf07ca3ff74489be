"""The Checker: holds each sentence against its quotes, by shared words, names, hedges and negations."""

import re

from tests.standins.claude.mind.reading import findings_in, ids_in, numbered
from tests.standins.claude.mind.rewrite import REWRITTEN
from tests.standins.claude.mind.words import likeness, lot, terms

NEGATION = re.compile(r"\b(not|no|never|cannot|without)\b|n['’]t\b", re.IGNORECASE)
_HEDGE = re.compile(
    r"\b(may|might|could|plans? to|planned|committed|expects?|aims? to|up to|some|linked to)\b"
)
_RATING = re.compile(r"On .+? is (strong|moderate|weak): ")
_OPINION = re.compile(
    r"(Choose|Weigh|Pick|Start|We recommend|You should|The (pattern|tension"
    r"|implication|risk) is)\b(.*?(because|that) )?"
)
# Words that frame a fact and add none.
_FRAMING = terms("according source's account states says comes year next finally earlier instead short note")
_SUPPORTED = 0.8  # the share of a sentence's words that its quotes must hold
_FOLLOWS = 0.3  # the same for a bare recommendation


def judge(task):
    findings = findings_in(task["quotes"])
    verdicts = []
    for number, shown in numbered(task["sentences"]).items():
        text, _, lacking = shown.partition("\n   Names that the quotes lack: ")
        cited = [findings[name] for name in ids_in(text) if name in findings]
        sentence = re.sub(r" ?\[S[\dS, ]+\]", "", text)
        is_first_draft = cited and not sentence.startswith(REWRITTEN) and not _RATING.match(sentence)
        if is_first_draft and lot(sentence, 1000) < task.reject_share * 1000:
            verdicts.append(f"{number}: unsupported - it says more than the quote does")
        else:
            verdicts.append(f"{number}: {_verdict(sentence, cited, lacking.split(', '))}")
    return "\n".join(verdicts)


def _verdict(sentence, cited, lacking):
    if not cited:
        asserts = not sentence.endswith("?") and len(terms(sentence) - _FRAMING) > 2
        return "unsupported - it cites nothing" if asserts else "neutral"
    is_quoted = any(sentence in finding.quotes for finding in cited)
    opinion = not is_quoted and (_RATING.match(sentence) or _OPINION.match(sentence))
    facts = sentence[opinion.end() :] if opinion else sentence
    is_bare = opinion and opinion.re is _OPINION and not opinion[3]
    if objection := _objection(facts, cited, lacking, _FOLLOWS if is_bare else _SUPPORTED):
        return f"unsupported - {objection}"
    return "judgement" if opinion else "supported"


def _objection(facts, cited, lacking, needed):
    grounds = terms("\n".join(finding.grounds for finding in cited))
    if names := [name for name in lacking if name and name in facts and not terms(name) <= grounds]:
        return f"the quotes do not name {names[0]}"
    said = terms(facts) - _FRAMING
    if len(said & grounds) < needed * len(said):
        return "the quotes do not say this"
    quotes = [quote for finding in cited for quote in finding.quotes]
    closest = max(quotes, key=lambda quote: likeness(quote, facts), default="")
    if likeness(closest, facts) < 0.4:
        return None
    if (hedge := _HEDGE.search(closest)) and not _HEDGE.search(facts.lower()):
        return f'the quote says "{hedge[0]}"'
    if NEGATION.search(closest) and not NEGATION.search(facts):
        return "the quote says the opposite"
    if NEGATION.search(facts) and not NEGATION.search(" ".join([*quotes, *(f.context for f in cited)])):
        return "the quote denies nothing"
    return None
