"""Run the router, the check and every chain on a small real model. It needs uv and micromamba, once."""

import argparse
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from platformdirs import user_cache_path

from tests.local_model import llama
from tests.local_model.tap import Tap
from tests.sandbox import environment
from tests.standins.claude import Claude
from tests.standins.claude.mind import ROLES
from tests.standins.serving import serving
from tests.standins.web import Web

CLAIMS = Path(__file__).parents[3] / "shared" / "data" / "claims.jsonl"

SETTINGS = {
    "SPECIALISTS_CONTEXT_CHARS": "1500",
    "SPECIALISTS_MODEL_TIMEOUT": "1800",
    "SPECIALISTS_ROUTER_TIMEOUT": "900",
}


def smoke(*cases):
    return ["smoke", "--times", "1", *(f"--case={case}" for case in cases)]


def steps(rows, claims):
    """The roles that the real model plays in each step (None for all), and what `specialists eval` runs."""
    return {
        "routing": (None, ["routing", "--sample", rows]),
        "claims": (None, ["claims", claims, "--sample", rows]),
        "research": (None, [*smoke("research"), "--vouch"]),
        # Its own routing always falls back to research, so it would never reach these.
        **{chain: (ROLES.keys() - {"router"}, smoke(chain)) for chain in ("compare", "analysis", "story")},
        "researcher": ({"researcher"}, smoke("fact")),
        "analyst": ({"competitive-analyst"}, smoke("compare")),
        "queries": ({"queries"}, smoke("table")),
        "analyzer": ({"data-analyzer"}, smoke("table")),
        "storyteller": ({"storyteller"}, smoke("story")),
        "writer": ({"writer", "mend", "revise"}, smoke("fact")),
    }


def read_arguments():
    parser = argparse.ArgumentParser(prog="python -m tests.local_model", description=__doc__)
    parser.add_argument("steps", nargs="*", help=f"some of {', '.join(steps(None, None))}; by default all")
    parser.add_argument("--model", choices=llama.MODELS, default=llama.MODELS[0])
    parser.add_argument("--cache", type=Path, default=user_cache_path("specialists-local-model"))
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--rows", default="12", help="the sample of routing rows, and of claims")
    parser.add_argument("--claims", type=Path, default=CLAIMS, help="labelled claims; skipped if absent")
    arguments = parser.parse_args()
    if unknown := set(arguments.steps) - steps(None, None).keys():
        parser.error(f"there is no step {', '.join(unknown)}")
    if missing := [program for program in ("uv", "micromamba") if not shutil.which(program)]:
        parser.error(f"install {' and '.join(missing)} first")
    return arguments


def main():
    arguments = read_arguments()
    cache = arguments.cache.absolute()
    cache.mkdir(parents=True, exist_ok=True)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that the server is stopped too
    planned, transcript = steps(arguments.rows, arguments.claims.absolute()), cache / "calls.jsonl"
    claude, web = Claude(), Web()
    with (
        llama.served(cache, arguments.model, arguments.threads) as url,
        serving(claude, web, tap := Tap(url, claude, transcript)),
    ):
        variables = {k: v for k, v in environment([]).items() if not k.startswith("SPECIALISTS_")}
        variables |= web.env() | tap.env() | SETTINGS
        variables |= dict.fromkeys(("SPECIALISTS_MODEL", "SPECIALISTS_FAST_MODEL"), arguments.model)
        variables |= {"SPECIALISTS_SEARXNG_URL": claude.url, "SPECIALISTS_HOME": str(cache / "home")}
        for name in arguments.steps or planned:
            tap.roles, command = planned[name]
            print(f"\n==== {name}", flush=True)
            if name == "claims" and not arguments.claims.exists():
                print(f"Skipped: there is no {arguments.claims}.")
                continue
            # A weak model is expected to fail its evaluations. The reports say how.
            subprocess.run(["specialists", "eval", *command, "--parallel", "1"], env=variables, cwd=cache)
    print(f"\nEverything that the model said is in {transcript}.")


if __name__ == "__main__":
    main()
