"""Finds where a table starts, below any titles, and whether its first row names the columns."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median_high

from squeal.formats.tables.grid import Row
from squeal.formats.tables.shapes import is_url, mostly_urls, names_urls, shape

_YEAR = re.compile(r"(?:19|20)\d\d")
_MOST_TITLES = 30


def find_start(rows: Sequence[Row], header: bool | None, notices: list[str]) -> tuple[int, bool]:
    """The index of the table's first row among the first `rows` of a file, and whether it is a header.

    The rows are trimmed, equally long and not blank. `header` is the user's word, if they gave one.
    """
    if header is False:
        return 0, False
    start = _first_full_row(rows)
    shapes = _column_shapes(rows[start + 1 :] or rows[start:])
    if _is_data(rows[start], shapes):
        while start and _is_data(rows[start - 1], shapes) and not _is_remark(rows[start - 1]):
            start -= 1
        if start and (header or _may_be_partial_header(rows[start - 1])):
            return start - 1, True
        if not header and sum(map(bool, rows[start])) > 1:
            notices.append("the first row looks like data; if it names the columns, pass --header")
        return start, bool(header)
    if not header and not any(shapes) and not any(map(names_urls, rows[start])):
        notices.append("the first row was taken as the column names; if it is data, pass --no-header")
    return start, True


def _first_full_row(rows: Sequence[Row]) -> int:
    """The first row that spans the table as no title does; in a single column, the first URL."""
    top = list(enumerate(rows[:_MOST_TITLES]))
    spreads = [filled for row in rows if len(filled := _filled(row)) > 1]
    if not spreads:
        return _first_of_urls(["".join(row) for row in rows])
    usual_count = median_high(map(len, spreads))
    usual_end = median_high(filled[-1] for filled in spreads)

    def is_full(row: Row) -> bool:
        filled = _filled(row)
        return len(filled) > 1 and (filled[-1] >= usual_end or len(filled) > max(2, usual_count / 2))

    full = [index for index, row in top if is_full(row)]
    return next((index for index in full if not _is_remark(rows[index])), 0)


def _first_of_urls(cells: Sequence[str]) -> int:
    """One URL among other values does not make titles of those above it."""
    first = next((index for index, cell in enumerate(cells[:_MOST_TITLES]) if is_url(cell)), 0)
    return first if mostly_urls(cells) or all("://" in cell for cell in cells[first:]) else 0


def _filled(row: Row) -> list[int]:
    return [index for index, cell in enumerate(row) if cell]


def _is_remark(row: Row) -> bool:
    """Whether `row` is a comment, or a label with its value, such as "Exported:" and a date."""
    first, *others = filter(None, row)
    if first.endswith(":"):
        return len(others) <= 1 and not any(cell.endswith(":") for cell in others)
    return bool(re.match(r"#+ (?!of )", first)) and not any(map(names_urls, row))


def _column_shapes(rows: Sequence[Row]) -> list[str | None]:
    counts = (Counter(shape(cell) for cell in column if cell) for column in zip(*rows, strict=True))
    return [max(count, key=lambda kind: (count[kind], bool(kind)), default=None) for count in counts]


def _is_data(row: Row, shapes: Sequence[str | None]) -> bool:
    if any(is_url(cell) and "://" in cell for cell in row):
        return True
    telling = [(cell, usual) for cell, usual in zip(row, shapes, strict=True) if cell and usual]
    if any(shape(cell) == usual == "url" for cell, usual in telling):
        return True
    if len(telling) > 1 and all(_YEAR.fullmatch(cell) for cell, _ in telling):
        return False
    return bool(telling) and all(shape(cell) == usual for cell, usual in telling)


def _may_be_partial_header(row: Row) -> bool:
    """Whether a short row just above the data names some of the columns, or is only a title."""
    names = list(filter(None, row))
    return not _is_remark(row) and (len(names) > 1 or " " not in names[0] or names_urls(names[0]))
