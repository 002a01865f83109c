"""The formats that can be written."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from squeal.errors import ProgrammingError
from squeal.formats.bookmarks import netscape, own_json, xbel
from squeal.store.bookmarks import Bookmark

WRITERS = {"html": netscape.write, "json": own_json.write, "xbel": xbel.write}


def format_for(path: Path, format: str | None = None) -> str:
    by_extension = {"htm": "html"}.get(extension := path.suffix[1:].lower(), extension)
    chosen = format or by_extension
    if chosen not in WRITERS:
        what = "the format" if format else "the extension names the format, and"
        raise ProgrammingError(f"{path}: {what} must be one of {', '.join(WRITERS)}")
    return chosen


def to_bytes(bookmarks: Iterable[Bookmark], format: str) -> bytes:
    return WRITERS[format](bookmarks).encode()
