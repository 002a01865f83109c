"""Find where a table starts, below any titles, and whether its first row names the columns."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median_high

from squeal.document.sheets.grid import MAX_TITLE_ROWS, Row, is_url, is_url_heading, mostly_urls, shape

HEADER_ASSUMED = "the first row was taken as the column names; if it is data, pass --no-header"

_YEAR = re.compile(r"(?:19|20)\d\d")


def find_start(rows: Sequence[Row], header: bool | None, notices: list[str]) -> tuple[int, bool]:
    """Return the index of the table's first row among the first `rows` of a file, and whether it is a header.

    The rows are trimmed, equally long and not blank. `header` is the user's choice, if they made one.
    """
    if header is False:
        return 0, False
    start = _first_full_row(rows)
    shapes = _column_shapes(rows[start + 1 :] or rows[start:])
    if _is_data(rows[start], shapes):
        while start and _is_data(rows[start - 1], shapes) and not _is_annotation(rows[start - 1]):
            start -= 1
        if start and (header or _may_be_partial_header(rows[start - 1])):
            return start - 1, True
        if not header and sum(map(bool, rows[start])) > 1:
            notices.append("the first row looks like data; if it names the columns, pass --header")
        return start, bool(header)
    if not header and not any(shapes) and not any(map(is_url_heading, rows[start])):
        notices.append(HEADER_ASSUMED)
    return start, True


def _first_full_row(rows: Sequence[Row]) -> int:
    """Find the first row that spans the table as no title does; in a single column, the first URL."""
    filled_columns = [filled for row in rows if len(filled := _filled(row)) > 1]
    if not filled_columns:
        return _first_of_urls(["".join(row) for row in rows])
    usual_count = median_high(map(len, filled_columns))
    usual_end = median_high(filled[-1] for filled in filled_columns)

    def is_full(row: Row) -> bool:
        filled = _filled(row)
        return len(filled) > 1 and (filled[-1] >= usual_end or len(filled) > max(2, usual_count / 2))

    full = [index for index, row in enumerate(rows[:MAX_TITLE_ROWS]) if is_full(row)]
    return next((index for index in full if not _is_annotation(rows[index])), 0)


def _first_of_urls(cells: Sequence[str]) -> int:
    """Return the row at which a column's URLs begin, or 0 if they are only a few among other values."""
    first = next((index for index, cell in enumerate(cells[:MAX_TITLE_ROWS]) if is_url(cell)), 0)
    return first if mostly_urls(cells) or all("://" in cell for cell in cells[first:]) else 0


def _filled(row: Row) -> list[int]:
    return [index for index, cell in enumerate(row) if cell]


def _is_annotation(row: Row) -> bool:
    """Tell whether `row` is a comment, or a label with its value, such as "Exported:" and a date."""
    first, *others = filter(None, row)
    if first.endswith(":"):
        return len(others) <= 1 and not any(cell.endswith(":") for cell in others)
    return bool(re.match(r"#+ (?!of )", first)) and not any(map(is_url_heading, row))


def _column_shapes(rows: Sequence[Row]) -> list[str | None]:
    counts = (Counter(shape(cell) for cell in column if cell) for column in zip(*rows, strict=True))
    return [max(count, key=lambda kind: (count[kind], bool(kind)), default=None) for count in counts]


def _is_data(row: Row, shapes: Sequence[str | None]) -> bool:
    if any(is_url(cell) and "://" in cell for cell in row):
        return True
    shaped = [(cell, usual) for cell, usual in zip(row, shapes, strict=True) if cell and usual]
    if any(shape(cell) == usual == "url" for cell, usual in shaped):
        return True
    if len(shaped) > 1 and all(_YEAR.fullmatch(cell) for cell, _ in shaped):
        return False
    return bool(shaped) and all(shape(cell) == usual for cell, usual in shaped)


def _may_be_partial_header(row: Row) -> bool:
    """Tell whether a short row just above the data names some of the columns, or is only a title."""
    names = list(filter(None, row))
    return not _is_annotation(row) and (len(names) > 1 or " " not in names[0] or is_url_heading(names[0]))
