"""Read HTML tables as data: find each one's header and sections, and tell data from layout."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby, takewhile

from turbohtml import Element

from squeal.document.aria_tables import ARIA_TABLE, rewrite_aria_tables
from squeal.document.cell_values import (
    is_filter,
    is_unlinked_mark,
    is_wholly,
    plain_text,
    shown_value,
    starts_with_label,
    takes_no_place,
)
from squeal.document.cells import Cell, Row, grids
from squeal.document.decoding import Tree
from squeal.document.footnotes import remove_marks
from squeal.document.limits import CUT_SHORT, MAX_CHARACTERS, MAX_ROWS
from squeal.document.tables import Part, Table, join_parts, tidy_table
from squeal.document.visible import HEADINGS, label, one_line

_FIGURE = re.compile(r"\W{0,3}\d")
_YEAR = re.compile(r"(?:19|20)\d\d")
_COLUMN_NAME = re.compile(
    r"(?:\w+ )?(?:name|title|description|type|category|status|date|year|country|city|address|e-?mail|phone|notes?)",
    re.IGNORECASE,
)
_TOTAL = re.compile(r"total|\bsum\b", re.IGNORECASE)
_ROW_PLACE = re.compile(r"(?<!\S)\S*(?:first|last|odd|even|active|selected|current|highlight)\S*")

_FRAME = "nav, [role=navigation], body > header, body > footer"
_NAVIGATION = re.compile(r"(?<![a-z])(?:nav(?:box|bar|igation|header|footer)?|menu|toc|pager|pagination)(?![a-z])")
_ASIDE = re.compile(r"infobox|sidebar|calendar")
_PAGE_PARTS = "h1, h2, h3, form:has(input[type=text], input[type=search])"

# Round figures, which only have to put these kinds of table in order.
_ASIDE_WEIGHT = 0.1
_HEADERLESS_WEIGHT = 0.4
_MANY_ROWS = 10  # more than a layout has, even if the cells hold headings or other tables
_LONGEST_VALUE = 1000  # characters; a table without a header whose text is mostly in longer cells lays out a page


def has_tables(tree: Tree) -> bool:
    return tree.select_one(f"table, {ARIA_TABLE}") is not None


def read_tables(tree: Tree, warn: Callable[[str], None]) -> list[Table]:
    """Take the tables out of `tree`, and return those that have rows."""
    by_role = rewrite_aria_tables(tree, warn)
    remove_marks(tree)
    for mark in list(filter(is_unlinked_mark, tree.select("table sup"))):
        mark.extract()
    for hidden in list(filter(takes_no_place, tree.iter_elements(("td", "th")))):
        if not hidden.select_one("table"):  # tables keep their numbers
            hidden.extract()
    elements = list(tree.iter_elements("table"))
    # `cell` has only the real tables, and they keep the numbers that they have there.
    numbers = {element: number for number, element in enumerate(sorted(elements, key=by_role.__contains__), 1)}
    captions, places = _captions(tree), list(map(_weight_of_place, elements))
    outer = {element.parent.closest("table") for element in elements if isinstance(element.parent, Element)}
    nested = {element.closest("td, th"): element for element in reversed(elements)}
    tables, slots, characters = [], 0, 0
    lone_header: list[Row] = []
    for element, place, rows in zip(elements, places, grids(tree, warn), strict=True):
        for cell in {cell for row in rows for cell in row.slots.values()}:
            cell.text = shown_value(cell)
            if not cell.text and cell.element in nested and (rows[0].all_th or rows[0].in_thead):
                cell.text = one_line(nested[cell.element])  # under a header, an inner table only lays out a value
        slots += len(rows) * max((max(row.slots) for row in rows), default=0)
        characters += sum(len(cell.text) for row in rows for cell in row.slots.values())
        if slots > MAX_ROWS or characters > MAX_CHARACTERS:
            warn(CUT_SHORT)
            break
        grid = _Grid(rows)
        # A header that stays in view while the rows scroll is often a table of its own.
        if lone_header and rows and not grid.header and lone_header[-1].slots.keys() == rows[0].slots.keys():
            grid = _Grid([*lone_header, *rows])
        lone_header = rows if all(row.all_th for row in rows) and not grid.body else []
        caption = _caption(element) or grid.title or captions[element]
        table = tidy_table(numbers[element], caption, *grid.values(warn))
        weight = table.weight * place * grid.weight(element in outer or element.select_one(_PAGE_PARTS) is not None)
        tables.append(table._replace(weight=weight))
    return sorted((table for table in tables if table.rows), key=lambda table: table.number)


class _Grid:
    """A table's rows, divided into a title, a header and a body."""

    def __init__(self, rows: list[Row]) -> None:
        rows = [row for row in rows if any(cell.text for cell in row.slots.values())]
        self._columns = _own_columns(rows)
        banners = list(takewhile(self._is_banner, rows))
        rest = rows[len(banners) :]
        while rest and self._is_banner(rest[-1]):  # notes and sources
            rest.pop()
        self.header = self._header(rest)
        self.body = rest[len(self.header) :]
        if banners and self._opens_first_section(banners[-1]):
            self.body.insert(0, banners.pop())
        self.title = _first(banners[0]).text if banners else None
        self._drop_repeated_headings()

    def values(self, warn: Callable[[str], None]) -> Part:
        """Return the headings and the rows. Banners that divide the body become a last column."""
        parts, section = [], ""
        sections: list[str] = []
        for header, body in self._divided():
            header_texts = {tuple(self._texts(row)) for row in header}
            rows = []
            for row in body:
                if not self._is_banner(row):
                    if tuple(texts := self._texts(row)) not in header_texts:
                        rows.append(texts)
                        sections.append("" if section and _first(row).element.closest("tfoot") else section)
                elif row.all_th or self._is_banner(self.body[0]):
                    section = plain_text(_first(row))
                else:  # a remark between rows
                    rows.append([plain_text(_first(row)), *[""] * (len(self._columns) - 1)])
                    sections.append(section)
            parts.append(Part(self._headings(header), rows))
        headings, rows = join_parts(parts, warn)
        with_sections = [[*row, name] for row, name in zip(rows, sections, strict=False)]
        return Part([*headings, "section" if section else ""], with_sections)

    def weight(self, holds_page_parts: bool) -> float:
        """Return how far the table's shape is that of data, from 0 to 1."""
        if self.header:
            return 1
        cells = {cell for row in self.body for cell in row.slots.values() if cell.text}
        lengths = [len(cell.text) for cell in cells]
        is_prose = 2 * sum(length for length in lengths if length > _LONGEST_VALUE) > sum(lengths)
        is_menu = all(is_wholly(cell, "a[href]") for cell in cells)
        full_rows = sum(sum(map(bool, self._texts(row))) > 1 for row in self.body if not self._is_banner(row))
        is_grid = full_rows >= (_MANY_ROWS if holds_page_parts else 2)
        return _HEADERLESS_WEIGHT if is_grid and not (is_prose or is_menu) else 0

    def _divided(self) -> list[tuple[list[Row], list[Row]]]:
        """Return each header with the rows under it. A header may change in mid-table."""
        parts: list[tuple[list[Row], list[Row]]] = [(self.header, [])]
        runs = [list(run) for _, run in groupby(self.body, lambda row: row.all_th and not self._is_banner(row))]
        for run, below in zip(runs, [*runs[1:], []], strict=False):
            header, rows = parts[-1]
            size = min(len(run), len(header))
            if size and below and self._is_new_header(run[-1], header[-1], below):
                rows += run[:-size]
                parts.append(([*header[:-size], *run[-size:]], []))
            else:
                rows += run
        return parts

    def _is_new_header(self, row: Row, old: Row, below: list[Row]) -> bool:
        """Return whether a row of `th` cells names the columns anew, as a total or a subheading does not."""
        if not row.all_th or self._is_banner(row) or _first(row).element.closest("tfoot"):
            return False
        texts, names = self._texts(row), self._texts(old)
        if not all(text for text, name in zip(texts[1:], names[1:], strict=True) if name):
            return False
        if not (texts[0] or names[0]) and not any(map(_is_figure, texts)):  # a cross table
            return True
        keeps_a_name = any(text and text == name for text, name in zip(texts, names, strict=True))
        return keeps_a_name or (not _TOTAL.search(texts[0]) and self._heads_figures([row, *below]))

    def _headings(self, rows: list[Row]) -> list[str]:
        header = [row for row in rows if not self._is_banner(row)]
        return [_heading(row.slots.get(column) for row in header) for column in self._columns]

    def _opens_first_section(self, banner: Row) -> bool:
        """Return whether a banner on top is no title, because the next one looks the same and starts the table anew."""
        index = next((index for index, row in enumerate(self.body) if self._is_banner(row)), None)
        if not index or (self.body[index].all_th, _look(self.body[index])) != (banner.all_th, _look(banner)):
            return False
        return not self.header or self._texts(self.body[index + 1]) == self._texts(self.header[0])

    def _drop_repeated_headings(self) -> None:
        """Take out the copy of its heading that every cell of a column may carry for narrow screens."""
        rows = [row for row in self.body if not (row.all_th or self._is_banner(row))]
        for column, heading in zip(self._columns, self._headings(self.header), strict=True):
            cells = {row.slots[column] for row in rows if column in row.slots}
            has_values = any(cell.text != heading for cell in cells)
            if heading and has_values and all(starts_with_label(cell, heading) for cell in cells):
                for cell in cells:
                    cell.text = cell.text.removeprefix(heading).removeprefix(":").lstrip()

    def _header(self, rows: list[Row]) -> list[Row]:
        marked = list(takewhile(lambda row: row.in_thead or (row.all_th and not self._is_banner(row)), rows))
        if len(marked) == len(rows):  # every cell is a `th`, or the table is a header that awaits its rows
            return rows if rows and rows[0].in_thead else rows[:1]
        size = len(marked) or int(self._looks_like_header(rows))
        # A heading over several columns, or one that reaches down, may have a row of plain cells under it.
        if size == 1 and len(rows) > 2:
            top, below = ([row.slots.get(column) for column in self._columns] for row in rows[:2])
            reaches_down = any(cell is not None and cell is under for cell, under in zip(top, below, strict=True))
            size += reaches_down or (len(set(top)) < len(top) and self._heads_figures(rows[1:]))
        return rows[:size]

    def _looks_like_header(self, rows: list[Row]) -> bool:
        """Return whether a first row of `td` cells is set apart from the rest by its look or by its words."""
        if len(rows) < 2 or len(self._columns) < 2 or not all(self._texts(rows[0])[1:]):
            return False
        if _is_bold(rows[0]) and not all(map(_is_bold, rows[1:])):
            return True
        corner, *labels = (self._texts(row)[0] for row in rows)
        if not corner and all(labels) and len(self._columns) > 2:  # a cross table
            return True
        first, *others = map(_look, rows)
        has_own_look = len(others) > 2 and first not in others and len(set(others)) <= 2  # rows may be striped
        return _first(rows[0]).element.tag == "td" and (has_own_look or self._heads_figures(rows) or self._names(rows))

    def _names(self, rows: list[Row]) -> bool:
        """Return whether the first row has only words, among them usual names of columns, and no other row has."""
        top, *below = map(self._texts, rows)
        if any(map(_FIGURE.match, top)) or any(_COLUMN_NAME.fullmatch(texts[0]) for texts in below):
            return False
        # In two columns, "Name" may well be the label of the value beside it.
        return any(map(_COLUMN_NAME.fullmatch, top[len(top) == 2 :]))

    def _heads_figures(self, rows: list[Row]) -> bool:
        """Return whether the first row has only words and years, and one of them stands above other figures."""
        if len(rows) < 2 or any(_is_figure(text) for text in self._texts(rows[0])):
            return False
        columns = zip(*map(self._texts, rows), strict=True)
        return any(_stands_above_figures(top, [text for text in below if text]) for top, *below in columns)

    def _is_banner(self, row: Row) -> bool:
        """Return whether the row is one cell that lies across the table."""
        cells = [row.slots.get(column) for column in self._columns]
        return len(cells) > 1 and cells[0] is cells[1] and len(set(row.slots.values())) == 1

    def _texts(self, row: Row) -> list[str]:
        return [plain_text(row.slots[column]) if column in row.slots else "" for column in self._columns]


def _own_columns(rows: Sequence[Row]) -> list[int]:
    """Return the columns in which some cell starts. Any other only repeats its neighbour."""
    return sorted({column for row in rows for column, cell in row.slots.items() if row.slots.get(column - 1) != cell})


def _first(row: Row) -> Cell:
    return row.slots[min(row.slots)]


def _heading(cells: Iterable[Cell | None]) -> str:
    return " / ".join(
        dict.fromkeys(text for cell in cells if cell and not is_filter(cell) and (text := plain_text(cell)))
    )


def _stands_above_figures(top: str, below: Sequence[str]) -> bool:
    """Return whether two thirds of `below` are figures. Under a word, years count too."""
    is_word = not _FIGURE.match(top)
    figures = sum(bool(_FIGURE.match(text)) if is_word else _is_figure(text) for text in below)
    return bool(top and figures) and 3 * figures >= 2 * len(below)


def _is_figure(text: str) -> bool:
    return bool(_FIGURE.match(text)) and not _YEAR.fullmatch(text)


def _look(row: Row) -> tuple[str, ...]:
    """Return the attributes that style a row, without the classes that only say where it stands."""
    cell = _first(row).element
    boxes = [box for box in (cell, cell.parent) if isinstance(box, Element)]
    return tuple(_ROW_PLACE.sub("", box.attr(name) or "").strip() for box in boxes for name in ("class", "bgcolor"))


def _is_bold(row: Row) -> bool:
    return all(cell.element.tag == "th" or is_wholly(cell, "b, strong") for cell in row.slots.values() if cell.text)


def _weight_of_place(table: Element) -> float:
    """Return how far the markup around a table suits data, from 0 to 1."""
    boxes = [box for box in (table, table.parent) if isinstance(box, Element) and box.tag != "body"]
    names = " ".join(box.attr(name) or "" for box in boxes for name in ("class", "id")).lower()
    if table.attr("role") in ("presentation", "none") or table.closest(_FRAME) or _NAVIGATION.search(names):
        return 0
    return _ASIDE_WEIGHT if _ASIDE.search(names) or table.closest("aside, footer") else 1


def _caption(table: Element) -> str | None:
    caption = next((child for child in table if isinstance(child, Element) and child.tag == "caption"), None)
    return None if caption is None else label(caption)


def _captions(tree: Tree) -> dict[Element, str | None]:
    """Return the heading that each table stands under."""
    found: dict[Element, str | None] = {}
    heading = None
    for element in tree.iter_elements([*HEADINGS, "table"]):
        if element.tag == "table":
            found[element] = heading
        else:
            heading = label(element, stop_at=HEADINGS)
    return found
