"""Write bookmarks as Netscape HTML, as XBEL, or as Squeal's own JSON."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from squeal.errors import ProgrammingError
from squeal.formats.escaping import legal_in_xml
from squeal.formats.times import iso_time
from squeal.store.bookmarks import Bookmark

_NETSCAPE_HEAD = """<!DOCTYPE NETSCAPE-Bookmark-file-1>
<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=UTF-8">
<TITLE>Bookmarks</TITLE>
<H1>Bookmarks</H1>
"""
# Chrome decodes few entities besides these, and reads a line at a time.
_IN_TEXT = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_IN_ATTRIBUTE = _IN_TEXT | str.maketrans({'"': "&quot;", "\n": "&#10;", "\r": "&#13;"})


def format_for(path: Path, format: str | None = None) -> str:
    by_extension = {"htm": "html"}.get(extension := path.suffix[1:].lower(), extension)
    chosen = format or by_extension
    if chosen not in WRITERS:
        what = "the format" if format else "the extension names the format, and"
        raise ProgrammingError(f"{path}: {what} must be one of {', '.join(WRITERS)}")
    return chosen


def to_bytes(bookmarks: Iterable[Bookmark], format: str) -> bytes:
    return WRITERS[format](bookmarks).encode()


@dataclass
class _Folder:
    name: str = ""
    is_toolbar: bool = False
    items: list[Bookmark | _Folder] = field(default_factory=list)


def _folder_tree(bookmarks: Iterable[Bookmark]) -> _Folder:
    """Nest bookmarks in folders, each placed at its first bookmark. Browsers have one toolbar, so one is marked."""
    folders: dict[tuple[str, ...], _Folder] = {(): _Folder()}
    toolbar = None
    for bookmark in bookmarks:
        path = bookmark.folder
        for depth in range(1, len(path) + 1):
            if path[:depth] not in folders:
                folders[path[:depth]] = _Folder(path[depth - 1])
                folders[path[: depth - 1]].items.append(folders[path[:depth]])
        folders[path].items.append(bookmark)
        if toolbar is None and path and "toolbar" in bookmark.flags:
            toolbar = folders[path[:1]]
            toolbar.is_toolbar = True
    return folders[()]


def _netscape(bookmarks: Iterable[Bookmark]) -> str:
    return _NETSCAPE_HEAD + "".join(_netscape_lines(_folder_tree(bookmarks), ""))


def _netscape_lines(tree: _Folder, margin: str) -> Iterator[str]:
    yield f"{margin}<DL><p>\n"
    inner = margin + "    "
    for item in tree.items:
        if isinstance(item, _Folder):
            mark = ' PERSONAL_TOOLBAR_FOLDER="true"' * item.is_toolbar
            yield f"{inner}<DT><H3{mark}>{item.name.translate(_IN_TEXT)}</H3>\n"
            yield from _netscape_lines(item, inner)
            continue
        yield f"{inner}<DT><A {_netscape_attributes(item)}>{(item.title or '').translate(_IN_TEXT)}</A>\n"
        if item.note:
            yield f"{inner}<DD>{item.note.translate(_IN_TEXT)}\n"
    yield f"{margin}</DL><p>\n"


def _netscape_attributes(bookmark: Bookmark) -> str:
    values = {
        "HREF": bookmark.address.translate(_IN_ATTRIBUTE),
        "ADD_DATE": bookmark.added_at and bookmark.added_at // 10**6,
        "PRIVATE": int(bookmark.is_private),
        "TOREAD": int("unread" in bookmark.flags),
        "SHORTCUTURL": (bookmark.keyword or "").translate(_IN_ATTRIBUTE),
        "TAGS": ",".join(tag.translate(_IN_ATTRIBUTE).replace(",", "&#44;") for tag in bookmark.tags),
    }
    return " ".join(f'{name}="{value}"' for name, value in values.items() if value)


def _xbel(bookmarks: Iterable[Bookmark]) -> str:
    """Write XBEL. Floccus needs this very declaration, whole numbers as ids, and the comment that gives the highest."""
    root, ids = Element("xbel", version="1.0"), count(1)
    _xbel_folder(root, _folder_tree(bookmarks), ids)
    indent(root)
    body = legal_in_xml(tostring(root, encoding="unicode", short_empty_elements=False))
    start, _, rest = body.partition(">")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{start}>\n<!--- highestId :{next(ids) - 1}: -->{rest}\n'


def _xbel_folder(parent: Element, tree: _Folder, ids: Iterator[int]) -> None:
    for item in tree.items:
        if isinstance(item, _Folder):
            folder = SubElement(parent, "folder", {"toolbar": "yes"} if item.is_toolbar else {}, id=str(next(ids)))
            SubElement(folder, "title").text = item.name
            _xbel_folder(folder, item, ids)
        else:
            _xbel_bookmark(SubElement(parent, "bookmark", href=item.address, id=str(next(ids))), item)


def _xbel_bookmark(node: Element, bookmark: Bookmark) -> None:
    if bookmark.added_at:
        node.set("added", iso_time(bookmark.added_at))
    SubElement(node, "title").text = bookmark.title
    # XBEL has no tags, keywords or flags, so they go into an `info` element.
    ours = [("tag", tag) for tag in bookmark.tags] + [("flag", flag) for flag in bookmark.flags if flag != "toolbar"]
    ours += [("keyword", bookmark.keyword)] if bookmark.keyword else []
    if ours:
        metadata = SubElement(SubElement(node, "info"), "metadata", owner="squeal")
        for name, value in ours:
            SubElement(metadata, name).text = value
    if bookmark.note:
        SubElement(node, "desc").text = bookmark.note


def _json(bookmarks: Iterable[Bookmark]) -> str:
    records = (
        {
            "url": bookmark.address,
            "title": bookmark.title,
            "folder": bookmark.folder,
            "tags": bookmark.tags,
            "note": bookmark.note,
            "added_at": bookmark.added_at and iso_time(bookmark.added_at),
            "keyword": bookmark.keyword,
            "flags": bookmark.flags,
        }
        for bookmark in bookmarks
    )
    return "[" + ",".join("\n" + json.dumps(record, ensure_ascii=False) for record in records) + "\n]\n"


WRITERS = {"html": _netscape, "json": _json, "xbel": _xbel}
