"""Tables as data, whatever the media type: named columns, and rows in which a missing value is None."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from squeal.document.limits import CUT_SHORT, MAX_ROWS

DASH = re.compile(r"[-‐‑‒–—―−－]{1,3}")


class Table(NamedTuple):
    number: int  # as in `cell`
    caption: str | None
    headings: list[str]  # distinct, and never empty
    rows: list[list[str | None]]
    weight: float  # how much data it holds; 0 for a table that only lays out or navigates the page
    point_is_decimal: bool | None = None  # as in `Grid`, for the table of a data file; None for that of a page


class Part(NamedTuple):
    """The rows of a table that stand under one header."""

    headings: list[str]
    rows: list[list[str]]


def join_parts(parts: Sequence[Part], warn: Callable[[str], None]) -> Part:
    """Return the rows of all parts, with a column for each heading that any of them has."""
    if len(parts) == 1:
        return parts[0]
    columns: dict[str, str] = {}  # each heading, by a name that tells it from its repeats in one header
    rows: list[dict[str, str]] = []
    for part in parts:
        names = _distinct(part.headings)
        if rows and len(columns.keys() | names) * (len(rows) + len(part.rows)) > MAX_ROWS:
            warn(CUT_SHORT)
            break
        columns.update(zip(names, part.headings, strict=True))
        rows += (dict(zip(names, row, strict=True)) for row in part.rows)
    return Part(list(columns.values()), [[row.get(name, "") for name in columns] for row in rows])


def main_table(tables: Iterable[Table]) -> Table | None:
    """Return the table that holds the most data, or None if none holds any."""
    return max((table for table in tables if table.weight), key=lambda table: table.weight, default=None)


def tables_of_cells(cells: Iterable[tuple[int, int, int, str | None, str]]) -> list[Table]:
    """Return the tables of a document that has only `cells`."""
    headings: dict[int, dict[int, str]] = {}
    grids: dict[int, dict[int, dict[int, str]]] = {}
    for number, row_no, column, heading, text in cells:
        headings.setdefault(number, {})[column] = heading or ""
        grids.setdefault(number, {}).setdefault(row_no, {})[column] = "" if DASH.fullmatch(text) else text
    tables = []
    for number, grid in grids.items():
        columns = sorted(headings[number])
        rows = [[row.get(column, "") for column in columns] for row in grid.values()]
        tables.append(tidy_table(number, None, [headings[number][column] for column in columns], rows))
    return [table for table in tables if table.rows]


def tidy_table(number: int, caption: str | None, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> Table:
    """Return a table without empty rows, repeats of its header, or columns that have neither name nor values.

    Its weight is the number of its values.
    """
    rows = [row for row in rows if any(row) and list(row) != list(headings)]
    kept = [index for index, heading in enumerate(headings) if heading or any(row[index] for row in rows)]
    names = _distinct([headings[index] or f"column_{index + 1}" for index in kept])
    values = [[row[index] or None for index in kept] for row in rows]
    return Table(number, caption, names, values, weight=sum(len(row) - row.count(None) for row in values))


def _distinct(names: Sequence[str]) -> list[str]:
    taken, repeats, result = set(names), Counter[str](), []
    for name in names:
        repeats[name] += 1
        while repeats[name] > 1 and f"{name}_{repeats[name]}" in taken:
            repeats[name] += 1
        result.append(name if repeats[name] == 1 else f"{name}_{repeats[name]}")
    return result
