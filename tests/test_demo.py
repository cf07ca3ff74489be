import subprocess
import sys


def test_in_a_pipe_the_demo_prints_one_thread_and_ignores_the_developers_settings(monkeypatch):
    monkeypatch.setenv("REDIS_URL", "not an address")
    monkeypatch.setenv("SPECIALISTS_MODEL", "no-such-model")
    demo = subprocess.run(
        [sys.executable, "-m", "tests.demo"], stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    assert demo.returncode == 0, demo.stdout + demo.stderr
    parts = ["simulated", "compare Notion vs Obsidian", "Competitive Analyst →", "Choose ", "[Evidence]"]
    places = [demo.stdout.index(part) for part in parts]
    assert places == sorted(places)
    assert "\x1b" not in demo.stdout
