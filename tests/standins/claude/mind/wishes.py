"""What a message asks for besides its topic: format, audience, length, language, sources and schedule."""

import re

from tests.standins.claude.mind.questions import FORMATS, has_short_answer, language_of

_LANGUAGES = {"english": "en", "german": "de", "deutsch": "de", "french": "fr", "spanish": "es"}
_LANGUAGES |= {"japanese": "ja", "chinese": "zh", "italian": "it", "dutch": "nl", "swedish": "sv"}
_AUDIENCES = {
    "executive": r"exec\w*|ceo|cfo|board|leadership",
    "engineer": r"engineers?|developers?",
    "newcomer": r"newcomers?|beginners?",
}
_DAYS = ("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")
_EXPORTS = {"pdf": "pdf", "word": "docx", "docx": "docx", "markdown": "md", "csv": "csv"}
_SITE = r"(?:[a-z0-9-]+\.)+[a-z]{2,}"


def wishes_in(message):
    """Only the fields that the message calls for."""
    text = message.lower()
    named = _first(rf"\b(?:in|into|auf|to) ({'|'.join(_LANGUAGES)})\b", text)
    never = re.findall(rf"\b(?:nothing from|not from|exclude|avoid) ({_SITE}|\w+)", text)
    words, since = _first(r"(\d[\d,]*)[- ](?:words?|wörter)", text), _first(r"\b(?:since|seit) (\d{4})", text)
    fields = {
        "language": _LANGUAGES.get(named) or language_of(message),
        "language_asked": bool(named),
        "format": _format(text),
        "words": words and int(words.replace(",", "")),
        "length": _first(r"\b(shorter|longer)\b", text),
        "audience": next(
            (who for who, said in _AUDIENCES.items() if _first(rf"(?:for|to) (?:\w+ )?({said})\b", text)), ""
        ),
        "deep": bool(_first(r"(in[- ]depth|thorough|deep dive|ausführlich)", text)),
        "framework": _first(r"(?i)(scqa|three.act|sparkline|kish\w+|story spine)", message),
        "situation": bool(
            _first(r"(\d+ (?:seats|users|people|agents|members)|\bwe (?:are|have)\b|budget)", text)
        ),
        "time_bound": bool(
            _first(r"\b(latest|news|what's new|this (?:year|week|month)|recent\w*|today)\b", text)
        ),
        "only_sites": re.findall(_SITE, _first(r"\bonly (?:from |use |on )?(.*)", text)),
        "never_sites": [site if "." in site else f"{site}.com" for site in never],
        "since": since and f"{since}-01-01",
        "cron": _cron(text),
        "export": _EXPORTS.get(_first(rf"\b(?:as|to|in|export) (?:an? )?({'|'.join(_EXPORTS)})\b", text)),
    }
    return {name: value for name, value in fields.items() if value}


def _first(pattern, text):
    return found[1] if (found := re.search(pattern, text)) else ""


def _format(text):
    named = _first(rf"(?:^|\b(?:an?|einen?) (?:[\w,-]+ ){{0,2}})({FORMATS}|bericht)\b", text)
    implied = "summary" if _first(r"\b(summari[sz]e)", text) else "answer" * has_short_answer(text)
    return named.replace("bericht", "report") or implied


def _cron(text):
    period = _first(rf"\b(?:every|each|on) ({'|'.join(_DAYS)}|weekday|day|morning|week|month|hour)s?\b", text)
    period = (
        period or _first(r"\bwatch\b.*\b(hour|dai|week|month)ly\b", text) or _first(r"^(dai|week)ly\b", text)
    )
    if not period or not _first(r"(^\W*(?:every|each|daily|weekly)|watch|what's new)", text):
        return ""
    time = re.search(r"\bat (\d{1,2})(?::(\d\d))? ?(pm)?", text) or (None, "9", None, None)
    hour = int(time[1]) % 12 + 12 if time[3] else int(time[1])
    weekdays = {day: number for number, day in enumerate(_DAYS)} | {"week": 1, "weekday": "1-5"}
    hours, day = "*" if period == "hour" else hour, 1 if period == "month" else "*"
    return f"{int(time[2] or 0)} {hours} {day} * {weekdays.get(period, '*')}"
