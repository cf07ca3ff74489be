"""A page's first table as CSV, in which a spreadsheet finds no formula."""

import csv
import io
import re

from specialists.documents.exports.style import words
from specialists.documents.markdown import address
from specialists.documents.page import Page, Table, Text
from specialists.failures import Failure

# Where the list separator is a semicolon, a spreadsheet starts a new cell after one, whatever the quotes.
_FORMULA = re.compile(r"""(^|;)(?=[\s"]*[-=+@＝＋－＠])""")
_NEGATIVE_NUMBER = re.compile(r"-[0-9][0-9.,]*%?")


def to_csv(page: Page) -> bytes:
    table = next((block for block in page.blocks if isinstance(block, Table)), None)
    if table is None:
        raise Failure("This document has no table to save as CSV. Ask for Markdown, Word or PDF.")
    file = io.StringIO()
    csv.writer(file, quoting=csv.QUOTE_ALL).writerows(map(_cell, row) for row in table.rows)
    return file.getvalue().encode("utf-8-sig")  # without the mark, Excel does not read UTF-8


def _cell(text: Text) -> str:
    addresses = dict.fromkeys(filter(None, map(address, text)))
    cell = " ".join([words(text), *addresses]).strip()
    return cell if _NEGATIVE_NUMBER.fullmatch(cell) else _FORMULA.sub(r"\1'", cell)
