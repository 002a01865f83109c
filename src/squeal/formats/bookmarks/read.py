"""Open a bookmark file, and hand it to the reader that its contents call for."""

from __future__ import annotations

import re
from pathlib import Path

from squeal.document import decoding
from squeal.document.files import GZIP, SQLITE, ZIP, Unreadable, decode
from squeal.formats.bookmarks import firefox
from squeal.formats.bookmarks.collection import MAX_BYTES, Collection, too_big, too_deep
from squeal.formats.bookmarks.downloads import unpack_download
from squeal.formats.bookmarks.html_formats import read_html
from squeal.formats.bookmarks.json_formats import read_json
from squeal.formats.bookmarks.spreadsheet import read_csv
from squeal.formats.bookmarks.xml_formats import BINARY_PLIST, read_safari, read_xbel
from squeal.formats.files import errors_naming, open_binary

_XML_ROOT = re.compile(r"<(xbel|plist)[\s>/]|<(?:dl|html|!doctype netscape)", re.IGNORECASE)
_CHARSET = re.compile(rb"""<meta\s[^<>]{0,200}?charset\s*=\s*["']?([\w.:-]{1,40})""", re.IGNORECASE)
_OPENING = 4096  # bytes that tell the format, or the encoding
_SIGNATURES = re.compile(
    rb"""\A(?:mozLz40\0|bplist00)|<!doctype\s+netscape-bookmark|<xbel[\s>]|>WebBookmark|<title>pocket\ export
      | "roots"\s*:\s*\{|"text/x-moz-place-container"|\A\W*\[\s*\{\s*"href"\s*:""",
    re.IGNORECASE | re.VERBOSE,
)


def read_bookmarks(path: Path, encoding: str | None = None) -> Collection:
    """Read a file in any known format. `-` is standard input. Raises DataError if the contents cannot be read."""
    collection = Collection()
    with errors_naming(path):
        try:
            _read(path, encoding, collection)
        except RecursionError:
            raise too_deep() from None
        except PermissionError as error:
            if path.parent.name != "Safari":
                raise
            raise Unreadable(f"{str(error.strerror).lower()}; give your terminal Full Disk Access") from None
    if collection.is_cut_short:
        collection.notices.append("it ends before its folders do, so it may have been cut short")
    return collection


def looks_like_bookmarks(path: Path) -> bool:
    """Tell whether a file that another command was given holds bookmarks. A pipe is not read, which would empty it."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            start = file.read(_OPENING)
    except OSError:
        return False
    return bool(_SIGNATURES.search(start)) or (start.startswith(SQLITE) and "places" in path.name)


def _read(path: Path, encoding: str | None, collection: Collection) -> None:
    with open_binary(path) as file:
        data = file.read(_OPENING)
        data += b"" if data.startswith(SQLITE) else file.read(MAX_BYTES)
    if len(data) > MAX_BYTES:
        raise too_big()
    if data.startswith(SQLITE):
        if str(path) == "-" or not path.is_file():
            raise Unreadable("a database cannot be read from a pipe; give its file name")
        firefox.read_places(path, collection)
    elif data.startswith(BINARY_PLIST):
        read_safari(data, collection)
    elif data.startswith(ZIP):
        for name, part in unpack_download(data, collection.notices).items():
            with errors_naming(Path(f"{path}/{name}")):
                _read_text(decode(part if encoding else _as_declared(part), encoding, collection.notices), collection)
    elif data.startswith(GZIP):
        raise Unreadable("it is compressed; unpack it")
    else:
        data = firefox.unpack_backup(data) if data.startswith(firefox.BACKUP_SIGNATURE) else data
        _read_text(decode(data if encoding else _as_declared(data), encoding, collection.notices), collection)


def _as_declared(data: bytes) -> bytes:
    """Convert from a declared legacy encoding to UTF-8, unless an editor has done so and left the declaration."""
    meta = _CHARSET.search(data, 0, _OPENING)
    declared = decoding.encoding_named(meta[1].decode()) if meta else decoding.declared_encoding(data)
    if declared and not declared.startswith("UTF-") and decoding.file_encoding(data) == "windows-1252":
        return decoding.decode(data, declared).encode()
    return data


def _read_text(text: str, collection: Collection) -> None:
    opening = text.lstrip()[:1]
    if not opening:
        raise Unreadable("it is empty")
    if opening in "[{" or text.startswith(("//", "/*", "```json")):  # a remark above JSON is then named as the fault
        read_json(text, collection)
    elif opening != "<":
        read_csv(text, collection)
    elif (root := (match := _XML_ROOT.search(text)) and match[1]) == "xbel":
        read_xbel(text, collection)
    elif root == "plist":
        read_safari(re.sub(r"\A\s*<\?xml[^>]*>", "", text).encode(), collection)  # it is UTF-8 by now
    else:
        read_html(text, collection)
