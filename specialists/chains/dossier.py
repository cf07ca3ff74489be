"""Everything that one thread knows. A host stores it whole, and it never meets another thread's."""

from pydantic import BaseModel, Field

from specialists.chains.brought import Brought
from specialists.chains.router import Intent
from specialists.documents.document import Cut, Document, Unread
from specialists.evidence.findings import Finding
from specialists.evidence.library import Library
from specialists.host import ExportKind, Reply
from specialists.model.meter import Entry
from specialists.record import Record
from specialists.request import Request
from specialists.roster import Route, Specialist
from specialists.team.changes import Change
from specialists.team.commission import Commission
from specialists.team.computing import Computed
from specialists.team.data_analyzer import Analysis
from specialists.team.notes import Note
from specialists.team.scouting.planner import Plan
from specialists.team.scouting.searches import SourceChoice
from specialists.team.storyteller import Story


class Assignment(Record):
    """What a request was understood to ask for."""

    route: Route
    intent: Intent = "new"
    basis: Route | None = None  # the chain to run: the route's own, or the earlier one for a rewrite
    understood: str = ""
    commission: Commission
    choice: SourceChoice = SourceChoice()
    needs_web: bool = True
    uses_thread: bool = False
    points_at_names: bool = False
    situation: bool = False
    deep: bool = False
    is_notes: bool = False  # the asker's material is the notes, so no Researcher is needed
    is_aside: bool = False  # it answers a question on the earlier work, and does not take its place
    meaning: str = ""
    meanings: tuple[str, ...] = ()
    cron: str = ""
    export: ExportKind | None = None
    brought: Brought = Brought()


class Shelf(Record):
    """What was read for a request."""

    plan: Plan
    docs: tuple[int, ...]
    queries: tuple[str, ...] = ()
    unread: tuple[Unread, ...] = ()


class Work(BaseModel):
    """The output of each finished step, which is never paid for again."""

    assignment: Assignment | None = None
    shelf: Shelf | None = None
    research: list[Note] | None = None
    assessment: list[Note] | None = None
    findings: list[Finding] | None = None
    computed: list[Computed] | None = None
    analysis: Analysis | None = None
    story: Story | None = None
    changes: list[Change] = []  # what a watch's report told
    document: Document | None = None


class Turn(BaseModel):
    """One request, and what came of it."""

    request: Request
    only: Specialist | None = None
    corrections: list[str] = []
    absorbed: list[str] = []  # ids of the messages that were dealt with while it ran
    unreadable: list[str] = []  # names of the files that ended it
    work: Work = Field(default_factory=Work)
    chain: list[Specialist] = []  # who really ran
    narration: dict[str, str] = {}
    calls: list[Entry] = []
    stages: dict[str, float] = {}  # seconds
    seconds: float = 0
    finished: bool = False
    reply: Reply | None = None

    @property
    def route(self) -> Route:
        return (
            Route.ONLY
            if self.only
            else self.work.assignment.route
            if self.work.assignment
            else Route.RESEARCH
        )

    @property
    def question(self) -> str:
        return self.work.assignment.commission.question if self.work.assignment else self.request.text

    @property
    def language(self) -> str:
        return self.work.assignment.commission.language if self.work.assignment else "en"

    @property
    def has_evidence(self) -> bool:
        return bool(self.work.findings or self.work.research or self.work.assessment or self.work.analysis)

    @property
    def is_main(self) -> bool:
        """Whether it is a chain that follow-ups can build on."""
        assignment = self.work.assignment
        return bool(assignment and assignment.basis and not assignment.is_aside)

    @property
    def cost_usd(self) -> float:
        return sum(call.usd for call in self.calls)

    @property
    def checked(self) -> int:
        return self.work.document.checked if self.work.document else 0

    @property
    def cut(self) -> list[Cut]:
        return list(self.work.document.cut) if self.work.document else []

    @property
    def findings(self) -> list[Finding]:
        """The Formatter's, and those computed from tables or recalled from earlier turns."""
        work = self.work
        later = (
            *(work.analysis.findings if work.analysis else ()),
            *(work.document.findings if work.document else ()),
        )
        return list({finding.id: finding for finding in [*(work.findings or ()), *later]}.values())


class Dossier(BaseModel):
    library: Library = Field(default_factory=Library)
    turns: list[Turn] = []

    def turn(self, request_id: str) -> Turn | None:
        return next((turn for turn in self.turns if turn.request.id == request_id), None)

    def absorbed(self, request_id: str) -> bool:
        return any(request_id in turn.absorbed for turn in self.turns)

    def before(self, turn: Turn) -> list[Turn]:
        """The turns before it, latest first."""
        return self.turns[: [each.request.id for each in self.turns].index(turn.request.id)][::-1]

    def earlier(self, turn: Turn, *, even_if_stopped: bool = False) -> Turn | None:
        """The work that a follow-up builds on. One that came to nothing does not hide what it followed."""
        if turn.request.watch:
            return self._watched(turn)
        for each in self.before(turn):
            if not each.is_main or (each.request.watch and not each.work.document):
                continue
            is_follow_up = each.work.assignment and each.work.assignment.intent in ("extend", "rewrite")
            if even_if_stopped or each.has_evidence or not is_follow_up:
                return each
        return None

    def _watched(self, report: Turn) -> Turn | None:
        """The question that a watch repeats, whatever else the thread has asked since."""
        asked = (each for each in self.before(report) if each.is_main and not each.request.watch)
        return next((each for each in asked if each.question == report.request.text), None)

    def findings_before(self, turn: Turn) -> list[Finding]:
        """Oldest first, without those that a watch has since found changed."""
        known: dict[str, Finding] = {}
        for each in self.before(turn)[::-1]:
            if each.request.watch and not each.finished:
                continue  # it told nobody
            outdated = [c.before.quotes for c in each.work.changes if c.before and c.kind == "changed"]
            current = [c.now for c in each.work.changes]
            known |= {finding.id: finding for finding in each.findings}
            known = {name: f for name, f in known.items() if f in current or f.quotes not in outdated}
        return list(known.values())

    def next_finding_number(self) -> int:
        return 1 + max((int(finding.id[1:]) for turn in self.turns for finding in turn.findings), default=0)
