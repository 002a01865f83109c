"""Opens a bookmark file, and hands it to the reader that its contents call for."""

from __future__ import annotations

import json
import re
import sys
from pathlib import Path

from squeal.document import decoding
from squeal.errors import DataError
from squeal.formats.bookmarks import (
    chrome,
    firefox_backup,
    firefox_places,
    netscape,
    own_json,
    pinboard,
    pocket,
    safari,
    spreadsheet,
    xbel,
)
from squeal.formats.bookmarks.collection import MAX_BYTES, Collection, too_big, too_deep
from squeal.formats.tables.decoding import decode
from squeal.formats.tables.grid import Unreadable

_XML_ROOT = re.compile(r"<(xbel|plist)[\s>/]|<(?:dl|html|!doctype netscape)", re.IGNORECASE)
_CHARSET = re.compile(rb"""<meta\s[^<>]{0,200}?charset\s*=\s*["']?([\w.:-]{1,40})""", re.IGNORECASE)
_OPENING = 4096  # bytes that tell the format, or the encoding
_SIGNS = re.compile(
    rb"""\A(?:mozLz40\0|bplist00)|<!doctype\s+netscape-bookmark|<xbel[\s>]|>WebBookmark|<title>pocket\ export
      | "roots"\s*:\s*\{|"text/x-moz-place-container"|\A\W*\[\s*\{\s*"href"\s*:""",
    re.IGNORECASE | re.VERBOSE,
)


def read_bookmarks(path: Path, encoding: str | None = None) -> Collection:
    """`-` is standard input. Raises DataError if the contents cannot be read."""
    name = "standard input" if str(path) == "-" else path
    collection = Collection()
    try:
        _read(path, encoding, collection)
    except Unreadable as error:
        raise DataError(f"{name}, line {error.line}: {error}" if error.line else f"{name}: {error}") from None
    except RecursionError:
        raise DataError(f"{name}: {too_deep()}") from None
    except OSError as error:
        advice = "; give your terminal Full Disk Access" * (isinstance(error, PermissionError) and _is_safari(path))
        raise DataError(f"{name}: {(error.strerror or str(error)).lower()}{advice}") from None
    if collection.is_cut_short:
        collection.notices.append("it ends before its folders do, so it may have been cut short")
    return collection


def looks_like_bookmarks(path: Path) -> bool:
    """A quick look, for a command that was given them by mistake. Never true of a pipe, which looking would empty."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            start = file.read(_OPENING)
    except OSError:
        return False
    return bool(_SIGNS.search(start)) or (start.startswith(firefox_places.SIGNATURE) and "places" in path.name)


def _read(path: Path, encoding: str | None, collection: Collection) -> None:
    if str(path) == "-":
        data = sys.stdin.buffer.read(MAX_BYTES + 1)
    else:
        with path.open("rb") as file:
            data = file.read(_OPENING)
            data += b"" if data.startswith(firefox_places.SIGNATURE) else file.read(MAX_BYTES)
    if len(data) > MAX_BYTES:
        raise too_big()
    if data.startswith(firefox_places.SIGNATURE):
        if str(path) == "-" or not path.is_file():
            raise Unreadable("a database cannot be read from a pipe; give its file name")
        collection.format = firefox_places.NAME
        firefox_places.read(path, collection)
    elif data.startswith(safari.SIGNATURE):
        collection.format = safari.NAME
        safari.read(data, collection)
    elif data.startswith((b"PK\x03\x04", b"\x1f\x8b")):
        raise Unreadable("it is compressed or a workbook; unpack it, or save it as CSV")
    else:
        data = firefox_backup.unpack(data) if data.startswith(firefox_backup.SIGNATURE) else data
        _read_text(_decoded(data, encoding, collection), collection)


def _decoded(data: bytes, encoding: str | None, collection: Collection) -> str:
    """Editors save as UTF-8 and leave the declaration alone, so it counts only if the bytes are not UTF-8."""
    meta = _CHARSET.search(data, 0, _OPENING)
    declared = decoding.encoding_named(meta[1].decode()) if meta else decoding.declared_encoding(data)
    if not encoding and declared and not declared.startswith("UTF-") and data.decode(errors="replace").encode() != data:
        data = decoding.decode(data, declared).encode()
    return decode(data, encoding, collection.notices)


def _read_text(text: str, collection: Collection) -> None:
    opening = text.lstrip()[:1]
    if not opening:
        raise Unreadable("it is empty")
    if opening in "[{" or text.startswith(("//", "/*", "```json")):  # a remark above JSON is then named as the fault
        _read_json(text, collection)
    elif opening == "<":
        _read_markup(text, collection)
    else:
        collection.format = spreadsheet.NAME
        spreadsheet.read(text, collection)


def _read_json(text: str, collection: Collection) -> None:
    try:
        data = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise Unreadable(f"it is not valid JSON: {error.msg}", error.lineno) from None
    except ValueError:
        raise Unreadable("it holds a number that is too long") from None
    for format in (chrome, firefox_backup, pinboard, own_json):
        if format.recognises(data):
            collection.format = format.NAME
            format.read(data, collection)
            return
    raise Unreadable("it is JSON, but not the bookmarks of Chrome, Firefox, Pinboard or Squeal")


def _read_markup(text: str, collection: Collection) -> None:
    root = match[1] if (match := _XML_ROOT.search(text)) else None
    if root == "xbel":
        collection.format = xbel.NAME
        xbel.read(text, collection)
    elif root == "plist":
        collection.format = safari.NAME
        safari.read(re.sub(r"\A\s*<\?xml[^>]*>", "", text).encode(), collection)  # it is UTF-8 by now
    elif format := next((format for format in (netscape, pocket) if format.recognises(text)), None):
        collection.format = format.NAME
        format.read(text, collection)
    else:
        raise Unreadable("it is HTML or XML, but not an export of bookmarks")


def _is_safari(path: Path) -> bool:
    return path.parent.name == "Safari"
