"""CSV, TSV and one-value-a-line text, split into cells."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager

from squeal.formats.tables.delimiter import NONE, guess_delimiter, parse_delimiter
from squeal.formats.tables.grid import PADDING, Grid, Row, Unreadable
from squeal.formats.tables.shapes import mostly_urls

_CODE_FENCE = re.compile(r"```\w*(\n.*\n)```\s*", re.DOTALL)
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t ]*$', re.IGNORECASE | re.MULTILINE)
_NOT_TABLES = {
    "HTML or XML": re.compile(r"\s*<(?:!doctype|\?xml|html|table)\b", re.IGNORECASE),
    "JSON": re.compile(r'\s*(?:\[\s*)?(?:\{\s*"[^"\n]*"\s*:|\[\s*["{])'),
}
_COMMENT = re.compile(r"(?:^|\s)#(?:\s|$)|^#")
_SAMPLE_ROWS = 200


def read_delimited(text: str, delimiter: str | None, notices: list[str]) -> Grid:
    if fenced := _CODE_FENCE.fullmatch(text):
        text = fenced[1]
    hint = _EXCEL_HINT.match(text)
    if hint:
        text = text[hint.end() :]
    with _fields_of_any_length():
        if given := delimiter or (hint and hint[1]):
            delimiter = parse_delimiter(given)
        else:
            _refuse_other_formats(text)
            delimiter = guess_delimiter(text, notices)
        try:
            rows = _split(text, delimiter)
        except csv.Error:
            rows = _split(_mend_quotes(text, delimiter, notices), delimiter)
    if "#" in text:
        rows = _list_without_comments(rows) if delimiter == NONE else _table_without_comments(rows, notices)
    return Grid(rows, point_is_decimal=delimiter != ";")


@contextmanager
def _fields_of_any_length() -> Iterator[None]:
    previous = csv.field_size_limit(2**31 - 1)
    try:
        yield
    finally:
        csv.field_size_limit(previous)


def _refuse_other_formats(text: str) -> None:
    for name, opening in _NOT_TABLES.items():
        if opening.match(text):
            raise Unreadable(f"it is {name}; a table must be CSV, TSV, xlsx or a list of URLs")


def _split(text: str, delimiter: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    return list(map(tuple, reader))


def _mend_quotes(text: str, delimiter: str, notices: list[str]) -> str:
    """`text` as strict CSV. The csv module's lenient mode would drop quotes and swallow rows unannounced."""
    end = re.escape(delimiter) + r"\n"
    padding = f"[{re.escape(PADDING.replace(delimiter, '').replace(chr(10), ''))}]*+"
    opens_with_quote = re.compile(
        rf'(?<![^{end}]) *+(?:(?P<quoted>"(?:[^"]++|"")*+"){padding}(?![^{end}])|(?P<loose>"[^{end}]*))'
    )
    loose: list[int] = []

    def line(offset: int) -> int:
        return text.count("\n", 0, offset) + 1

    def mend(field: re.Match[str]) -> str:
        if field["quoted"]:
            return field["quoted"]
        if field["loose"].count('"') % 2:
            cause = 'a quote opens a cell and is not closed at its end; write a quote inside a cell as ""'
            raise Unreadable(cause, line(field.start()))
        loose.append(field.start())
        return '"' + field["loose"].replace('"', '""') + '"'

    mended = opens_with_quote.sub(mend, text)
    if loose:
        notices.append(f"quotes that do not enclose a whole cell were kept (first on line {line(loose[0])})")
    return mended


def _table_without_comments(rows: list[Row], notices: list[str]) -> list[Row]:
    comments = [index for index, row in enumerate(rows) if len(row) == 1 and row[0].startswith("# ")]
    if comments:
        notices.append(f"comment lines were skipped (first in row {comments[0] + 1})")
    for index in comments:
        rows[index] = ()
    return rows


def _list_without_comments(rows: list[Row]) -> list[Row]:
    """Only a list of URLs has comments: in other lists, a value may well begin with "#"."""
    lines = [_COMMENT.split(row[0], 1)[0] if row and "#" in row[0] else "".join(row) for row in rows]
    values = [value for line in lines if (value := line.strip(PADDING))]
    return rows if values and not mostly_urls(values[:_SAMPLE_ROWS]) else [(line,) for line in lines]
