"""Tell a CSV, TSV or xlsx file from other bodies, since servers often give a wrong type or none.

A name or a type that says so is believed. Without either, text must clearly be a table, and not prose, code or a log.
"""

from __future__ import annotations

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from squeal.document.files import GZIP, OLE, ZIP, gunzip_start
from squeal.document.sheets.grid import DELIMITERS, MAX_TITLE_ROWS, SAMPLE_ROWS, is_blank, shape

_TYPE = re.compile(r"[/.+-](?:csv|tsv|(?:comma|tab)-separated-values|(?:ms)?excel|xlsx?|spreadsheetml)\b")
_VAGUE_TYPE = re.compile(r"plain|html|octet|unknown|download|gzip|binary|/text|/json|/xml$|^$")
# The name may end the path or the value of a parameter, as in `?file=a.csv` and `?format=csv`.
_NAME = re.compile(r"[.=](?:csv|tsv|xls[xm]?)(?:\.gz)?(?:$|[?&;])", re.IGNORECASE)
_MARKUP_OR_JSON = re.compile(r'\s*(?:<[a-zA-Z!?]|\{|\[\s*[\[{"\d\]])')
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_WORKBOOK_STREAMS = [name.encode("utf-16-le") for name in ("Workbook", "EncryptedPackage")]
_COLUMN_NAME = re.compile(r"[^\W\d][\w.-]*")
_SENTENCE_END = re.compile(r"\w\w[.!]$|[a-z]{3}[.!?] [A-Z]")
_CODE = re.compile(r"[{}]|[\w)] ?=|^(?:#.|//|/\*|--)|\w\([^)]*$")

# These were chosen by judgement.
_SAMPLE_BYTES = 65_536
_EVEN_SHARE = 0.9  # of the rows, which must be as wide as the header
_MAX_NOTES = 3  # lines above or below a table, however short it is
_NARROW = 4  # columns; lines of other text may split into so few by chance
_MAX_HEADING_WORDS = 4  # on average, in a narrow table

Rows = Sequence[list[str]]


def is_data_file(url: str, body: bytes, essence: str) -> bool:
    """Return whether a body is meant to be a file of tables. It may yet be damaged, or in a format that is refused."""
    has_type, has_name = bool(_TYPE.search(essence)), bool(_NAME.search(url))
    if body.startswith(ZIP):
        return has_type or has_name or b"xl/work" in body
    if body.startswith(OLE):
        return has_type or has_name or any(stream in body for stream in _WORKBOOK_STREAMS)
    if has_type:
        return True
    if body.startswith(b"<") or not (has_name or _VAGUE_TYPE.search(essence)):  # which settles most bodies cheaply
        return False
    text = _sample(body)
    if _MARKUP_OR_JSON.match(text) or _TAG.search(text.lstrip().partition("\n")[0]):
        return False
    if has_name and "html" not in essence:  # a page about a file may well have the file's name
        return True
    if "\0" in text:
        return False
    return any(_is_table(_rows(text, delimiter), delimiter) for delimiter in DELIMITERS if delimiter in text)


def _sample(body: bytes) -> str:
    """Return the first lines, decoded just well enough to show their layout."""
    start = gunzip_start(body, _SAMPLE_BYTES) if body.startswith(GZIP) else body[:_SAMPLE_BYTES]
    is_utf_16 = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = start.decode("utf-16" if is_utf_16 else "utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
    return text if len(start) < _SAMPLE_BYTES else text.rpartition("\n")[0]


def _rows(text: str, delimiter: str) -> Rows:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter)
    rows = list(islice((row for row in reader if not is_blank(row)), SAMPLE_ROWS))
    if rows and (width := len(rows[0])) > _NARROW and all(map(_COLUMN_NAME.fullmatch, rows[0])):
        # Under so plain a header, a row may leave out its last cells.
        return [row + [""] * (width - len(row)) if 2 * len(row) > width else row for row in rows]
    return rows


def _is_table(rows: Rows, delimiter: str) -> bool:
    """Return whether nearly all rows below any titles are equally wide, and begin as a table does."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return False
    width = max(widths, key=lambda width: (widths[width], width))
    start = next((index for index, row in enumerate(rows) if len(row) == width and sum(map(bool, row)) > 1), len(rows))
    even = [row for row in rows[start:] if len(row) == width]
    if len(even) < 2 or start > min(MAX_TITLE_ROWS, max(_MAX_NOTES, len(even))):
        return False
    has_figures = any(all(shape(cell.strip()) for cell in column) for column in zip(*even[1:], strict=True))
    last = max(index for index, row in enumerate(rows) if len(row) == width)
    around = start + len(rows) - 1 - last
    if len(even) < _EVEN_SHARE * (last + 1 - start) or len(rows) - 1 - last > max(_MAX_NOTES, len(even) // 2):
        return False
    # A few lines that split alike, among others that do not, are chance.
    if around and len(even) < (3 if has_figures else 2 * around + 2):
        return False
    return _begins_table(even[0]) and not _is_punctuation(even, delimiter, has_figures)


def _begins_table(row: list[str]) -> bool:
    """Return whether a row is one of headings or of plain values, and not a sentence, a log entry or code."""
    cells = [cell.strip() for cell in row]
    words = [cell for cell in cells if cell and not shape(cell)]
    if any(map(_CODE.search, words)):
        return False
    if len(cells) > _NARROW or not words:
        return True
    if len(cells) == 2 and shape(cells[0]):  # as a log's time is, up to the comma before its milliseconds
        return False
    is_brief = sum(len(cell.split()) for cell in words) <= _MAX_HEADING_WORDS * len(words)
    return is_brief and not any(_SENTENCE_END.search(cell) and cell.count(" ") > 1 for cell in words)


def _is_punctuation(rows: Rows, delimiter: str, has_figures: bool) -> bool:
    """Return whether the delimiter is used as in writing: before a space, or to draw or indent."""
    if not any(row[0].strip() for row in rows):
        return True
    is_spaced = all(cell.startswith(" ") for cell in rows[0][1:] if cell)
    has_names = not any(shape(cell.strip()) for cell in rows[0])
    return is_spaced and delimiter != "\t" and not (has_figures and has_names and len(rows) > 2 and delimiter != "|")
