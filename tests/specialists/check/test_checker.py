import re

from tests.conftest import ROOT


def test_only_the_checker_makes_checked_text():
    makers = [
        path.name
        for path in (ROOT / "specialists").rglob("*.py")
        if re.search(r"\bChecked\(", path.read_text())
    ]

    assert makers == ["checker.py"]
