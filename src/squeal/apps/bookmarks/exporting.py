"""Write bookmarks to a file, or to standard output."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path

from squeal.apps.bookmarks import ExportedBookmarks
from squeal.apps.bookmarks.sources import collection_of
from squeal.apps.export.destination import replacing
from squeal.apps.recommend.feedback import recommended_folder
from squeal.errors import ProgrammingError
from squeal.formats.bookmarks.profiles import is_browser_file
from squeal.formats.bookmarks.write import format_for, to_bytes
from squeal.formats.terminal import printable
from squeal.store.bookmarks import Bookmark
from squeal.store.database import Store


def export_bookmarks(
    store: Store, owner: str, path: Path, format: str | None, with_recommendations: bool
) -> ExportedBookmarks:
    format = checked_format(path, format)
    own = collection_of(store, owner)
    if not with_recommendations:
        write(store, path, format, own)
        return ExportedBookmarks(path, len(own), 0)
    with store.writing():  # recommendations go on record as exported, unless the file cannot be written
        recommended = recommended_folder(store, owner)
        write(store, path, format, own + recommended)
    return ExportedBookmarks(path, len(own), len(recommended))


def checked_format(path: Path, format: str | None) -> str:
    if is_browser_file(path.resolve()):
        raise ProgrammingError(f"cannot write {path}: a browser's own files are only ever read")
    return format_for(path, format)


def repaired_format(output: Path, sources: Sequence[Path]) -> str:
    """Asked before a check, so that a wrong name does not waste a long one."""
    if str(output) == "-":
        raise ProgrammingError("the repaired copy needs a file: the findings go to standard output")
    if not output.resolve().parent.is_dir():
        raise ProgrammingError(f"cannot write {output}: its folder does not exist")
    if output.resolve() in map(Path.resolve, sources):
        raise ProgrammingError(f"cannot write {output}: the file that is checked is only read; give another name")
    return checked_format(output, None)


def write(store: Store, path: Path, format: str, bookmarks: Sequence[Bookmark]) -> None:
    data = to_bytes(bookmarks, format)
    if str(path) != "-":
        with replacing(path, store.path) as file:
            file.write(data)
    elif sys.stdout.isatty():
        sys.stdout.write(printable(data.decode()))
    else:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
