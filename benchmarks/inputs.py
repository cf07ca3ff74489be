"""Files and threads of any size, the same each time. Each writer puts one file in a folder."""

import csv
import datetime
import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

_TEAMS = ("Billing", "Search", "Support", "Mobile", "Platform", "Growth", "Security", "Design")
_SENTENCES = (
    "The {team} team cut its cost by {n} percent in week {week}.",
    "A study by the {team} team found that the new method works better for {n} of its users.",
    "The main limit for the {team} team is a queue that takes {n} minutes to drain.",
    "In practice the {team} team should start with {n} daily steps before week {week}.",
    "The {team} team reported a problem with {n} imports that it cannot repeat.",
    "The rollout that the {team} team designed consists of {n} stages and ends in week {week}.",
)
_COLUMNS = ("date", "region", "product", "units", "revenue")
_PARAGRAPHS_A_PAGE, _SENTENCES_A_PARAGRAPH = 5, 6  # about 450 words


def discussion(replies: int) -> list[tuple[str, str]]:
    """Who said what."""
    said = islice(_paragraphs(sentences=2), replies)
    return [(f"U0MEMBER{number % 6}", text) for number, text in enumerate(said)]


def pdf(folder: Path, pages: int) -> Path:
    from fpdf import FPDF

    document = FPDF()
    document.set_font("helvetica", size=10)
    for heading, paragraphs in _pages(pages):
        document.add_page()
        lines = [heading, *(f"{line.rstrip('.')}." for text in paragraphs for line in text.split(". "))]
        for number, line in enumerate(lines):
            document.text(15, 20 + 6 * number, line)
    document.output(path := folder / "review.pdf")
    return path


def word(folder: Path, pages: int) -> Path:
    from docx import Document

    document = Document()
    end = document.add_paragraph()  # appending searches the whole body each time
    for heading, paragraphs in _pages(pages):
        end.insert_paragraph_before(heading, "Heading 1")
        for text in paragraphs:
            end.insert_paragraph_before(text)
    document.save(str(path := folder / "review.docx"))
    return path


def slides(folder: Path, pages: int) -> Path:
    from pptx import Presentation

    deck = Presentation()
    for heading, paragraphs in _pages(pages):
        title, body = deck.slides.add_slide(deck.slide_layouts[1]).placeholders
        title.text, body.text = heading, paragraphs[0].replace(". ", ".\n")
    deck.save(str(path := folder / "review.pptx"))
    return path


def markdown(folder: Path, pages: int) -> Path:
    blocks = (block for heading, paragraphs in _pages(pages) for block in (f"## {heading}", *paragraphs))
    (path := folder / "review.md").write_text("\n\n".join(blocks))
    return path


def html(folder: Path, pages: int) -> Path:
    body = (f"<h2>{heading}</h2><p>{'</p><p>'.join(texts)}</p>" for heading, texts in _pages(pages))
    (path := folder / "review.html").write_text(f"<!doctype html><title>Review</title>{''.join(body)}")
    return path


def table(folder: Path, rows: int) -> Path:
    with (path := folder / "sales.csv").open("w", newline="") as file:
        csv.writer(file).writerows(_sales(rows))
    return path


def workbook(folder: Path, rows: int) -> Path:
    from xlsxwriter import Workbook  # type: ignore[import-untyped]

    options = {"constant_memory": True, "default_date_format": "yyyy-mm-dd"}
    with Workbook(path := folder / "sales.xlsx", options) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(_sales(rows)):
            sheet.write_row(number, 0, row)
    return path


def _paragraphs(sentences: int) -> Iterator[str]:
    dice = random.Random(0)
    while True:
        yield " ".join(
            dice.choice(_SENTENCES).format(
                team=dice.choice(_TEAMS), n=dice.randint(2, 95), week=dice.randint(1, 52)
            )
            for _ in range(sentences)
        )


def _pages(count: int) -> Iterator[tuple[str, list[str]]]:
    paragraphs = _paragraphs(_SENTENCES_A_PARAGRAPH)
    for number in range(1, count + 1):
        yield f"Part {number}", list(islice(paragraphs, _PARAGRAPHS_A_PAGE))


def _sales(rows: int) -> Iterator[tuple[object, ...]]:
    dice, first_day = random.Random(0), datetime.date(2025, 1, 1)
    yield _COLUMNS
    for _ in range(rows):
        day = first_day + datetime.timedelta(dice.randrange(730))
        region = dice.choice(("North", "South", "East", "West"))
        yield day, region, dice.choice(_TEAMS), dice.randint(1, 40), dice.randrange(100, 900_000) / 100
