"""A page's tables as grids, laid out by the HTML table model."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from typing import NamedTuple, TypeAlias

from turbohtml import Element

from squeal.document.decoding import Tree
from squeal.document.limits import CUT_SHORT, MAX_ROWS
from squeal.document.visible import one_line

# The standard's own limits.
_MAX_COLSPAN = 1000
_MAX_ROWSPAN = 65534
_NUMBER = re.compile(r"\s*\+?0*(\d{1,6})", re.ASCII)

CellRow: TypeAlias = tuple[int, int, int, str | None, str]


@dataclass(eq=False, slots=True)
class Cell:
    element: Element
    text: str
    last_row: int  # within its row group


class Row(NamedTuple):
    slots: dict[int, Cell]  # by column, from 1
    in_thead: bool
    all_th: bool


def cell_rows(tree: Tree, warn: Callable[[str], None]) -> Iterator[CellRow]:
    """Take the tables out of `tree`, and yield their cells."""
    for table_no, rows in enumerate(grids(tree, warn), 1):
        yield from _data(table_no, rows)


def grids(tree: Tree, warn: Callable[[str], None]) -> Iterator[list[Row]]:
    """Take the tables out of `tree`, and give the rows of each."""
    tables = list(tree.iter_elements("table"))
    for table in tables:
        table.replace_with(Element("br"))  # so that no cell's text takes in a nested table
    layout = Layout(warn)
    return (list(layout.rows(table)) for table in tables)


def header_of(rows: list[Row]) -> list[Row]:
    """Return the leading rows that hold the columns' headings."""
    header = [row for row in rows if row.in_thead] or list(takewhile(lambda row: row.all_th, rows))
    return header if len(header) < len(rows) else []


def bare_headers(tree: Tree) -> set[int]:
    """Take the tables out of `tree`, and return the numbers of those that are only a `thead`, or one row of `th`."""
    return {
        table_no
        for table_no, rows in enumerate(grids(tree, lambda cause: None), 1)
        if rows and (all(row.in_thead for row in rows) or (len(rows) == 1 and rows[0].all_th))
    }


def _data(table_no: int, rows: list[Row]) -> Iterator[CellRow]:
    header = header_of(rows)
    above: dict[int, dict[Cell, None]] = {}  # a cell that spans header rows counts once
    for row in header:
        for column, cell in row.slots.items():
            above.setdefault(column, {})[cell] = None

    @cache
    def heading(column: int) -> str | None:
        return " / ".join(cell.text for cell in above.get(column, ()) if cell.text) or None

    for row_no, row in enumerate(rows[len(header) :], 1):
        for column in sorted(row.slots):
            yield table_no, row_no, column, heading(column), row.slots[column].text


class Layout:
    """The layout of the tables of one page. It stops when they have filled too many slots."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._slots_left = MAX_ROWS

    @property
    def is_full(self) -> bool:
        return self._slots_left <= 0

    def rows(self, table: Element) -> Iterator[Row]:
        groups = children_named(table, "thead", "tbody", "tfoot")
        thead = next((group for group in groups if group.tag == "thead"), None)
        for group in sorted(groups, key=lambda group: (group != thead, group.tag == "tfoot")):
            slots: dict[int, Cell] = {}
            for number, tr in enumerate(children_named(group, "tr")):
                if self.is_full:
                    self._warn(CUT_SHORT)
                    return
                slots = {column: cell for column, cell in slots.items() if cell.last_row >= number}
                elements = children_named(tr, "td", "th")
                self._place(elements, number, slots)
                if slots:
                    yield Row(slots, group == thead, _all_th(elements))

    def _place(self, elements: list[Element], row: int, slots: dict[int, Cell]) -> None:
        self._slots_left -= len(slots)
        column = 1
        for element in elements:
            if self.is_full:
                self._warn(CUT_SHORT)
                return
            while column in slots:
                column += 1
            width = min(_span(element, "colspan") or 1, _MAX_COLSPAN)
            height = min(_span(element, "rowspan") or _MAX_ROWSPAN, _MAX_ROWSPAN)
            cell = Cell(element, one_line(element), row + height - 1)
            for covered in range(column, column + width):
                slots.setdefault(covered, cell)
            column += width
            self._slots_left -= width


def _all_th(elements: list[Element]) -> bool:
    """Return whether the cells are all `th`, but for the empty `td` that often stands above row headers."""
    if elements and elements[0].tag == "td" and not one_line(elements[0]):
        elements = elements[1:]
    return bool(elements) and all(element.tag == "th" for element in elements)


def _span(cell: Element, attribute: str) -> int:
    match = _NUMBER.match(cell.attr(attribute) or "")
    return int(match[1]) if match else 1


def children_named(parent: Element, *tags: str) -> list[Element]:
    return [child for child in parent if isinstance(child, Element) and child.tag in tags]
