"""A PDF, page by page."""

from contextlib import closing
from itertools import groupby
from pathlib import Path

import pypdfium2
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

from specialists.failures import Unreadable
from specialists.sources.readers.lines import LONGEST_HEADING, Lines
from specialists.sources.readers.sentences import tidy, unwrap
from specialists.sources.text import Origin, SourceText

_SCAN_LETTERS_A_PAGE = 5  # a scanner may add page numbers


def read_pdf(path: Path, max_pages: int, *, title: str, origin: Origin, url: str | None = None) -> SourceText:
    """`title` serves if the document has none."""
    with closing(_open(path)) as document:
        if len(document) > max_pages:
            raise Unreadable(
                f"It has {len(document):,} pages, and the limit is {max_pages:,}. Send a part of it."
            )
        pages = [_text(document, index) for index in range(len(document))]
        headings = {tidy(bookmark.get_title()) for bookmark in document.get_toc()} - {""}
        title = tidy(document.get_metadata_value("Title"))[:LONGEST_HEADING] or title
    if not any(sum(map(str.isalpha, page)) > _SCAN_LETTERS_A_PAGE for page in pages):
        raise Unreadable(
            "It has no text, only pictures, as a scan has. Run text recognition (OCR) on it first."
        )
    lines = Lines()
    for number, page in enumerate(pages, 1):
        lines.turn_to(number)
        _write(page, headings, lines)
    return SourceText(title=title, origin=origin, lines=lines.finish(), url=url)


def _open(path: Path) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(path)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY):
            raise Unreadable("It is encrypted. Send a copy without a password.") from error
        raise Unreadable("It is a damaged or incomplete PDF.") from error


def _text(document: pypdfium2.PdfDocument, index: int) -> str:
    with closing(document[index]) as page, closing(page.get_textpage()) as text:
        return str(text.get_text_range())


def _write(page: str, headings: set[str], lines: Lines) -> None:
    """A PDF marks no headings, but its bookmarks name them."""
    for is_heading, group in groupby(map(tidy, page.splitlines()), key=headings.__contains__):
        if is_heading:
            for heading in group:
                lines.heading(heading)
        else:
            for paragraph in unwrap(list(group)):
                lines.paragraph(paragraph)
