"""Reads a prompt's material: its tagged parts, and the documents and findings in them."""

import re
from dataclasses import dataclass, field

from tests.standins.claude.mind.words import count, listed

_PART = re.compile(r"^<(\w+)>\n(.*?)\n</\1>$", re.DOTALL | re.MULTILINE)
_NOT_PROSE = re.compile(
    r"^\w+:|[{}<>=|\\`#*\[\]]|://|www\.|\w\.(com|org|io|md|py|js)\b|\w_\w|\w\(\)|\s--?\w|[.!?] [A-Z]"
)
_SCHEMA = re.compile(r'(- |Table )?"')
_LEANS = re.compile(
    r"(This|That|These|Those|It|Its|They|Their|Here|However|But|And|So|Also|Then|Now|If|Or|See|Click|Run|Note"
    r"|Please|For (example|instance|more)|Let|We|I|My|Check|Use|Go|Open|Add|Install|Set|Follow|Thank\w*"
    r"|Visit|Make|Keep|Ensure|Choose|Learn|Start|Mix|You|Your|He|She|Alternatively|To|In contrast)\b"
)


class Task:
    def __init__(self, system, material, schema, reject_share):
        self.system, self.material, self.schema, self.reject_share = system, material, schema, reject_share
        self._parts = dict(_PART.findall(material))

    def __getitem__(self, tag):
        return self._parts.get(tag, "")

    def number(self, tag, default):
        return int(found[0]) if (found := re.search(r"\d+", self[tag])) else default


@dataclass(frozen=True)
class Line:
    doc: int
    number: int
    text: str
    title: str
    heading: str
    header: str
    is_own: bool

    @property
    def sentence(self):
        return as_sentence(self.text, self.header)

    @property
    def is_usable(self):
        is_remark = self.is_own and count(self.text) > 2 and not _SCHEMA.match(self.text)
        return is_remark or is_prose(self.text) or bool(self.header)


@dataclass
class Finding:
    id: str
    claim: str
    context: str = ""  # titles, dates, headings and table headers
    source: str = ""
    quotes: list = field(default_factory=list)  # each line as a sentence

    @property
    def is_computed(self):
        return "query: " in self.context

    @property
    def grounds(self):
        return "\n".join([self.context, *self.quotes])

    @property
    def sentences(self):
        """What can be said on the strength of it, the main point first."""
        if self.is_computed:
            return self.quotes
        return list(dict.fromkeys([self.claim, *filter(is_prose, self.quotes)]))


def is_prose(text):
    return (
        text.endswith((".", "。"))
        and 5 < count(text) < 50
        and (text[0].isupper() or text[0] > "\u3000")
        and not _NOT_PROSE.search(text)
    )


def stands_alone(text):
    return not _LEANS.match(text)


def as_sentence(text, header):
    """A line as it is, or a table row in words."""
    if not header:
        return text
    cells = [(name, cell) for name, cell in zip(header.split(" | "), text.split(" | "), strict=False) if cell]
    said = [f"{name} is {cell}" for name, cell in cells[:6]]
    if len(said) < 2 or re.fullmatch(r"[\d.-]+\.\d+", cells[0][1]):
        return f"The {listed(said)}."
    return f"Where {said[0]}, {listed(said[1:])}."


def lines_in(documents):
    doc, title, heading, header, is_own = 0, "", "", "", True
    for row in documents.split("\n"):
        if opening := re.fullmatch(r"Doc (\d+): (.*) \((.*)\)", row):
            doc, title, heading, is_own = int(opening[1]), opening[2], "", "://" not in row
        elif row.startswith("## "):
            heading = row[3:]
        elif row.startswith("Table header: "):
            header = row.partition(": ")[2]
        elif line := re.fullmatch(r"L(\d+) (.+)", row):
            yield Line(doc, int(line[1]), line[2], title, heading, header if " | " in row else "", is_own)


def findings_in(text):
    findings, header = {}, ""
    for row in text.split("\n"):
        if opening := re.fullmatch(r"\[(S\d+)\] ?(.*?)( \(\w+, \w+ confidence\))?", row):
            finding = findings[opening[1]] = Finding(opening[1], opening[2])
        elif findings and row.startswith("  ("):
            finding.context += f"{row.strip()}\n"
            finding.source = (
                finding.source or re.split(r"; (?:site|date|heading|query|table header): ", row[11:-1])[0]
            )
            header = row[:-1].partition("table header: ")[2]
        elif findings and row.startswith("  > "):
            is_row = " | " in row or finding.is_computed
            finding.quotes.append(as_sentence(row[4:], header if is_row else ""))
    return findings


def ids_in(text):
    return re.findall(r"\bS\d+\b", text)


def numbered(text):
    return dict(re.findall(r"^(\d+): (.*(?:\n   .*)*)", text, re.MULTILINE))
