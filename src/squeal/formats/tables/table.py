"""Turn a grid of text into named, typed columns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from squeal.document.sheets.columns import Column, find_columns
from squeal.document.sheets.grid import Grid
from squeal.document.sheets.numbers import Cell, type_column
from squeal.formats.names import sql_name
from squeal.wording import distinct, excerpt, snake_case

_LONGEST_HEADING = 200


@dataclass
class Table:
    columns: list[str]
    types: list[str]  # INTEGER, REAL or TEXT
    rows: list[tuple[Cell, ...]]
    notices: list[str]  # whatever was guessed, renamed or left out


def build_table(grid: Grid, header: bool | None, notices: list[str]) -> Table:
    columns = find_columns(grid, header, notices)
    names = _names(columns, notices)
    typed = [
        type_column(name, column.cells, grid.point_is_decimal, notices)
        for name, column in zip(names, columns, strict=True)
    ]
    rows = list(zip(*(values for _, values in typed), strict=True))
    return Table(names, [sql_type for sql_type, _ in typed], rows, notices)


def _names(columns: Sequence[Column], notices: list[str]) -> list[str]:
    plain = [snake_case(column.heading[:_LONGEST_HEADING]) for column in columns]
    wanted = [
        sql_name(name) if name else column.name_by_content(number)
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
