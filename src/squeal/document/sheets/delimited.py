"""Split CSV, TSV and one-value-a-line text into cells.

The delimiter is not left to `csv.Sniffer`, which splits a list of URLs at their commas and is misled by title rows.
"""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from itertools import dropwhile, islice

from squeal.document.files import Unreadable
from squeal.document.sheets.grid import (
    DELIMITERS,
    PADDING,
    SAMPLE_ROWS,
    Grid,
    Row,
    is_blank,
    is_url,
    is_url_heading,
    mostly_urls,
)

_NONE = "\0"  # decoding lets no NUL through, so splitting at it leaves lines whole

_BY_NAME = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " ", "none": _NONE}
_SAMPLE_CHARACTERS = 1_000_000
_CODE_FENCE = re.compile(r"```\w*(\n.*\n)```\s*", re.DOTALL)
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t ]*$', re.IGNORECASE | re.MULTILINE)
_NOT_TABLES = {
    "HTML or XML": re.compile(r"\s*<(?:!doctype|\?xml|html|table)\b", re.IGNORECASE),
    "JSON": re.compile(r'\s*(?:\[\s*)?(?:\{\s*"[^"\n]*"\s*:|\[\s*["{])'),
}
_COMMENT = re.compile(r"(?:^|\s)#(?:\s|$)|^#")

Rows = Sequence[list[str]]


def read_delimited(text: str, delimiter: str | None, notices: list[str]) -> Grid:
    if fenced := _CODE_FENCE.fullmatch(text):
        text = fenced[1]
    hint = _EXCEL_HINT.match(text)
    if hint:
        text = text[hint.end() :]
    previous_limit = csv.field_size_limit(2**31 - 1)
    try:
        given = delimiter or (hint and hint[1])
        delimiter = _parse_delimiter(given) if given else _guess_delimiter(text, notices)
        try:
            rows = _split(text, delimiter)
        except csv.Error:
            rows = _split(_repair_quotes(text, delimiter, notices), delimiter)
    finally:
        csv.field_size_limit(previous_limit)
    if "#" in text:
        rows = _list_without_comments(rows) if delimiter == _NONE else _table_without_comments(rows, notices)
    return Grid(rows, point_is_decimal=delimiter != ";")


def _split(text: str, delimiter: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    return list(map(tuple, reader))


def _repair_quotes(text: str, delimiter: str, notices: list[str]) -> str:
    """Rewrite `text` as strict CSV. The csv module's lenient mode would silently drop quotes and swallow rows."""
    end = re.escape(delimiter) + r"\n"
    padding = f"[{re.escape(PADDING.replace(delimiter, '').replace(chr(10), ''))}]*+"
    opens_with_quote = re.compile(
        rf'(?<![^{end}]) *+(?:(?P<quoted>"(?:[^"]++|"")*+"){padding}(?![^{end}])|(?P<loose>"[^{end}]*))'
    )
    loose: list[int] = []

    def line(offset: int) -> int:
        return text.count("\n", 0, offset) + 1

    def repair(field: re.Match[str]) -> str:
        if field["quoted"]:
            return field["quoted"]
        if field["loose"].count('"') % 2:
            cause = 'a quote opens a cell and is not closed at its end; write a quote inside a cell as ""'
            raise Unreadable(cause, line(field.start()))
        loose.append(field.start())
        return '"' + field["loose"].replace('"', '""') + '"'

    repaired = opens_with_quote.sub(repair, text)
    if loose:
        notices.append(f"quotes that do not enclose a whole cell were kept (first on line {line(loose[0])})")
    return repaired


def _table_without_comments(rows: list[Row], notices: list[str]) -> list[Row]:
    comments = [index for index, row in enumerate(rows) if len(row) == 1 and row[0].startswith("# ")]
    if comments:
        notices.append(f"comment lines were skipped (first in row {comments[0] + 1})")
    for index in comments:
        rows[index] = ()
    return rows


def _list_without_comments(rows: list[Row]) -> list[Row]:
    """Drop the comments of a list of URLs. In other lists, a value may well begin with "#"."""
    lines = [_COMMENT.split(row[0], 1)[0] if row and "#" in row[0] else "".join(row) for row in rows]
    values = [value for line in lines if (value := line.strip(PADDING))]
    return rows if values and not mostly_urls(values[:SAMPLE_ROWS]) else [(line,) for line in lines]


def _parse_delimiter(given: str) -> str:
    delimiter = _BY_NAME.get(given.lower(), given)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise Unreadable(f"{given!r} cannot be a delimiter: give one character, tab or none")
    return delimiter


def _guess_delimiter(text: str, notices: list[str]) -> str:
    for name, opening in _NOT_TABLES.items():
        if opening.match(text):
            raise Unreadable(f"it is {name}; a table must be CSV, TSV, xlsx or a list of URLs")
    samples = {candidate: _sample(text, candidate) for candidate in DELIMITERS}
    for delimiter in sorted(samples, key=lambda candidate: _regularity(samples[candidate]), reverse=True):
        rows = samples[delimiter]
        if _is_table(rows, delimiter):
            return delimiter
        if _splits_evenly(rows):
            notices.append(f"every line was split at {delimiter!r}; if that is part of the URLs, pass --delimiter none")
            return delimiter
    return _NONE


def _sample(text: str, delimiter: str) -> Rows:
    reader = csv.reader(io.StringIO(text[:_SAMPLE_CHARACTERS]), delimiter=delimiter, skipinitialspace=True)
    rows = (row for row in reader if not is_blank(row) and not _is_comment(row))
    return list(islice(rows, SAMPLE_ROWS))


def _is_comment(row: list[str]) -> bool:
    """A comment's commas say nothing about the table, but a header may read "#,url" or "# url,title"."""
    if not re.match(r"\s*#.", row[0]):
        return False
    names = [cell.strip("# ").lower() for cell in row]
    return not (len(names) > 1 and "url" in names and all(map(str.isidentifier, names)))


def _regularity(rows: Rows) -> tuple[float, int]:
    """Return the share of rows that split into the same number of cells, and that number."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count / len(rows), width) for width, count in widths.items()), default=(0, 0))


def _is_table(rows: Rows, delimiter: str) -> bool:
    """Tell whether the rows show that `delimiter` separates cells, and does not just occur in some values."""
    split = [row for row in rows if len(row) > 1]
    if not split:
        return False
    start = rows.index(split[0])
    urls = list(dropwhile(lambda row: not is_url(row[0].strip(PADDING)), rows))
    if len(rows) - len(urls) <= start:
        # No header splits, so only the data rows can decide.
        clear = sum(not _may_be_one_url(row, delimiter) for row in urls if len(row) > 1)
        return 2 * clear >= len(urls) or (clear > 0 and (delimiter == "\t" or len(split) == len(urls)))
    if len(rows) == 1 or any(map(is_url_heading, split[0])):
        return True
    return len(split) > 1 and 2 * len(split) > len(rows) - start


def _may_be_one_url(row: list[str], delimiter: str) -> bool:
    if any(cell.startswith(("http://", "https://")) for cell in row[1:]) and "?" not in row[0]:
        return False
    return not re.search(r"\s", delimiter.join(row).partition(" #")[0].strip(" ")) and "/" in row[0]


def _splits_evenly(rows: Rows) -> bool:
    """Tell whether all rows below any titles split alike, as the commas inside URLs seldom do."""
    table = list(dropwhile(lambda row: len(row) == 1 and not is_url(row[0]) and not is_url_heading(row[0]), rows))
    return len(table) > 1 and len(table[0]) > 1 and all(len(row) == len(table[0]) for row in table)
