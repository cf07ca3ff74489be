"""The kinds of document, and how long each may be."""

from enum import StrEnum


class Format(StrEnum):
    ANSWER = "answer"
    BRIEF = "brief"
    SUMMARY = "summary"
    EMAIL = "email"
    MEMO = "memo"
    PROPOSAL = "proposal"
    REPORT = "report"


# Words, without matrix and sources. Only the upper limit is enforced: thin evidence gives a shorter text.
WORDS = {
    Format.ANSWER: (20, 60),
    Format.BRIEF: (250, 400),
    Format.SUMMARY: (150, 250),
    Format.EMAIL: (100, 200),
    Format.MEMO: (300, 500),
    Format.PROPOSAL: (500, 700),
    Format.REPORT: (1200, 1800),
}
