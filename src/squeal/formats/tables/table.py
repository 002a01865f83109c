"""Turn a grid of text into named, typed columns."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from squeal import urls
from squeal.formats.files import Unreadable, excerpt
from squeal.formats.names import snake_case, sql_name
from squeal.formats.tables.grid import PADDING, SAMPLE_ROWS, Grid, Row, check_size, is_blank, is_url, mostly_urls
from squeal.formats.tables.header import find_start
from squeal.formats.tables.numbers import Cell, type_column
from squeal.wording import distinct

_TOTAL = re.compile(r"(?:grand )?(?:totals?|sum):?", re.IGNORECASE)
_LONGEST_HEADING = 200


@dataclass
class Table:
    columns: list[str]
    types: list[str]  # INTEGER, REAL or TEXT
    rows: list[tuple[Cell, ...]]
    notices: list[str]  # whatever was guessed, renamed or left out


@dataclass
class _Column:
    heading: str
    cells: list[str]


def build_table(grid: Grid, header: bool | None, notices: list[str]) -> Table:
    filled = [index for index, row in enumerate(grid.rows) if not is_blank(row)]
    if not filled:
        raise Unreadable("it is empty")
    width = max(map(len, grid.rows))
    check_size(width, width * len(filled))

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
    check_size(len(columns), len(columns) * len(body))

    names = _names(columns, notices)
    typed = [
        type_column(name, column.cells, grid.point_is_decimal, notices)
        for name, column in zip(names, columns, strict=True)
    ]
    rows = list(zip(*(values for _, values in typed), strict=True))
    return Table(names, [sql_type for sql_type, _ in typed], rows, notices)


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


def _columns(grid: Grid, headings: Row, body: list[int]) -> Iterator[_Column]:
    rows = [grid.rows[index] for index in body]
    for position, heading in enumerate(headings):
        cells = [row[position].strip(PADDING) if position < len(row) else "" for row in rows]
        if heading or any(cells):
            yield _Column(heading, [_with_plain_spaces(cell) if "\xa0" in cell else cell for cell in cells])
        if links := grid.links.get(position):
            pairs = [(cell, links.get(index, "")) for index, cell in zip(body, cells, strict=True)]
            if any(target and not _spells_out(cell, target) for cell, target in pairs):
                targets = [target or (cell if is_url(cell) else "") for cell, target in pairs]
                yield _Column(heading and f"{snake_case(heading)} url", targets)


def _with_plain_spaces(cell: str) -> str:
    """Make non-breaking spaces plain, since nobody would type one to search for this text."""
    return cell if is_url(cell) else cell.replace("\xa0", " ")


def _spells_out(cell: str, target: str) -> bool:
    return cell == target or (is_url(cell) and urls.normalize(cell) == target)


def _names(columns: Sequence[_Column], notices: list[str]) -> list[str]:
    plain = [snake_case(column.heading[:_LONGEST_HEADING]) for column in columns]
    wanted = [
        sql_name(name) if name else _name_by_content(column, number)
        for number, (name, column) in enumerate(zip(plain, columns, strict=True), 1)
    ]
    # A name from the file has first claim over one that was made up.
    order = sorted(range(len(columns)), key=lambda index: not plain[index])
    by_index = dict(zip(order, distinct([wanted[index] for index in order]), strict=True))
    names = [by_index[index] for index in range(len(columns))]
    for column, expected, first_choice, name in zip(columns, plain, wanted, names, strict=True):
        if column.heading and name != expected:
            reason = "the name is taken" if name != first_choice else "SQL would need quotes around it"
            notices.append(f"column {excerpt(column.heading)} is called {name}: {reason}")
    return names


def _name_by_content(column: _Column, number: int) -> str:
    return "url" if mostly_urls(islice(filter(None, column.cells), SAMPLE_ROWS)) else f"column_{number}"
