"""What a question is about, by the way that people usually put one."""

import re

from tests.standins.claude.mind.words import STOP, first

FORMATS = "brief|summary|email|memo|proposal|report"
PAIRED = r"\b(?:vs\.?|versus)\s|\b[A-Z][\w.+#-]* (?:or|oder|ou) [A-Z]"

DEEP = re.compile(r"in[- ]depth|thorough|deep dive|ausführlich", re.IGNORECASE)
_ASIDES = re.compile(
    r"https?://\S+|\b(?:only|nothing from|not from|no) (?:from |use )?(?:\w+\.)+\w+|\bnothing from \w+"
    r"|\b(?:since|seit) \d{4}|\b(?:in|under|of) [\d,]+ words|\b[\d,]+[- ]word"
    r"|\bin[- ]depth|\bthorough(?:ly)?|\bplease\b|\bto (?:our|the) board|\bas (?:an? )?criteri\w+"
    rf"|\b(?:as|in|into) an? (?:\w+ )?(?:story|{FORMATS})\b.*"
    r"|\bfor (?:an? |our |the )?(?:exec|engineer|newcomer|\d).*"
    r"|\bin (?:German|French|Spanish|Japanese|Chinese|English)|\bevery \w+(?: at [\d:]+ ?(?:am|pm)?)?"
    r"|\busing (?:the )?(?:SCQA|three.act|sparkline|kish\w+|story spine).*",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(
    r"^(?:\W+|(?:just|only|run the \w+( analyst| analyzer)?|can you|could you|now|add|i meant|tell|give"
    r"|write|me|us|about|on|of|for|an?|the|to|with|research|explain|compar\w+|analy\w+|investigate"
    rf"|pitch|convince|make|case|story|long|short|{FORMATS}|what's new|what's|what|which is \w+|who|why|when"
    r"|how much|how|is|are|was|were|do|does|did|i|alternatives|competitors|differences?|between|latest|news"
    r"|look into|vergleiche?|ist|sind|erkläre?|erzähl|mir|über|die|der|das|qué|es|son|compara"
    r"|qu'est-ce que|les?|la|los)\b(?!-))+",
    re.IGNORECASE,
)
_TAIL = re.compile(
    r"(?:[?!:;]|\.\s|\.$|, (?:under|and say)| (?:cost|work|forked|released|founded)\b|とは|について).*"
)
_COMPARING = re.compile(rf"(?i:compar|vergleich|which is|difference|alternatives|competitors)|{PAIRED}")
_SHORT = re.compile(
    r"\W*(when|who (founded|made|created|wrote|owns)|how (much|many|old"
    r"|long)|what (year|port|licen[cs]e|version)"
    r"|what does .* cost|wann|wie viel)\b",
    re.IGNORECASE,
)
POINTS_AT_NAMES = re.compile(
    r"\b(vendors|tools|companies|products|names) (in|from) th|\b(that tool|these (vendors|tools))\b"
)
SMALL_TALK = re.compile(
    r"\W*(hi|hello|hey|hallo|hola|bonjour|good (morning|evening))( there"
    r"| bot)?\W*$|.*\b(who are you|what are you"
    r"|how are you|what can you do|your name|how do you work|are you an? )",
    re.IGNORECASE,
)
THANKS = re.compile(
    r"\W*(thanks?|thx|danke|merci|gracias|(great|nice|perfect)( work| job|\W*$)|bye|goodbye)\b", re.I
)

_SCRIPTS = {
    "ja": "[\u3040-\u30ff]",
    "zh": "[\u4e00-\u9fff]",
    "ko": "[\uac00-\ud7af]",
    "ru": "[\u0400-\u04ff]",
}
_COMMON = {
    "de": r"ist|sind|und|oder|der|das|über|wie|vergleiche?|erkläre?|wann|für",
    "es": r"qué|cuál|cómo|cuándo|compara|sobre|una|los|que se",
    "fr": r"qu'est|est-ce|quelle?s?|les|pourquoi|comparez|moi|une|être|des",
}


def language_of(text):
    scripts = (code for code, script in _SCRIPTS.items() if re.search(script, text))
    common = (code for code, words in _COMMON.items() if re.search(rf"\b({words})\b", text, re.IGNORECASE))
    return next(scripts, None) or next(common, "en")


def is_comparison(question):
    return bool(_COMPARING.search(question)) and not re.search(r"(?i)\banaly", question.partition("\n")[0])


def has_short_answer(question):
    return bool(_SHORT.match(question))


def topic_of(message):
    topic = _TAIL.sub("", _LEAD_IN.sub("", " ".join(_ASIDES.sub("", message).split()))).strip(" ,")
    return " ".join(topic.split()[:12])


def meaning_in(question):
    """What a later line, such as "Mercury, the bank", says of which namesake is meant."""
    return first(r"(?s).*\n(?:\w+,|.*\bI meant?) the ([^\n.]+)", question)


def subjects_of(question):
    """Of its first line, and those that later lines add."""
    opening, *later = re.sub(r"(?i)^check this\n", "", question).split("\n")
    if later and POINTS_AT_NAMES.search(opening):
        return list(filter(None, later[-1].split(", ")))
    compared = re.sub(r",? (?:for|on|as|by|für) .*|, [\w ]+ \d+ ?%.*", "", topic_of(opening))
    subjects = split_list(compared) if _COMPARING.search(opening) else [topic_of(opening)]
    added = (line for line in later if re.search(r"(?i)\badd\b(?!.*\b(criteri|rows?\b))", line))
    subjects += [name for line in added for name in split_list(topic_of(line))]
    return [name for name in dict.fromkeys(subjects) if name and name.lower() not in STOP]


def split_list(text):
    return re.split(r",? (?:vs\.?|versus|or|and|with|to|und|oder|mit|et|ou|y) |, ", text)
