"""A table of one run's model calls, from the product's own account of time and money."""

from benchmarks.running import print_table
from benchmarks.trial import Trial


def print_calls(trial: Trial) -> None:
    if "failed" in trial.outcome:
        raise SystemExit(trial.outcome["text"])
    rows = (
        [
            call["purpose"],
            call["model"],
            f"{call['started'] - trial.start:.1f}",
            f"{call['started'] - trial.start + call['seconds']:.1f}",
            f"{call['input_tokens']:,}",
            f"{call['output_tokens']:,}",
            f"${call['usd']:.4f}",
        ]
        for call in sorted(trial.outcome["calls"], key=lambda call: call["started"])
    )
    print_table(["Call", "Model", "Start s", "End s", "Tokens in", "Tokens out", "Cost"], rows)
    counts = f"{len(trial.calls)} calls, {trial.pages} pages, {trial.words:,} words"
    print(f"{trial.seconds:.1f} s, {counts}, ${trial.usd:.3f}")
