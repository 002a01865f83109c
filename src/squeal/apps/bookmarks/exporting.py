"""Write bookmarks to a file, which may be open already."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import IO

from squeal.apps.bookmarks import ExportedBookmarks
from squeal.apps.bookmarks.importing import collection_of
from squeal.apps.export.destination import replacing
from squeal.apps.recommend.feedback import recommended_folder
from squeal.errors import ProgrammingError, one_of
from squeal.formats.bookmarks.profiles import is_browser_file
from squeal.formats.bookmarks.write import WRITERS, format_for, to_bytes
from squeal.store.bookmarks import Bookmark, only_bookmarks
from squeal.store.database import Store
from squeal.store.recommendations import mark_exported

Destination = Path | IO[bytes]


def export_bookmarks(
    store: Store, owner: str, destination: Destination, format: str | None, with_recommendations: bool
) -> ExportedBookmarks:
    format = checked_format(destination, format)
    own = collection_of(store, owner)
    recommended = recommended_folder(store, owner) if with_recommendations else []
    write(store, destination, format, own + recommended)  # a pipe may block, so not while the store is locked
    if recommended:
        mark_exported(store, owner, [one.url for one in recommended])
    return ExportedBookmarks(len(only_bookmarks(own)), len(recommended))


def checked_format(destination: Destination, format: str | None) -> str:
    if not isinstance(destination, Path):
        return one_of("format", format or "html", WRITERS)
    if is_browser_file(destination.resolve()):
        raise ProgrammingError(f"cannot write {destination}: a browser's own files are only ever read")
    return format_for(destination, format)


def repaired_format(output: Destination, sources: Sequence[Path]) -> str:
    """Return the format of the repaired copy. Call it first, so that a wrong name does not waste a long check."""
    if isinstance(output, Path):
        if str(output) == "-":
            raise ProgrammingError("the repaired copy needs a file: the findings go to standard output")
        if not output.resolve().parent.is_dir():
            raise ProgrammingError(f"cannot write {output}: its folder does not exist")
        if output.resolve() in map(Path.resolve, sources):
            raise ProgrammingError(f"cannot write {output}: the file that is checked is only read; give another name")
    return checked_format(output, None)


def write(store: Store, destination: Destination, format: str, bookmarks: Sequence[Bookmark]) -> None:
    data = to_bytes(bookmarks, format)
    with replacing(destination, store.path) if isinstance(destination, Path) else nullcontext(destination) as file:
        file.write(data)
        file.flush()
