"""Read Firefox's `places.sqlite`, and unpack its automatic backups.

A running Firefox locks the database and keeps its latest changes in the write-ahead log beside it. So both are copied,
and SQLite opens only the copy.
"""

from __future__ import annotations

import shutil
import time
from collections import defaultdict
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

import apsw

from squeal.document.files import Unreadable
from squeal.formats.bookmarks.collection import MAX_BYTES, TOP, Collection, Folder, too_big
from squeal.temporary import temporary_folder

BACKUP_SIGNATURE = b"mozLz40\0"
TOOLBAR = "toolbar_____"
# Firefox stores these titles, and shows those names.
ROOT_NAMES = {
    "menu": "Bookmarks Menu",
    "toolbar": "Bookmarks Toolbar",
    "unfiled": "Other Bookmarks",
    "mobile": "Mobile Bookmarks",
}

_ROOT, _TAGS = "root________", "tags________"
_BOOKMARK, _FOLDER, _SEPARATOR = 1, 2, 3
_FILE_ENDINGS = ("", "-wal")
_ATTEMPTS = 10
_BEST_LZ4_RATIO = 255
_ITEMS = """SELECT b.id, b.parent, b.type, b.guid, b.title, b.dateAdded, b.fk, p.url
FROM moz_bookmarks b LEFT JOIN moz_places p ON p.id = b.fk ORDER BY b.position, b.id"""


class _Item(NamedTuple):
    id: int
    parent: int
    type: int
    guid: str
    title: Any
    added: Any
    place: int | None
    url: Any


def read_places(path: Path, collection: Collection) -> None:
    collection.format = "Firefox places"
    with temporary_folder() as scratch:
        copy = scratch / "places.sqlite"
        _copy_while_unchanged(path.resolve(), copy)
        items, keywords = _query(copy)
    root = next((item for item in items if item.guid == _ROOT), None)
    if root is None:
        raise Unreadable("it is damaged: it has no root folder")
    children: defaultdict[int, list[_Item]] = defaultdict(list)
    for item in items:
        children[item.parent].append(item)

    # Each folder is taken out of `children` when it is read, so that a cycle ends and orphans are left over.
    tags: defaultdict[int | None, list[object]] = defaultdict(list)
    for tag in (tag for item in items if item.guid == _TAGS for tag in children.pop(item.id, [])):
        for tagged in children.pop(tag.id, []):
            tags[tagged.place].append(tag.title)

    def walk(parent: _Item, folder: Folder) -> None:
        for item in children.pop(parent.id, []):
            if item.type == _FOLDER:
                name = item.title if folder.path else ROOT_NAMES.get(item.title, item.title)
                inner = folder.child(name, item.guid == TOOLBAR)
                walk(item, collection.add_folder(inner, added=item.added) if folder.path else inner)
            elif item.type == _SEPARATOR:
                collection.add_separator(folder)
            elif item.type == _BOOKMARK:
                keyword = keywords.get(item.place)
                collection.add(item.url, item.title, folder, tags=tags[item.place], added=item.added, keyword=keyword)

    walk(root, TOP)
    collection.skipped.update("in no folder" for left in children.values() for item in left if item.type == _BOOKMARK)


def _copy_while_unchanged(path: Path, copy: Path) -> None:
    for _ in range(_ATTEMPTS):
        before = _sizes_and_times(path)
        for ending in _FILE_ENDINGS:
            Path(f"{copy}{ending}").unlink(missing_ok=True)
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{path}{ending}", f"{copy}{ending}")
        if _sizes_and_times(path) == before:
            return
        time.sleep(0.2)
    raise Unreadable("it keeps changing while it is read; close Firefox, or try again")


def _sizes_and_times(path: Path) -> list[tuple[str, int, int]]:
    state = []
    for ending in _FILE_ENDINGS:
        with suppress(FileNotFoundError):
            status = Path(f"{path}{ending}").stat()
            state.append((ending, status.st_size, status.st_mtime_ns))
    return state


def _query(copy: Path) -> tuple[list[_Item], dict[Any, Any]]:
    try:
        with closing(apsw.Connection(str(copy))) as db:
            # Only tables: a view could run for ever.
            tables = {name for (name,) in db.execute("SELECT name FROM pragma_table_list WHERE type = 'table'")}
            if not {"moz_bookmarks", "moz_places"} <= tables:
                raise Unreadable("it is an SQLite database, but not Firefox's places.sqlite")
            keywords = db.execute("SELECT place_id, keyword FROM moz_keywords") if "moz_keywords" in tables else ()
            return [_Item(*row) for row in db.cursor().execute(_ITEMS)], dict(keywords)
    except (apsw.Error, UnicodeDecodeError) as error:
        raise Unreadable(f"it is damaged: {error}") from None


def unpack_backup(data: bytes) -> bytes:
    """Return the JSON of a backup, which is compressed as one LZ4 block."""
    import lz4.block

    size, block = int.from_bytes(data[8:12], "little"), data[12:]
    if size > MAX_BYTES:
        raise too_big()
    if not 0 < size <= _BEST_LZ4_RATIO * len(block):
        raise Unreadable("it is damaged: its LZ4 block cannot hold the size that it states")
    try:
        return bytes(lz4.block.decompress(block, uncompressed_size=size))
    except lz4.block.LZ4BlockError:
        raise Unreadable("it is damaged: its LZ4 block cannot be unpacked") from None
