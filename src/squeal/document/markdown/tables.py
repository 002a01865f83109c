"""Tables as Markdown has them: one row of headings, no spans, and one line in each cell."""

from __future__ import annotations

from copy import deepcopy

from turbohtml import Element, Text

from squeal.document.cells import Cell, Layout, children_named, header_of
from squeal.document.visible import HEADINGS, one_line

# Both were set by judgement, well above what tables of data need.
_MAX_REPEATED = 500  # characters of HTML; a longer cell that spans rows is written in the first of them only
_MAX_SLOTS_PER_CELL = 20  # a grid that is emptier than this is no table of data, and may be huge
_PARTS = ("thead", "tbody", "tfoot")


def simplify(root: Element) -> None:
    layout = Layout(lambda cause: None)
    for table in list(root.iter_elements("table")):
        if not _holds_data(table) or not _rebuild(table, layout):
            _dissolve(table)


def _holds_data(table: Element) -> bool:
    """Tell a table of data from one that only lays out the page."""
    rows = [_cells(row) for row in _rows(table)]
    width = max(map(len, rows), default=0)
    if table.attr("role") in ("presentation", "none") or width == 0:
        return False
    if any(inner.select_one("table") is not None for inner in table.iter_elements("table")):
        return False  # data is never three tables deep
    has_header = any(cell.tag == "th" for row in rows for cell in row)
    is_plain = len(rows) > 1 and next(table.iter_elements(("table", "pre", *HEADINGS)), None) is None
    return (has_header and is_plain) if width == 1 else (has_header or is_plain)


def _rebuild(table: Element, layout: Layout) -> bool:
    """Replace the table with a plain grid, and return whether that could be done."""
    written = sum(len(_cells(row)) for row in _rows(table))
    rows = list(layout.rows(table))
    width = max((max(row.slots) for row in rows), default=0)
    if layout.is_full or len(rows) * width > _MAX_SLOTS_PER_CELL * written:
        return False
    _flatten_blocks(table)
    columns = range(1, width + 1)
    grid = Element("table")
    if header := header_of(rows):
        stacks = ([row.slots[column] for row in header if column in row.slots] for column in columns)
        grid.append(_holding("tr", [_heading(stack) for stack in stacks]))
    placed: set[Cell] = set()
    for row in rows[len(header) :]:
        cells = []
        for column in columns:
            cell = row.slots.get(column)
            if cell is None or cell is row.slots.get(column - 1) or (cell in placed and _is_long(cell)):
                cells.append(Element("td"))
            else:
                cells.append(_copy(cell, "td"))
                placed.add(cell)
        grid.append(_holding("tr", cells))
    for caption in children_named(table, "caption"):
        caption.tag = "p"
        table.insert_before(caption)
    table.replace_with(grid)
    return True


def _flatten_blocks(table: Element) -> None:
    for block in list(table.iter_elements(("pre", "table", *HEADINGS))):
        if block.tag == "table":
            _dissolve(block)
        elif block.tag == "pre":
            block.set_text(one_line(block))
            block.tag = "code"
            block.wrap(Element("div"))
        else:
            block.tag = "div"


def _heading(stack: list[Cell]) -> Element:
    """Join the headings that stand above one another, as `cell.heading` does."""
    heading = Element("th")
    for cell in dict.fromkeys(cell for cell in stack if len(stack) == 1 or cell.text):
        if len(heading):
            heading.append(Text(" / "))
        heading.append(_copy(cell, "span"))
    return heading


def _is_long(cell: Cell) -> bool:
    return len(cell.text) > _MAX_REPEATED or len(cell.element.html) > _MAX_REPEATED


def _copy(cell: Cell, tag: str) -> Element:
    copy = deepcopy(cell.element)
    copy.tag = tag
    copy.attrs.clear()
    return copy


def _dissolve(table: Element) -> None:
    """Leave the table's contents as ordinary blocks, in reading order."""
    rows = _rows(table)
    cells = [cell for row in rows for cell in _cells(row)]
    for part in (table, *children_named(table, "caption", *_PARTS), *rows, *cells):
        part.tag = "div"


def _holding(tag: str, children: list[Element]) -> Element:
    parent = Element(tag)
    parent.extend(children)
    return parent


def _rows(table: Element) -> list[Element]:
    return [row for part in children_named(table, *_PARTS) for row in children_named(part, "tr")]


def _cells(row: Element) -> list[Element]:
    return children_named(row, "td", "th")
