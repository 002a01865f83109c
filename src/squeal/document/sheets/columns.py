"""Find the table in a grid, and give its columns: their headings as written, and their cells as text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from squeal import urls
from squeal.document.files import Unreadable
from squeal.document.sheets.grid import (
    MAX_CELLS,
    PADDING,
    SAMPLE_ROWS,
    Grid,
    Row,
    check_size,
    is_blank,
    is_url,
    mostly_urls,
)
from squeal.document.sheets.header import find_start
from squeal.wording import excerpt, snake_case

_TOTAL = re.compile(r"(?:grand )?(?:totals?|sum):?", re.IGNORECASE)


@dataclass
class Column:
    heading: str
    cells: list[str]

    def name_by_content(self, number: int) -> str:
        """Return a name for a column that has no heading, and is this one in its table."""
        return "url" if mostly_urls(islice(filter(None, self.cells), SAMPLE_ROWS)) else f"column_{number}"


def find_columns(grid: Grid, header: bool | None, notices: list[str], max_cells: int = MAX_CELLS) -> list[Column]:
    """Return the columns, which are equally long. `header` is the user's choice, if they made one."""
    filled = [index for index, row in enumerate(grid.rows) if not is_blank(row)]
    if not filled:
        raise Unreadable("it is empty")
    width = max(map(len, grid.rows))
    check_size(width, width * len(filled), max_cells)

    top = [_with_link_targets(grid, index, width) for index in filled[:SAMPLE_ROWS]]
    start, has_header = find_start(top, header, notices)
    for index in filled[:start]:
        title = " ".join(filter(None, _trimmed(grid.rows[index], width)))
        notices.append(f"row {index + 1}, above the table, was skipped: {excerpt(title)}")

    body = filled[start + has_header :]
    headings = _trimmed(grid.rows[filled[start]] if has_header else (), width)
    if has_header:
        body = _without_repeated_header(grid, filled[start], body, notices)
        _note_long_rows(grid, filled[start], body, notices)
    if body and _TOTAL.fullmatch(next(filter(None, _trimmed(grid.rows[body[-1]], width)))):
        notices.append(f"row {body[-1] + 1} looks like a row of totals; it was kept")
    columns = list(_columns(grid, headings, body))
    check_size(len(columns), len(columns) * len(body), max_cells)
    return columns


def _trimmed(row: Row, width: int) -> Row:
    return tuple(cell.strip(PADDING) for cell in row) + ("",) * (width - len(row))


def _with_link_targets(grid: Grid, index: int, width: int) -> Row:
    """Return a row with each link's target in place of its words, which tell `find_start` less."""
    cells = enumerate(_trimmed(grid.rows[index], width))
    return tuple(grid.links.get(position, {}).get(index, cell) for position, cell in cells)


def _without_repeated_header(grid: Grid, header: int, body: list[int], notices: list[str]) -> list[int]:
    """Drop the repeats that joining files end to end leaves. In a single column of words, one may be a value."""
    rows = grid.rows
    kept = [index for index in body if rows[index] != rows[header]]
    if len(kept) == len(body):
        return body
    if len(rows[header]) == 1 and not mostly_urls(rows[index][0] for index in kept[:SAMPLE_ROWS]):
        return body
    notices.append(f"rows that repeat the header were skipped: {len(body) - len(kept):,}")
    return kept


def _note_long_rows(grid: Grid, header: int, body: list[int], notices: list[str]) -> None:
    rows, width = grid.rows, len(grid.rows[header])
    for index in body:
        if len(rows[index]) > width and not is_blank(rows[index][width:]):
            notices.append(f"cells beyond the header's last got columns of their own (first in row {index + 1})")
            return


def _columns(grid: Grid, headings: Row, body: list[int]) -> Iterator[Column]:
    rows = [grid.rows[index] for index in body]
    for position, heading in enumerate(headings):
        cells = [row[position].strip(PADDING) if position < len(row) else "" for row in rows]
        if heading or any(cells):
            yield Column(heading, [_with_plain_spaces(cell) if "\xa0" in cell else cell for cell in cells])
        if links := grid.links.get(position):
            pairs = [(cell, links.get(index, "")) for index, cell in zip(body, cells, strict=True)]
            if any(target and not _spells_out(cell, target) for cell, target in pairs):
                targets = [target or (cell if is_url(cell) else "") for cell, target in pairs]
                yield Column(heading and f"{snake_case(heading)} url", targets)


def _with_plain_spaces(cell: str) -> str:
    """Make non-breaking spaces plain, since nobody would type one to search for this text."""
    return cell if is_url(cell) else cell.replace("\xa0", " ")


def _spells_out(cell: str, target: str) -> bool:
    return cell == target or (is_url(cell) and urls.normalize(cell) == target)
