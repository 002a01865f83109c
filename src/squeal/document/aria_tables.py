"""Rewrite the tables that a page declares only by ARIA roles as HTML tables."""

from __future__ import annotations

from collections.abc import Callable

from turbohtml import Element

from squeal.document.decoding import Tree

ARIA_TABLE = "[role=table], [role=grid], [role=treegrid]"
PARTLY_LOADED = "a grid has more rows than the page holds; a script loads the rest"

_CELL = "[role=cell], [role=gridcell], [role=columnheader], [role=rowheader]"
_MAX_COLUMNS = 1000


def rewrite_aria_tables(tree: Tree, warn: Callable[[str], None]) -> set[Element]:
    """Turn each such table into a `table` element, and return those. Any in or around a real table is left alone."""
    boxes = [box for box in tree.select(ARIA_TABLE) if _stands_alone(box)]
    for box in boxes:
        rows = _rows(box)
        if _number(box, "aria-rowcount") > len(rows):
            warn(PARTLY_LOADED)
        body = Element("tbody")
        has_tall_cells = any(_number(cell, "aria-rowspan") > 1 for cells in rows for cell in cells)
        body.extend([_table_row(cells, has_tall_cells) for cells in rows])
        box.clear()
        box.tag = "table"
        box.append(body)
    return set(boxes)


def _stands_alone(box: Element) -> bool:
    is_nested = isinstance(box.parent, Element) and box.parent.closest(f"table, {ARIA_TABLE}") is not None
    return box.tag != "table" and not is_nested and box.select_one("table") is None


def _rows(box: Element) -> list[list[Element]]:
    """Return the cells of each row. A grid with pinned columns writes a row in pieces, which share an index."""
    rows: dict[int | Element, list[Element]] = {}
    for cell in box.select(_CELL):
        if (row := cell.closest("[role=row]")) is not None and cell.closest(ARIA_TABLE) == box:
            rows.setdefault(_number(row, "aria-rowindex") or row, []).append(cell)
    return list(rows.values())


def _table_row(cells: list[Element], has_tall_cells: bool) -> Element:
    row, column = Element("tr"), 1
    for cell in cells:
        cell.tag = "th" if cell.attr("role") in ("columnheader", "rowheader") else "td"
        for span in ("colspan", "rowspan"):
            cell.attrs[span] = str(_number(cell, f"aria-{span}") or 1)
        skipped = max(0, min(_number(cell, "aria-colindex"), _MAX_COLUMNS) - column)
        if skipped and not has_tall_cells:  # otherwise a cell from above may fill the gap
            gap = Element(cell.tag)
            gap.attrs["colspan"] = str(skipped)
            row.append(gap)
        row.append(cell.extract())
        column += skipped + (_number(cell, "aria-colspan") or 1)
    return row


def _number(element: Element, attribute: str) -> int:
    """Return an attribute's value as a whole number, or 0 if it is none."""
    value = (element.attr(attribute) or "").strip()
    return int(value) if value.isdecimal() and len(value) < 10 else 0
