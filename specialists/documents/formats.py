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


# Meant to be sent on as they stand, like a story, so what is from memory is said below them.
SENT_ON = (Format.EMAIL, Format.MEMO, Format.PROPOSAL)

# Words, without tables, code and sources. Only the upper limit is enforced.
WORDS = {
    Format.ANSWER: (20, 450),
    Format.BRIEF: (250, 450),
    Format.SUMMARY: (150, 250),
    Format.EMAIL: (100, 200),
    Format.MEMO: (300, 500),
    Format.PROPOSAL: (500, 700),
    Format.REPORT: (1200, 1800),
}
