"""Read an xlsx workbook's cells as the text that a CSV file would hold. This module needs the xlsx extra."""

from __future__ import annotations

import io
import posixpath
import re
from collections.abc import Callable, Iterator
from datetime import datetime, time, timedelta
from functools import cached_property
from itertools import product
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile

import openpyxl
from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter, range_boundaries

from squeal.document.files import Unreadable
from squeal.document.sheets.grid import PADDING, Grid, check_size, is_blank

_MAX_ROWS = 1_048_576  # Excel's limit
_MAY_BE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F])_")
_TERM = r'(?:"(?:[^"]|"")*+"|\$?[A-Z]{1,3}\$?\d{1,7})'
_JOINED = rf"\s*{_TERM}(?:\s*&\s*{_TERM})*\s*"
_HYPERLINK = re.compile(rf"=\s*HYPERLINK\(({_JOINED})(?:[,;]({_JOINED})|[,;].*)?\)", re.IGNORECASE | re.DOTALL)

Position = tuple[int, int]  # row and column, from 0


class Workbook:
    def __init__(self, data: bytes, max_cells: int) -> None:
        self._data = data
        self._max_cells = max_cells
        self._formulas = self._open(data_only=False)

    @property
    def sheets(self) -> dict[str, bool]:
        """The name of each sheet, in the workbook's order, and whether it is visible."""
        return {sheet.title: sheet.sheet_state == "visible" for sheet in self._formulas.worksheets}

    def read(self, wanted: str | None, notices: list[str]) -> Grid:
        """Read the sheet named `wanted`, or else the first that is not empty. Visible sheets come first."""
        sheets = self.sheets
        names = sorted(sheets, key=lambda name: not sheets[name])
        if wanted is not None:
            for name in names:
                if name.strip().casefold() == wanted.strip().casefold():
                    return self.read_sheet(name, notices)
            raise Unreadable(f"it has no sheet {wanted!r}, only {', '.join(map(repr, names))}")
        for name in names:
            grid = self.read_sheet(name, notices)
            if not all(map(is_blank, grid.rows)):
                if others := ", ".join(repr(other) for other in names if other != name):
                    notices.append(f"sheet {name!r} was read; --sheet chooses another: {others}")
                return grid
        return Grid([])

    def read_sheet(self, name: str, notices: list[str]) -> Grid:
        cells = _Cells()
        formulas: dict[Position, str] = {}
        point_is_decimal = True
        for position, cell in _filled_cells(self._formulas[name], self._max_cells):
            if cell.data_type == "f":
                formulas[position] = str(cell.value)
            else:
                cells.put(position, _text(cell.value))
            if cell.data_type == "s" and _MAY_BE_THOUSANDS.fullmatch(str(cell.value)):
                point_is_decimal = False
        if formulas:
            self._add_formulas(name, formulas, cells, notices)
        sheet_path = self._formulas[name]._worksheet_path
        for reference, target in _attached_links(ZipFile(io.BytesIO(self._data)), sheet_path):
            for position in cells.within(reference):
                cells.link(position, target)
        return Grid(list(map(tuple, cells.rows)), cells.links, point_is_decimal)

    def _add_formulas(self, name: str, formulas: dict[Position, str], cells: _Cells, notices: list[str]) -> None:
        uncomputed = dict.fromkeys(formulas)
        for position, cell in _filled_cells(self._results[name], self._max_cells):
            if position in formulas:
                cells.put(position, _text(cell.value))
                del uncomputed[position]
        lost_links = []
        for position, formula in formulas.items():
            if link := _formula_link(formula, cells.text_at):
                target, label = link
                if position in uncomputed:
                    cells.put(position, label)
                    del uncomputed[position]
                cells.link(position, target)
            elif "HYPERLINK(" in formula.upper():
                lost_links.append(position)
        if uncomputed:
            first = _reference(next(iter(uncomputed)))
            notices.append(f"formulas with no saved result are NULL (first in {first}); save the file in Excel")
        if lost_links:
            first = _reference(lost_links[0])
            notices.append(f"HYPERLINK() formulas that compute their target kept only their text (first in {first})")

    @cached_property
    def _results(self) -> Any:
        """openpyxl gives either formulas or their saved results, so a sheet with formulas is read twice."""
        return self._open(data_only=True)

    def _open(self, *, data_only: bool) -> Any:
        return openpyxl.load_workbook(io.BytesIO(self._data), read_only=True, data_only=data_only, keep_links=False)


class _Cells:
    def __init__(self) -> None:
        self.rows: list[list[str]] = []
        self.links: dict[int, dict[int, str]] = {}

    def get(self, position: Position) -> str:
        row, column = position
        return self.rows[row][column] if 0 <= row < len(self.rows) and column < len(self.rows[row]) else ""

    def put(self, position: Position, text: str) -> None:
        row, column = position
        while len(self.rows) <= row:
            self.rows.append([])
        cells = self.rows[row]
        cells += [""] * (column + 1 - len(cells))
        cells[column] = text

    def link(self, position: Position, target: str) -> None:
        target = target.strip(PADDING)
        # A target that begins with "#" is another cell.
        if target and not target.startswith("#"):
            row, column = position
            self.links.setdefault(column, {})[row] = target
            self.put(position, self.get(position).strip(PADDING) or target)

    def text_at(self, reference: str) -> str:
        row, column = coordinate_to_tuple(reference.replace("$", "").upper())
        return self.get((row - 1, column - 1))

    def within(self, reference: str) -> Iterator[Position]:
        """Yield the cells of a range such as A2:B9 that show something."""
        left, top, right, bottom = range_boundaries(reference)
        for row in range((top or 1) - 1, min(bottom or _MAX_ROWS, len(self.rows))):
            width = len(self.rows[row])
            yield from filter(self.get, product([row], range((left or 1) - 1, min(right or width, width))))


def _filled_cells(sheet: Any, max_cells: int) -> Iterator[tuple[Position, Any]]:
    sheet.reset_dimensions()  # some programs declare too small a size, which would cut the table short
    seen = 0
    for row, cells in enumerate(sheet.iter_rows()):
        if row >= _MAX_ROWS:
            raise Unreadable(f"it has more than the {_MAX_ROWS:,} rows that a sheet can hold")
        seen += len(cells)
        check_size(0, seen, max_cells)
        for column, cell in enumerate(cells):
            # "str" is a formula's saved text, which counts even when it is empty.
            if cell.value is not None or cell.data_type == "str":
                yield (row, column), cell


def _text(value: object) -> str:
    match value:
        case str():
            text = _ESCAPED_CONTROL.sub(lambda match: chr(int(match[1], 16)), value)
            return text.replace("\r\n", "\n")
        case None:
            return ""
        case bool():
            return str(value).upper()
        case float() if value.is_integer() and abs(value) < 2**53:
            return str(int(value))
        case datetime() if value.time() == time.min:
            return value.date().isoformat()
        case timedelta():
            minutes, seconds = divmod(abs(round(value.total_seconds())), 60)
            return f"{'-' if value.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def _reference(position: Position) -> str:
    return f"{get_column_letter(position[1] + 1)}{position[0] + 1}"


def _attached_links(archive: ZipFile, sheet_path: str) -> Iterator[tuple[str, str]]:
    """Yield (cell or range, target) for each link out of the workbook. openpyxl's streaming reader gives none."""
    folder, name = posixpath.split(sheet_path)
    relations_path = f"{folder}/_rels/{name}.rels"
    if relations_path not in archive.namelist():
        return
    targets = {
        relation.get("Id"): relation.get("Target", "")
        for relation in ElementTree.fromstring(archive.read(relations_path))
        if relation.get("Type", "").endswith("/hyperlink")
    }
    if not targets:
        return
    with archive.open(sheet_path) as source:
        for _, element in ElementTree.iterparse(source):
            if element.tag.endswith("}hyperlink"):
                key = next((value for name, value in element.items() if name.endswith("}id")), None)
                if target := targets.get(key):
                    # Excel keeps a URL's fragment apart from the rest.
                    fragment = element.get("location")
                    yield element.attrib["ref"], f"{target}#{fragment}" if fragment else target
            element.clear()


def _formula_link(formula: str, text_at: Callable[[str], str]) -> tuple[str, str] | None:
    """Return the target and label of a HYPERLINK() whose arguments are strings and cells joined by &."""
    match = _HYPERLINK.fullmatch(formula)
    if not match:
        return None

    def evaluate(joined: str | None) -> str:
        terms = re.findall(_TERM, joined or "", re.IGNORECASE)
        return "".join(term[1:-1].replace('""', '"') if term[0] == '"' else text_at(term) for term in terms)

    return evaluate(match[1]), evaluate(match[2])
