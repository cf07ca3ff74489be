"""Us beside the peers, and each target as met or missed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from statistics import median
from typing import NamedTuple

from benchmarks import peers
from benchmarks.cases import Case, Conditions
from benchmarks.cold import through_ask
from benchmarks.in_slack import Seen, through_slack, workspace
from benchmarks.overhead import help_seconds, install_megabytes
from benchmarks.peers import Figures
from benchmarks.running import print_table, staggered
from benchmarks.trial import Trial
from benchmarks.warm import in_warm_engine

# Only a comparison of several subjects finds 15 pages in the corpus. The last two are for reference.
REPORTS = [
    Case("Write a report comparing Notion, Obsidian and Anki"),
    Case("Write a report comparing Notion, Obsidian, Anki and Pomotroid"),
    Case("Write a report comparing PostgreSQL, SQLite, Valkey and Redis"),
    Case("Write a report comparing PostgreSQL, MySQL, SQLite and Valkey"),
    Case("Write a report on Notion, Obsidian and Anki"),
    Case("Write a report on microservices"),
]
BRIEFS = [
    Case("Tell me about spaced repetition", "make it an email"),
    Case("Tell me about Valkey", "shorter"),
    Case("What is the Pomodoro Technique?", "for an executive"),
    Case("Tell me about microservices", "turn it into a summary"),
    Case("Tell me about Jina Reader", "make it an email for the board"),
]
COMPARISONS = [
    Case("Compare Notion vs Obsidian", "make it a memo"),
    Case("Compare PostgreSQL vs SQLite", "make it an email"),
    Case("Compare Valkey vs Redis", "as a summary"),
]
_LEAST_WORDS, _LEAST_FINDINGS, _LEAST_PAGES = 1200, 25, 15
_SECONDS_APART = 6


class Target(NamedTuple):
    name: str
    limit: float
    measured: Sequence[float]
    shown: str = "{:.1f} s"

    @property
    def is_met(self) -> bool:
        return bool(self.measured) and max(self.measured) <= self.limit

    def row(self) -> list[str]:
        within = f"{sum(value <= self.limit for value in self.measured)} of {len(self.measured)}"
        figures = (self.limit, median(self.measured or [0]), max(self.measured, default=0))
        return [self.name, *map(self.shown.format, figures), within, "met" if self.is_met else "MISSED"]


def run(peer_runs: int) -> bool:
    """Whether every target was met, by every question."""
    with ThreadPoolExecutor() as pool:
        found = ("gptr", "odr") if peers.RUN.exists() else ()
        rivals = list(pool.map(partial(peers.measure, runs=peer_runs), found))
    reports, briefs, comparisons = list(map(in_warm_engine, REPORTS)), _warm(BRIEFS), _warm(COMPARISONS)
    counted = {case: first for case, (first,) in zip(REPORTS, reports, strict=True) if _is_equal_work(first)}
    rewritten = _warm([replace(case, conditions=Conditions(rewrites=0.1)) for case in counted])
    cold = staggered(through_ask, BRIEFS, _SECONDS_APART)
    kinds = {
        "Specialists, report": [*counted.values()],
        "… with a tenth rewritten": _firsts(rewritten),
        "Specialists, brief": _firsts(briefs),
        "… from `ask`, in a new process": cold,
        "Specialists, comparison of two": _firsts(comparisons),
    }
    _print_comparison([*rivals, *(_typical(name, trials) for name, trials in kinds.items() if trials)])
    _print_questions([*REPORTS, *BRIEFS, *COMPARISONS], [*reports, *briefs, *comparisons])
    targets = [
        *(_against_peers(rivals, counted.values(), _firsts(briefs), _firsts(comparisons)) if rivals else ()),
        *_in_conversation([*briefs, *comparisons]),
        *_overhead(),
    ]
    print_table(["Target", "Limit", "Median", "Worst", "Within", ""], (target.row() for target in targets))
    if not rivals:
        print(f"There is no {peers.RUN}, so the targets that are set by the peers' times were left out.")
    return all(target.is_met for target in targets)


def _warm(cases: Sequence[Case]) -> list[list[Trial]]:
    return staggered(in_warm_engine, cases, _SECONDS_APART)


def _firsts(conversations: Sequence[Sequence[Trial]]) -> list[Trial]:
    return [trials[0] for trials in conversations]


def _against_peers(
    rivals: Sequence[Figures], reports: Iterable[Trial], briefs: Sequence[Trial], comparisons: Sequence[Trial]
) -> Iterator[Target]:
    fastest, slowest = (rival.seconds for rival in rivals)
    seconds = [trial.seconds for trial in reports]
    yield Target("Report: 0.5 × gpt-researcher", 0.5 * fastest, seconds)
    yield Target("Report: 0.25 × open-deep-research", 0.25 * slowest, seconds)
    yield Target("Brief: 0.6 × gpt-researcher", 0.6 * fastest, [trial.seconds for trial in briefs])
    yield Target("Comparison: 0.6 × gpt-researcher", 0.6 * fastest, [trial.seconds for trial in comparisons])


def _is_equal_work(report: Trial) -> bool:
    """A report that does less than the peers' does not count."""
    is_checked = any(call.role == "checker" for call in report.calls)
    is_full = report.words >= _LEAST_WORDS and report.findings >= _LEAST_FINDINGS
    return is_checked and is_full and report.pages >= _LEAST_PAGES


def _in_conversation(conversations: Sequence[Sequence[Trial]]) -> Iterator[Target]:
    yield Target("Cost of a brief or comparison", 0.15, [t.usd for t in _firsts(conversations)], "${:.3f}")
    shares = [second.seconds / first.seconds for first, second in conversations]
    yield Target("Reformatting, as a share of the first answer", 0.5, shares, "{:.2f}")
    with workspace(Conditions()) as rig:
        cases = [replace(case, follow_up="") for case in (*BRIEFS, *COMPARISONS)]
        seen: list[Seen] = staggered(partial(through_slack, rig), cases, _SECONDS_APART / 3)
        routed = [call.end for call in rig.claude.calls_of("router")[-len(cases) :]]
    yield Target("Reaction in Slack", 0.3, [each.reaction for each in seen], "{:.2f} s")
    delays = [each.asked + each.before - end for each, end in zip(seen, routed, strict=True)]
    yield Target('"Before" line, after the route is known', 0.3, delays, "{:.2f} s")


def _overhead() -> Iterator[Target]:
    cases = [Case(case.question, conditions=Conditions("instant")) for case in BRIEFS]
    cpu = [in_warm_engine(case)[0].usage.cpu_seconds for case in cases]
    yield Target("CPU for a brief, `instant` profile", 1, cpu, "{:.2f} s")
    yield Target("`specialists --help`", 0.3, [help_seconds()], "{:.2f} s")
    plain, compiled = install_megabytes()
    yield Target("Install, counted as the peers' are", 300, [plain], "{:.0f} MB")
    yield Target("Install, with bytecode", 300, [compiled], "{:.0f} MB")


def _typical(name: str, trials: Sequence[Trial]) -> Figures:
    def middle(figure: Callable[[Trial], float]) -> float:
        return median(map(figure, trials))

    return Figures(
        name=name,
        seconds=middle(lambda trial: trial.seconds),
        calls=middle(lambda trial: len(trial.calls)),
        calls_in_sequence=middle(lambda trial: trial.calls_in_sequence),
        input_tokens=middle(lambda trial: sum(call.input_tokens for call in trial.calls)),
        output_tokens=middle(lambda trial: sum(call.output_tokens for call in trial.calls)),
        pages=middle(lambda trial: trial.pages),
        words=middle(lambda trial: trial.words),
        usd=middle(lambda trial: trial.usd),
        megabytes=middle(lambda trial: trial.usage.megabytes),
    )


def _print_comparison(rows: Sequence[Figures]) -> None:
    header = ["Median", "Seconds", "Model calls", "In sequence", "Tokens in", "Tokens out", "Pages", "Words"]

    def row(each: Figures) -> list[str]:
        counts = (each.calls, each.calls_in_sequence, each.input_tokens, each.output_tokens, each.pages)
        whole = (f"{count:,.0f}" for count in (*counts, each.words, each.megabytes))
        return [each.name, f"{each.seconds:.1f}", *whole, f"${each.usd:.2f}"]

    print_table([*header, "Peak MB", "Cost"], map(row, rows))


def _print_questions(cases: Sequence[Case], conversations: Sequence[Sequence[Trial]]) -> None:
    def row(case: Case, trials: Sequence[Trial]) -> list[object]:
        first, extra = trials[0], len(trials[0].later_searches)
        searches = f"{len(first.searches) - extra} + {extra}"
        counts = [f"{first.words:,}", first.findings, first.pages, searches, f"${first.usd:.3f}"]
        follow_up = f'"{case.follow_up}" {trials[1].seconds:.1f} s' if case.follow_up else ""
        return [case.question, f"{first.seconds:.1f}", *counts, follow_up]

    header = ["Question", "Seconds", "Words", "Findings", "Pages", "Searches + extra", "Cost", "Follow-up"]
    print_table(header, map(row, cases, conversations))
