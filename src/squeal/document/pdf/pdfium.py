"""Every call to PDFium. Only a worker process may import this module."""

from __future__ import annotations

import ctypes
import math
import re
import sys
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import repeat
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from squeal.document.pdf.characters import cleaned, rest_of_url
from squeal.document.pdf.model import SOFT_HYPHEN, Bookmark, Line, Link

_HEADER = b"%PDF-"
_PROPERTIES = ("Title", "Author", "Subject", "Keywords", "Creator", "Producer", "CreationDate", "ModDate")
_MARGIN = 0.18  # of a page's height. LaTeX puts its page numbers nearly that far in
_MAX_OUTLINE_DEPTH = 15

# PDFium gives a hyphen at the end of a line as U+0002, with no line break after it.
_LINE = re.compile(r"[^\s\x02](?:[^\r\n\x02]*[^\s\x02])?\x02?", re.ASCII)


class Encrypted(Exception):
    """The file cannot be read without a password or a certificate."""


class Damaged(Exception):
    """The file, or a page of it, cannot be read."""


class _Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    def holds(self, other: _Box) -> bool:
        """Return whether the middle of `other` is inside this box."""
        x, y = (other.left + other.right) / 2, (other.bottom + other.top) / 2
        return self.left <= x <= self.right and self.bottom <= y <= self.top

    def wraps_to(self, other: _Box) -> bool:
        """Return whether `other` is where text would go on after a line break."""
        return other.left < self.right and 0 < self.bottom - other.bottom < 2.5 * (self.top - self.bottom)


class File:
    def __init__(self, body: bytes) -> None:
        try:
            self._pdf = pypdfium2.PdfDocument(body[max(0, body.find(_HEADER)) :])
        except pypdfium2.PdfiumError as error:
            is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
            # PDFium does not clear its last error, so that may be another file's.
            raise Encrypted if is_locked and b"/Encrypt" in body else Damaged from error
        self.page_count = len(self._pdf)

    def close(self) -> None:
        self._pdf.close()

    def was_repaired(self) -> bool:
        return not raw.FPDF_DocumentHasValidCrossReferenceTable(self._pdf)

    def properties(self) -> dict[str, str]:
        values = {key: _text(raw.FPDF_GetMetaText, self._pdf, key.encode()) for key in _PROPERTIES}
        return {key: value for key, value in values.items() if value}

    def language(self) -> str | None:
        return _text(raw.FPDFCatalog_GetLanguage, self._pdf) or None

    def destination_names(self) -> Iterator[str]:
        for index in range(raw.FPDF_CountNamedDests(self._pdf)):
            size = ctypes.c_long()
            if raw.FPDF_GetNamedDest(self._pdf, index, None, size) and size.value > 0:
                buffer = ctypes.create_string_buffer(size.value)
                raw.FPDF_GetNamedDest(self._pdf, index, buffer, size)
                yield buffer.raw.decode("utf-16-le", "replace").rstrip("\0")

    def bookmarks(self) -> Iterator[Bookmark]:
        """Yield the entries of the outline that lead to a place in this file."""
        for entry in self._pdf.get_toc(_MAX_OUTLINE_DEPTH):
            action = raw.FPDFBookmark_GetAction(entry)
            if action and raw.FPDFAction_GetType(action) != raw.PDFACTION_GOTO:
                continue
            title, destination = _text(raw.FPDFBookmark_GetTitle, entry), entry.get_dest()
            if title and destination and (index := destination.get_index()) is not None:
                yield Bookmark(entry.level + 1, title, index + 1, *_place(destination))

    def read_page(self, number: int) -> tuple[list[Line], bool]:
        """Return a page's lines in reading order, and whether it has a picture and no text."""
        try:
            page = self._pdf[number - 1]
            try:
                lines = _Page(self._pdf, page, number).lines()
                is_blank = not any(line.text for line in lines)
                return lines, is_blank and any(True for _ in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
            finally:
                page.close()
        except pypdfium2.PdfiumError as error:
            raise Damaged from error


class _Page:
    def __init__(self, pdf: Any, page: Any, number: int) -> None:
        self._pdf, self._page, self._number = pdf, page, number
        self._text_page = page.get_textpage()
        self._handle = self._text_page.raw
        _, self._bottom, _, self._top = page.get_bbox()
        self._characters = self._read_characters()
        found = list(_LINE.finditer(self._characters))
        self._spans = [range(*match.span()) for match in found]
        self._lines = [self._line(match[0], match.start(), match.end() - 1) for match in found]

    def lines(self) -> list[Line]:
        lines = self._lines or [Line("", self._number, 0, 0, 0, 0, True, False, [])]  # a picture may have links
        annotated = list(self._annotations())
        for index, link in sorted([*self._with_anchors(annotated), *self._written_urls(annotated)], key=itemgetter(0)):
            lines[max(0, bisect_right(self._spans, index, key=attrgetter("start")) - 1)].links.append(link)
        return [line for line in lines if line.text or line.links]

    def _read_characters(self) -> str:
        """Read them one at a time, because the offsets in PDFium's text of a page are not those of its characters."""
        codes = map(raw.FPDFText_GetUnicode, repeat(self._handle), range(self._text_page.count_chars()))
        return "".join([chr(code) if code < 256 or self._is_mapped(n, code) else "\0" for n, code in enumerate(codes)])

    def _is_mapped(self, index: int, code: int) -> bool:
        """Return False for the number of a glyph, which PDFium gives where the font does not say what it means."""
        return code <= sys.maxunicode and not raw.FPDFText_HasUnicodeMapError(self._handle, index)

    def _line(self, characters: str, first: int, last: int) -> Line:
        middle = (first + last) // 2
        middle += characters[middle - first].isspace()  # the spaces that PDFium adds have no font
        matrix, x, y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetMatrix(self._handle, middle, matrix)
        raw.FPDFText_GetCharOrigin(self._handle, middle, x, y)
        size = abs(raw.FPDFText_GetFontSize(self._handle, middle)) * math.hypot(matrix.c, matrix.d)
        start, end = self._box(first), self._box(last)
        return Line(
            text=cleaned(characters) + SOFT_HYPHEN * characters.endswith(("\x02", SOFT_HYPHEN)),
            page=self._number,
            left=min(start.left, end.left),
            right=max(start.right, end.right),
            baseline=y.value,
            size=size,
            is_upright=abs(matrix.b) < abs(matrix.a) / 10,
            in_margin=min(y.value - self._bottom, self._top - y.value) < _MARGIN * (self._top - self._bottom),
            links=[],
        )

    def _box(self, index: int) -> _Box:
        left, right, bottom, top = (ctypes.c_double() for _ in range(4))
        raw.FPDFText_GetCharBox(self._handle, index, left, right, bottom, top)
        return _Box(left.value, bottom.value, right.value, top.value)

    def _annotations(self) -> Iterator[tuple[str, _Box]]:
        """Yield the reference and the area of each link that leads out of the file."""
        position, link, area = ctypes.c_int(), raw.FPDF_LINK(), raw.FS_RECTF()
        while raw.FPDFLink_Enumerate(self._page, position, ctypes.byref(link)):
            if (action := raw.FPDFLink_GetAction(link)) and (reference := self._reference(action)):
                raw.FPDFLink_GetAnnotRect(link, area)
                (left, right), (bottom, top) = sorted((area.left, area.right)), sorted((area.bottom, area.top))
                yield reference, _Box(left, bottom, right, top)

    def _reference(self, action: Any) -> str:
        if raw.FPDFAction_GetType(action) == raw.PDFACTION_URI:
            data = _filled(raw.FPDFAction_GetURIPath, self._pdf, action)
        else:
            data = _filled(raw.FPDFAction_GetFilePath, action)
        return data.decode(errors="replace").replace("\0", "").strip()

    def _with_anchors(self, annotated: list[tuple[str, _Box]]) -> list[tuple[int, Link]]:
        """Return each link with the index of a character under it. One that wraps has an annotation for each line."""
        links: list[tuple[int, Link]] = []
        for number, (reference, box) in enumerate(annotated):
            index, anchor = self._text_in(box)
            if links and annotated[number - 1][0] == reference and annotated[number - 1][1].wraps_to(box):
                index, (_, start) = links.pop()
                anchor = start + anchor if start + anchor in reference else f"{start} {anchor}".strip()
            links.append((index, Link(reference, anchor)))
        return links

    def _text_in(self, area: _Box) -> tuple[int, str]:
        """Return the index of the first character in an area, and the text there."""
        runs = []
        for line, span in zip(self._lines, self._spans, strict=True):
            if not line.is_upright or area.bottom - line.size < line.baseline < area.top:
                inside = [n for n in span if not self._characters[n].isspace() and area.holds(self._box(n))]
                runs += [slice(inside[0], inside[-1] + 1)] if inside else []
        return runs[0].start if runs else 0, cleaned(" ".join(self._characters[run] for run in runs))

    def _written_urls(self, annotated: list[tuple[str, _Box]]) -> Iterator[tuple[int, Link]]:
        """Yield the web addresses in the text that no annotation covers, each with the index of its start."""
        found = raw.FPDFLink_LoadWebLinks(self._handle)
        try:
            for number in range(raw.FPDFLink_CountWebLinks(found)):
                start, count = ctypes.c_int(), ctypes.c_int()
                raw.FPDFLink_GetTextRange(found, number, start, count)
                buffer = (ctypes.c_ushort * raw.FPDFLink_GetURL(found, number, None, 0))()
                raw.FPDFLink_GetURL(found, number, buffer, len(buffer))
                url = cleaned(bytes(buffer).decode("utf-16-le", "replace"))
                middle = self._box(start.value + count.value // 2)
                if not url.startswith("mailto:") and not any(box.holds(middle) for _, box in annotated):
                    url += rest_of_url(self._characters, start.value + count.value)
                    yield start.value, Link(url, url)
        finally:
            raw.FPDFLink_CloseWebLinks(found)


def _place(destination: Any) -> tuple[float | None, float | None]:
    """Return the left and the top of the view that a destination opens, as far as it gives them."""
    has_x, has_y, has_zoom = (ctypes.c_int() for _ in range(3))
    x, y, zoom = (ctypes.c_float() for _ in range(3))
    if raw.FPDFDest_GetLocationInPage(destination, has_x, has_y, has_zoom, x, y, zoom):
        return x.value if has_x else None, y.value if has_y else None
    match destination.get_view():
        case raw.PDFDEST_VIEW_FITH | raw.PDFDEST_VIEW_FITBH, [top]:
            return None, top or None
        case raw.PDFDEST_VIEW_FITR, [left, _, _, top]:
            return left, top
    return None, None


def _filled(function: Callable[..., int], *arguments: object) -> bytes:
    """Call a function that first tells the size of its answer, and then writes it to a buffer."""
    buffer = ctypes.create_string_buffer(function(*arguments, None, 0))
    function(*arguments, ctypes.cast(buffer, function.argtypes[-2]), len(buffer))  # type: ignore[attr-defined]
    return buffer.raw


def _text(function: Callable[..., int], *arguments: object) -> str:
    return cleaned(_filled(function, *arguments).decode("utf-16-le", "replace"))
