"""The Writer: the part of a document that it is asked for, at the length that it is asked for."""

import re

from tests.standins.claude.mind.planner import TOPIC
from tests.standins.claude.mind.prose import Pen, slices
from tests.standins.claude.mind.questions import has_short_answer, subjects_of, topic_of
from tests.standins.claude.mind.reading import findings_in, ids_in, stands_alone
from tests.standins.claude.mind.words import cited, clause, count, listed, mentions, terms

_SCORES = {"weak": 0, "moderate": 1, "strong": 2}
_ABOUT_SOURCES = terms("come source figure get mean say")
_PRICE = re.compile(r"([$€£]\d+(?:\.\d+)?) (?:per|an?) (?:member|seat|user|agent|person),? (?:per|an?) month")


def write(task):
    writer = Writer(task)
    return "\n".join(writer.lines()) if writer.findings else ""


class Writer:
    def __init__(self, task):
        self.task, self.pen, self.words = task, Pen(), task.number("words", 300)
        self.by_id = findings_in(task["findings"])
        told = [finding for finding in self.by_id.values() if "asker's own question" not in finding.context]
        self.findings = sorted(told or self.by_id.values(), key=lambda finding: not finding.is_computed)
        self.is_german = task["language"] == "de"
        self.topic = topic_of(task["question"].partition("\n")[0])
        # dimension → subject → (rating, finding)
        self.matrix = {
            dimension: {
                name: (rating, self.by_id.get(cell))
                for name, rating, cell in re.findall(r"(?:^|; )(.+?) (\w+)(?: \[(S\d+)\])?(?=; |$)", cells)
            }
            for dimension, cells in re.findall(r"^(.+?): (.*)$", task["matrix"], re.MULTILINE)
        }

    def lines(self):
        part = self.task["part"]
        if "follow-up to a document" in self.task["approach"]:
            return self._follow_up()
        if self.task["format"].startswith("An answer"):
            return [self.pen.point(self._most_like(self.task["question"]))]
        if part.startswith("Only the title"):
            return self._opening() + (self._questions() if "open questions" in part else [])
        if part.startswith("Only the closing"):
            return self._closing()
        if self.task["section"]:
            heading = [] if self.task["arc"] else [f"## {self.task['section']}"]
            return heading + self.pen.paragraphs(self.findings, self.words)
        return self._whole()

    def _whole(self):
        (title, bottom_line), sums, questions = self._opening(), self._sums(), self._questions()
        words = self.words - count(" ".join([title, bottom_line, *sums, *questions]))
        if self.task["arc"]:
            arc = [self.by_id[name] for name in ids_in(self.task["arc"]) if name in self.by_id]
            return [title, *self.pen.paragraphs(arc, words), bottom_line, *questions]
        if "list items" in self.task["format"]:
            sentences = self.pen.sentences(self.findings, words)
            body = [
                f"- {' '.join(sentences[part])}" for part in slices(len(sentences), min(5, len(sentences)))
            ]
        elif "No headings" in self.task["format"]:
            body = self.pen.paragraphs(self.findings, words)
        else:
            body = self._sections(words)
        return [title, bottom_line, *sums, *body, *questions]

    def _sections(self, words):
        """The thinnest theme is written first, so that the others can make up what it lacks."""
        themes, sections = self._themes(), {}
        for done, heading in enumerate(sorted(themes, key=lambda name: len(themes[name]))):
            share = words / (len(themes) - done) - count(heading)
            paragraphs = self.pen.paragraphs(themes[heading], share)
            sections[heading] = [f"## {heading}", *paragraphs] if paragraphs else []
            words -= count(" ".join(sections[heading]))
        return [line for heading in themes for line in sections[heading]]

    def _themes(self):
        """In a comparison a finding goes with the cell before it, otherwise with the angle that it fits."""
        cells = {f.id: dimension for dimension, row in self.matrix.items() for _, f in row.values() if f}
        angles = {row[self.is_german]: terms(row[2]) for row in TOPIC[:4]}
        themes, heading = {}, next(iter(cells.values() or angles))
        for finding in self.findings:
            fits = {name: len(keywords & terms(finding.grounds)) for name, keywords in angles.items()}
            fitting = max(fits, key=fits.get) if any(fits.values()) else heading
            heading = cells.get(finding.id, heading) if cells else fitting
            themes.setdefault(heading, []).append(finding)
        # The reader sees the cells in the table, so they are the last resort of the text.
        return {name: sorted(own, key=lambda finding: finding.id in cells) for name, own in themes.items()}

    def _opening(self):
        subjects = list(next(iter(self.matrix.values()), ())) or subjects_of(self.task["question"])
        title = listed(subjects) or self.findings[0].source
        said = self._bottom_line()
        if self.task["part"].startswith("Only the title"):
            said += self._weighed(self.findings[2::5], "Note that {}", self.words - count(" ".join(said)))
        return [f"# {title[:1].upper()}{title[1:]}", " ".join(said)]

    def _bottom_line(self):
        if choices := self._choices():
            return choices[: max(1, min(3, self.words // 30))]
        if self.task["arc"]:
            return [self.pen.point(self.findings[-1], "The implication is that {}")]
        inference = self.task["inferences"].partition("\n")[0].rpartition(" [")
        if (
            inference[0]
            and not self.findings[0].is_computed
            and count(inference[0]) < max(self.words / 3, 60)
        ):
            return [cited(inference[0], *ids_in(inference[2]))]
        best = self.findings[0] if self.findings[0].is_computed else self._most_like(self.topic)
        return [self.pen.point(best, "In short, {}" if self.task["outline"] else "{}")]

    def _choices(self):
        """For each subject, the dimension on which it leads by most."""
        leads = {}
        for dimension, row in self.matrix.items():
            for name, (rating, finding) in row.items():
                rivals = [_SCORES.get(other, 1) for rival, (other, _) in row.items() if rival != name]
                lead = _SCORES.get(rating, -9) - max(rivals, default=0)
                if finding and lead > leads.get(name, (0,))[0]:
                    leads[name] = lead, dimension if self.is_german else dimension.lower(), finding
        return [
            self.pen.point(finding, f"Choose {name} for {dimension}, because {{}}")
            for name, (_, dimension, finding) in leads.items()
        ]

    def _sums(self):
        """A year's cost of each subject, if the asker gave a number of seats."""
        seats = re.search(r"(\d+) (?:seats|users|people|agents|members)", self.task["question"])
        asked = seats and next((f for f in self.by_id.values() if seats[0] in f.grounds), None)
        sums = {}
        for finding in self.findings if asked else ():
            for name in subjects_of(self.task["question"]):
                if mentions(finding.claim, name) and (price := _PRICE.search(finding.claim)):
                    formula = f"{{{{{seats[1]} × {price[1]} × 12}}}}"
                    sums.setdefault(name, cited(f"A year of {name} comes to {formula}", asked.id, finding.id))
        return [" ".join(sums.values())] if sums else []

    def _closing(self):
        questions = self._questions()
        weighed = self._weighed(self.findings[1::3], "Weigh that {}", self.words - count(" ".join(questions)))
        return ["## Was daraus folgt" if self.is_german else "## What follows", " ".join(weighed), *questions]

    def _weighed(self, findings, frame, words):
        said = []
        for finding in sorted(findings, key=lambda finding: not stands_alone(finding.claim)):
            if count(" ".join(said)) < words - 10:
                said.append(self.pen.point(finding, frame))
        return said

    def _questions(self):
        unknown = [
            f"How does {name} do on {dimension.lower()}?"
            for dimension, row in self.matrix.items()
            for name, (_, finding) in row.items()
            if not finding
        ]
        usual = (
            "Gilt das auch in Ihrem Fall?"
            if self.is_german
            else "Would a trial in your own team bear this out?"
        )
        asked = self.task["open_questions"].splitlines() or unknown or [usual]
        return [f"? {question}" for question in asked[: 1 if self.words < 200 else 2]]

    def _follow_up(self):
        question = self.task["question"].rpartition("\n")[2]
        finding = self._most_like(question)
        if not _asked(question) & terms(finding.grounds):
            return []
        if re.search(r"where|source|woher", question, re.IGNORECASE):
            return [
                cited(f"The source, {finding.source}, states that {clause(finding.sentences[0])}", finding.id)
            ]
        return [self.pen.point(finding)]

    def _most_like(self, question):
        wanted = _asked(question)
        needs_figure = has_short_answer(question) or "cost" in wanted

        def fit(finding):
            claim = finding.sentences[0]
            defines = re.match(r".{0,40}? (is|are) (an?|the) ", claim)
            return (
                len(wanted & terms(claim))
                + 2
                * bool(re.search(r"\d", claim) if needs_figure else defines and wanted & terms(defines[0]))
                + stands_alone(claim)
                + finding.is_computed * 9
            )

        return max(self.findings, key=fit)


def _asked(question):
    wanted = terms(question) - _ABOUT_SOURCES
    return wanted | terms("price cost") if wanted & terms("price cost") else wanted
