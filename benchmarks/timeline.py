"""A picture of one run: each call and page, as the stand-ins saw it."""

from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from benchmarks.trial import Trial
from tests.standins.claude.wire import PROFILES

_LANES = {
    "router": ("Router", "#6b7280"),
    "planner": ("Planner", "#6b7280"),
    "drafter": ("First draft", "#7c3aed"),
    "search": ("Searches", "#d97706"),
    "page": ("Pages", "#b45309"),
    "researcher": ("Researcher", "#2563eb"),
    "competitive-analyst": ("Competitive Analyst", "#2563eb"),
    "writer": ("Writer", "#7c3aed"),
    "checker": ("Check", "#059669"),
    "mend": ("Mends", "#dc2626"),
    "revise": ("Shortening", "#dc2626"),
}
_PROFILE = PROFILES["claude"]
_GAP = 3  # between lanes, in rows


def draw(trial: Trial, title: str, path: Path) -> None:
    spans = [(call.role, call.start, call.end or call.start) for call in trial.calls]
    spans += [("page", v.at, v.at + _PROFILE.fetch) for v in trial.visits if "robots.txt" not in v.url]
    figure = Figure(figsize=(9, 6), layout="constrained")
    axes, row, labels = figure.subplots(), 0, {}
    for role, (label, colour) in _LANES.items():
        lane = sorted((start - trial.start, end - start) for kind, start, end in spans if kind == role)
        if not lane:
            continue
        rows, starts, lengths = range(row, row + len(lane)), *zip(*lane, strict=True)
        waits = [0 if role == "page" else _PROFILE.first_token] * len(lane)
        axes.barh(rows, lengths, left=starts, color=colour)
        axes.barh(rows, waits, left=starts, color="white", alpha=0.6)
        labels[row + (len(lane) - 1) / 2] = f"{label} ({len(lane)})" if len(lane) > 1 else label
        row += len(lane) + _GAP
    axes.axvline(trial.seconds, color="black", linewidth=1)
    axes.annotate(f" Document, {trial.seconds:.1f} s", (trial.seconds, 0), va="center")
    axes.set_yticks(list(labels), list(labels.values()))
    axes.set(xlim=(0, trial.seconds + 2.4), ylim=(row - 1, -_GAP), title=title)
    axes.set_xlabel(
        "Seconds, on simulated latencies. The pale part of a call is the wait for its first token."
    )
    axes.spines[["top", "right"]].set_visible(False)
    with rc_context({"savefig.dpi": 130}):
        figure.savefig(path)
