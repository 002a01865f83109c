"""Read the CSV of Pocket, Instapaper and Raindrop, and any other with a column of URLs, by its headings."""

from __future__ import annotations

import json
from contextlib import suppress

from squeal.document.files import Unreadable
from squeal.document.sheets.delimited import read_delimited
from squeal.document.sheets.grid import MAX_TITLE_ROWS, PADDING, Row, is_blank
from squeal.formats.bookmarks.collection import Collection, Folder, names
from squeal.wording import excerpt, snake_case, some_of

_HEADINGS = {
    "url": ("url", "href", "link", "address"),
    "title": ("title", "name"),
    "folder": ("folder",),
    "tags": ("tags", "labels"),
    "note": ("note", "notes", "selection", "description", "excerpt"),
    "added": ("time_added", "timestamp", "created", "added_at", "added", "date"),
    "status": ("status",),
}


def read_csv(text: str, collection: Collection) -> None:
    collection.format = "CSV"
    rows = [row for row in read_delimited(text, None, collection.notices).rows if not is_blank(row)]
    start = next((n for n, row in enumerate(rows[:MAX_TITLE_ROWS]) if "url" in _columns(row)), None)
    if start is None:
        raise Unreadable("it is in no known bookmark format (a CSV file needs a column headed url)")
    header = rows[start]
    columns = _columns(header)
    if "password" in map(snake_case, header):
        raise Unreadable("it holds passwords, not bookmarks")
    filled = {n for row in rows[start + 1 :] for n, cell in enumerate(row[: len(header)]) if cell.strip(PADDING)}
    if unread := [excerpt(header[n]) for n in sorted(filled - {*columns.values()})]:
        collection.notices.append(f"these columns were not read: {some_of(unread, 8)}")
    is_instapaper = "selection" in map(snake_case, header)  # whose folders do not nest
    for row in rows[start + 1 :]:
        if row == header:
            continue  # files that were joined end to end
        cells = {name: row[index].strip(PADDING) for name, index in columns.items() if index < len(row)}
        if not is_blank(row[len(header) :]):
            collection.skipped["more cells than the header has"] += 1
            continue
        folder = cells.get("folder", "")
        collection.add(
            cells.get("url"),
            cells.get("title"),
            Folder.at(filter(None, [folder] if is_instapaper else folder.split("/"))),
            tags=_tags(cells.get("tags", ""), is_pocket="status" in columns),
            note=cells.get("note"),
            added=cells.get("added"),
            unread=snake_case(folder if is_instapaper else cells.get("status", "")) == "unread",
        )


def _columns(row: Row) -> dict[str, int]:
    headings = [snake_case(cell[:100]) for cell in row]
    return {
        name: headings.index(heading)
        for name, known in _HEADINGS.items()
        for heading in reversed(known)
        if heading in headings
    }


def _tags(cell: str, is_pocket: bool) -> list[object]:
    if cell.startswith("["):  # Instapaper's
        with suppress(ValueError):
            return names(json.loads(cell), ",")
    return names(cell, "|" if is_pocket or "|" in cell else ",")
