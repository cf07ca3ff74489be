"""Names that a sentence uses and its evidence does not: a hint for the model layer, never a rejection."""

import re
import unicodedata

from specialists.check.languages import likely_languages

_WORD = re.compile(r"[A-Za-z0-9À-ÖØ-ɏА-яЁё]+(?:\.[A-Za-z0-9]+)*[+#]{0,2}")
_OPENS_SENTENCE = re.compile(r"(?:^|[.!?:•—]\s|\n|[\"“«])\W{0,3}$")
_NO_NAMES = re.compile(
    "I|A|An|The|This|That|These|In|On|At|For|By|From|With|Both|If|When|While|Unlike|Choose|Use|Pick"
    "|January|February|March|April|May|June|July|August|September|October|November|December"
)


def _folded(word: str) -> str:
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(letter for letter in letters if letter.isalnum()).removesuffix("s")


def _is_name(word: re.Match[str], known_by_capital: bool) -> bool:
    text = word[0]
    if text[0].isdigit() or _NO_NAMES.fullmatch(text):
        return False
    if any(letter.isupper() for letter in text[1:]):
        return True
    if not (known_by_capital and text[0].isupper()):
        return False
    # Every first word has a capital, so there it takes a second capital or a possessive to tell.
    first = _OPENS_SENTENCE.search(word.string, max(word.start() - 6, 0), word.start())
    return not first or bool(re.match(r" [A-Z]|['’]s\b", word.string[word.end() : word.end() + 3]))


def missing_names(sentence: str, evidence: str) -> list[str]:
    """Each run of capitalised words of which `evidence` lacks one, such as "Jane Goodall"."""
    known = {_folded(part) for word in _WORD.findall(evidence) for part in (word, *word.split("."))}
    known_by_capital = likely_languages(sentence) != {"de"}  # German gives every noun one
    names: list[list[re.Match[str]]] = []
    for word in _WORD.finditer(sentence):
        if not _is_name(word, known_by_capital):
            continue
        if names and sentence[names[-1][-1].end() : word.start()] in (" ", "-"):
            names[-1].append(word)
        else:
            names.append([word])
    missing = (name for name in names if any(_folded(word[0]) not in known for word in name))
    return list(dict.fromkeys(sentence[name[0].start() : name[-1].end()] for name in missing))
