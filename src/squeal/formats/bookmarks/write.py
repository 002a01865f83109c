"""Write bookmarks as Netscape HTML, as XBEL, or as Squeal's own JSON."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count, pairwise
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from squeal.errors import ProgrammingError
from squeal.formats.escaping import legal_in_xml
from squeal.formats.times import iso_time
from squeal.store.bookmarks import BOOKMARK, FOLDER, SEPARATOR, Bookmark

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
    own: Bookmark = field(default_factory=lambda: Bookmark(""))  # its entry, with its note and date
    items: list[Bookmark | _Folder] = field(default_factory=list)


def _folder_tree(entries: Iterable[Bookmark]) -> _Folder:
    """Nest entries in folders. One stands where its entry does, or else at the first thing in it.

    Browsers have one toolbar, so one is marked.
    """
    entries = list(entries)
    folders = {
        entry.folder: _Folder(entry.folder[-1], own=entry) for entry in reversed(entries) if entry.kind == FOLDER
    }
    folders[()], toolbar = _Folder(), None
    for entry in entries:
        path = entry.folder
        for depth in range(1, len(path) + 1):
            if path[:depth] not in folders:
                folders[path[:depth]] = _Folder(path[depth - 1])
                folders[path[: depth - 1]].items.append(folders[path[:depth]])
        if entry.kind != FOLDER:
            folders[path].items.append(entry)
        elif entry is (folder := folders[path]).own:
            folders[path[:-1]].items.append(folder)
        elif entry.note and entry.note not in (folder.own.note or ""):  # of another folder with the same name
            folder.own = folder.own._replace(note="\n".join(filter(None, [folder.own.note, entry.note])))
        if toolbar is None and path and "toolbar" in entry.flags:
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
            yield f"{inner}<DT><H3{_netscape_attributes(item.own)}{mark}>{item.name.translate(_IN_TEXT)}</H3>\n"
            yield from _netscape_note(item.own, inner)
            yield from _netscape_lines(item, inner)
        elif item.kind == SEPARATOR:
            yield f"{inner}<HR>\n"
        else:
            yield f"{inner}<DT><A{_netscape_attributes(item)}>{(item.title or '').translate(_IN_TEXT)}</A>\n"
            yield from _netscape_note(item, inner)
    yield f"{margin}</DL><p>\n"


def _netscape_note(entry: Bookmark, margin: str) -> list[str]:
    return [f"{margin}<DD>{entry.note.translate(_IN_TEXT)}\n"] if entry.note else []


def _netscape_attributes(bookmark: Bookmark) -> str:
    values = {
        "HREF": bookmark.address.translate(_IN_ATTRIBUTE),
        "ADD_DATE": bookmark.added_at and bookmark.added_at // 10**6,
        "PRIVATE": int(bookmark.is_private),
        "TOREAD": int("unread" in bookmark.flags),
        "SHORTCUTURL": (bookmark.keyword or "").translate(_IN_ATTRIBUTE),
        "TAGS": ",".join(tag.translate(_IN_ATTRIBUTE).replace(",", "&#44;") for tag in bookmark.tags),
    }
    values = values | {name.upper(): value.translate(_IN_ATTRIBUTE) for name, value in bookmark.attributes} | values
    return "".join(f' {name}="{value}"' for name, value in values.items() if value)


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
            _xbel_details(folder, item.own._replace(title=item.name))
            _xbel_folder(folder, item, ids)
        elif item.kind == SEPARATOR:
            SubElement(parent, "separator")
        else:
            _xbel_details(SubElement(parent, "bookmark", href=item.address, id=str(next(ids))), item)


def _xbel_details(node: Element, bookmark: Bookmark) -> None:
    if bookmark.added_at:
        node.set("added", iso_time(bookmark.added_at))
    SubElement(node, "title").text = bookmark.title
    # XBEL has no tags, keywords or flags, so they go into an `info` element.
    ours = [("tag", tag) for tag in bookmark.tags] + [("flag", flag) for flag in bookmark.flags if flag != "toolbar"]
    ours += [("keyword", bookmark.keyword)] if bookmark.keyword else []
    if ours or bookmark.attributes:
        metadata = SubElement(SubElement(node, "info"), "metadata", owner="squeal")
        for name, value in ours:
            SubElement(metadata, name).text = value
        for name, value in bookmark.attributes:
            SubElement(metadata, "attribute", name=name).text = value
    if bookmark.note:
        SubElement(node, "desc").text = bookmark.note


def _json(entries: Iterable[Bookmark]) -> str:
    """Write a record for each bookmark. Folders and separators stand `before` the next one, or `after` the last."""
    records: list[dict[str, object]] = []
    others: list[dict[str, object]] = []
    for entry, following in pairwise([*entries, Bookmark("")]):
        is_implied = entry.kind == FOLDER and following.folder[: len(entry.folder)] == entry.folder
        if is_implied and not (entry.note or entry.added_at or entry.attributes):
            continue
        record: dict[str, object] = {
            "url": entry.address,
            "title": entry.title,
            "folder": entry.folder,
            "tags": entry.tags,
            "note": entry.note,
            "added_at": entry.added_at and iso_time(entry.added_at),
            "keyword": entry.keyword,
            "flags": entry.flags,
        }
        record |= {"attributes": dict(entry.attributes)} if entry.attributes else {}
        if entry.kind == BOOKMARK:
            records.append(record | ({"before": others} if others else {}))
            others = []
        else:
            others.append({"kind": entry.kind} | {key: value for key, value in record.items() if value})
    if records and others:
        records[-1]["after"] = others
    return "[" + ",".join("\n" + json.dumps(record, ensure_ascii=False) for record in records) + "\n]\n"


WRITERS = {"html": _netscape, "json": _json, "xbel": _xbel}
