"""Take everything out of a PDF in one pass. This runs in a worker process."""

from __future__ import annotations

import re
from contextlib import closing
from typing import TYPE_CHECKING

from squeal.document.pdf import layout, outline
from squeal.document.pdf.model import Extract, Line
from squeal.document.visible import shorten

if TYPE_CHECKING:
    from squeal.document.pdf.pdfium import File

ENCRYPTED = "the PDF is encrypted, and needs a password"
DAMAGED = "the PDF is damaged"
PARTLY_DAMAGED = "the PDF is damaged or cut short, so some of its text may be missing"
SCAN = "the PDF has no text: it may be a scan, which needs OCR"
MOSTLY_SCAN = "most pages of the PDF are pictures with no text: it may be a scan, which needs OCR"

# What programs write as the title when the author gave none.
_JUNK_TITLE = re.compile(
    r"""(?ix) microsoft\ (?:word|powerpoint|excel)\ -\ .* | [a-z]:\\.* | /\S+ | [\W\d_]*
    | .*\.(?:docx?|rtf|odt|pptx?|xlsx?|pdf|e?ps|dvi|tex|indd|qx[dp]|fm|cdr|ai|txt|html?|tiff?|jpe?g|png|tmp)
    | \(?(?:untitled(?:\ document)?|no\ title|title|unknown|unspecified|anonymous|none|document|slide|layout|print
        |(?:powerpoint\ )?presentation|about:blank|unbenannt|sans\ titre|sin\ título)\)?[\ -]?\d*"""
)


def extract(body: bytes) -> bytes:
    from squeal.document.pdf import pdfium

    try:
        with closing(pdfium.File(body)) as file:
            return _read(file, is_whole=b"%%EOF" in body[-2048:]).to_bytes()
    except pdfium.Encrypted:
        return Extract.of_failure(ENCRYPTED, is_damaged=False).to_bytes()
    except pdfium.Damaged:
        return Extract.of_failure(DAMAGED).to_bytes()


def _read(file: File, is_whole: bool) -> Extract:
    pages, pictures, lost = _read_pages(file)
    has_text = any(line.text for page in pages for line in page)
    # Many sound files need their index of objects rebuilt, so that alone is no sign of loss.
    is_cut = bool(lost) or (file.was_repaired() and (not is_whole or pages.count([]) > pictures))
    if is_cut and not has_text and not pictures:
        return Extract.of_failure(DAMAGED)
    is_mostly_scan = pictures > file.page_count / 2
    problem = SCAN if not has_text else PARTLY_DAMAGED if is_cut else MOSTLY_SCAN if is_mostly_scan else None

    outline.mark_sections(pages, file.bookmarks())
    layout.mark_running_heads(pages)
    lines = [line for page in pages for line in page]
    joiner, properties = layout.Joiner(lines), file.properties()
    title: str | None = shorten(properties.get("Title", ""))
    if _JUNK_TITLE.fullmatch(title or ""):
        title = layout.largest_text(pages[0], joiner)
    return Extract(
        file.page_count,
        list(layout.blocks(lines, joiner)),
        list(file.destination_names()),
        properties,
        title and shorten(title),
        file.language(),
        problem,
    )


def _read_pages(file: File) -> tuple[list[list[Line]], int, int]:
    """Return the lines of each page, the number of pages that are only pictures, and the number that are lost."""
    from squeal.document.pdf.pdfium import Damaged

    pages, pictures, lost = [], 0, 0
    for number in range(1, file.page_count + 1):
        try:
            lines, is_picture = file.read_page(number)
        except Damaged:
            lines, is_picture, lost = [], False, lost + 1
        pages.append(lines)
        pictures += is_picture
    return pages, pictures, lost
