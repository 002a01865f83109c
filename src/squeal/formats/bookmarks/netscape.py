"""The HTML that every browser and most services export and import.

An H3 names the next DL. A DD describes the bookmark or folder before it. DT and DD are never closed.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from squeal.formats.bookmarks.collection import MAX_DEPTH, Collection, Folder, is_yes, subfolder, too_deep
from squeal.formats.bookmarks.scanning import Tag, scan, unescape
from squeal.formats.bookmarks.tree import Branch, tree_of
from squeal.store.bookmarks import Bookmark

NAME = "Netscape HTML"

_SIGNATURE = re.compile(r"<!doctype\s+netscape-bookmark|<dl>\s*(?:<p>\s*)?<dt>\s*<(?:a|h3)[\s>]", re.IGNORECASE)
_HEAD = """<!DOCTYPE NETSCAPE-Bookmark-file-1>
<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=UTF-8">
<TITLE>Bookmarks</TITLE>
<H1>Bookmarks</H1>
"""
# Chrome decodes few entities besides these, and reads a line at a time.
_IN_TEXT = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_IN_ATTRIBUTE = _IN_TEXT | str.maketrans({'"': "&quot;", "\n": "&#10;", "\r": "&#13;"})


@dataclass
class _Entry:
    attributes: dict[str, str]
    folder: Folder
    toolbar: bool
    title: list[str] = field(default_factory=list)
    note: list[str] = field(default_factory=list)


class _Reader:
    def __init__(self) -> None:
        self.entries: list[_Entry] = []
        self.lists: list[tuple[Folder, bool]] = [((), False)]  # those that are open, and whether on the toolbar
        self._heading: _Entry | None = None  # waits for its list
        self._latest: _Entry | None = None  # what a DD would describe
        self._pieces: list[str] = []  # where text goes
        self._in_note = False

    def take(self, tag: Tag) -> None:
        name = tag.name
        if name in ("br", "p"):
            self._pieces.append("\n")
        elif self._in_note and name in ("a", "/a"):
            pass  # a link in a description is no bookmark
        elif name not in ("", "/p"):
            self._pieces, self._in_note = [], name == "dd"
            self._follow_structure(tag)
        self._pieces.append(tag.text)

    def _follow_structure(self, tag: Tag) -> None:
        if tag.name in ("a", "h3"):
            self._latest = _Entry(tag.attributes, *self.lists[-1])
            self._pieces = self._latest.title
            self._heading = self._latest if tag.name == "h3" else None
            self.entries += [self._latest] * (tag.name == "a")
        elif tag.name == "dd" and self._latest:
            self._pieces = self._latest.note
        elif tag.name == "dl":
            self._open_list()
        elif tag.name == "/dl" and len(self.lists) > 1:
            self.lists.pop()
        if tag.name in ("dl", "/dl", "hr"):
            self._latest = self._heading = None

    def _open_list(self) -> None:
        folder, toolbar = self.lists[-1]
        if len(self.lists) > 2 * MAX_DEPTH:
            raise too_deep()
        if self._heading:
            toolbar = toolbar if folder else is_yes(self._heading.attributes.get("personal_toolbar_folder"))
            folder = subfolder(folder, unescape("".join(self._heading.title)))
        self.lists.append((folder, toolbar))


def recognises(text: str) -> bool:
    return bool(_SIGNATURE.search(text))


def read(text: str, collection: Collection) -> None:
    reader = _Reader()
    for tag in scan(text):
        reader.take(tag)
    collection.is_cut_short = len(reader.lists) > 1 or not re.search("</dl", text, re.IGNORECASE)
    for entry in reader.entries:
        given = entry.attributes
        collection.add(
            unescape(given.get("href") or given.get("feedurl", "")),
            unescape("".join(entry.title)),
            entry.folder,
            tags=map(unescape, given.get("tags", "").split(",")),  # a comma inside a tag is an entity
            note=unescape("".join(entry.note).strip() or given.get("description", "")),
            added=given.get("add_date"),
            keyword=unescape(given.get("shortcuturl", "")),
            private=is_yes(given.get("private")),
            toolbar=entry.toolbar,
            unread=is_yes(given.get("toread")),
        )


def write(bookmarks: Iterable[Bookmark]) -> str:
    return _HEAD + "".join(_list_lines(tree_of(bookmarks), ""))


def _list_lines(branch: Branch, indent: str) -> Iterator[str]:
    yield f"{indent}<DL><p>\n"
    inner = indent + "    "
    for item in branch.items:
        if isinstance(item, Branch):
            mark = ' PERSONAL_TOOLBAR_FOLDER="true"' * item.is_toolbar
            yield f"{inner}<DT><H3{mark}>{item.name.translate(_IN_TEXT)}</H3>\n"
            yield from _list_lines(item, inner)
            continue
        yield f"{inner}<DT><A {_attributes(item)}>{(item.title or '').translate(_IN_TEXT)}</A>\n"
        if item.note:
            yield f"{inner}<DD>{item.note.translate(_IN_TEXT)}\n"
    yield f"{indent}</DL><p>\n"


def _attributes(bookmark: Bookmark) -> str:
    values = {
        "HREF": bookmark.address.translate(_IN_ATTRIBUTE),
        "ADD_DATE": bookmark.added_at and bookmark.added_at // 10**6,
        "PRIVATE": int(bookmark.is_private),
        "TOREAD": int("unread" in bookmark.flags),
        "SHORTCUTURL": (bookmark.keyword or "").translate(_IN_ATTRIBUTE),
        "TAGS": ",".join(tag.translate(_IN_ATTRIBUTE).replace(",", "&#44;") for tag in bookmark.tags),
    }
    return " ".join(f'{name}="{value}"' for name, value in values.items() if value)
