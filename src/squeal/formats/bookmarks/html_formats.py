"""Read Netscape HTML, which every browser and most services export, and the older HTML of Pocket and Instapaper.

An HTML parser would misread these files. Exporters leave `&` bare in an address, so that `?a=1&reg` must stay as it
is, and some leave `<` bare in a title. So only the tags that give structure count, and only entities with a semicolon.
"""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.entities import html5
from typing import NamedTuple

from squeal.document.files import Unreadable
from squeal.formats.bookmarks.collection import MAX_DEPTH, TOP, Collection, Folder, is_yes, too_deep

_NETSCAPE = re.compile(r"<!doctype\s+netscape-bookmark|<dl>\s*(?:<p>\s*)?<dt>\s*<(?:a|h3)[\s>]", re.IGNORECASE)
_POCKET = re.compile(r"<title>\s*(?:pocket|instapaper):?\s+export|\stime_added=", re.IGNORECASE)
# Whatever begins here also matches, if need be up to the end of the text. That keeps the scan linear.
_TAG = re.compile(
    r"""<!--.*?(?:-->|\Z)
      | <(/?(?:a|br|dd|dl|dt|h1|h3|hr|li|p|ul|body|html))(?=[\s/>]) ((?:=\s*+"[^"]*+"?|=\s*+'[^']*+'?|[^>])*+) (>?)""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_ATTRIBUTE = re.compile(r"""([^\s=]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S*+)))?""")
_READ_ATTRIBUTES = frozenset(
    {"href", "tags", "description", "add_date", "shortcuturl", "private", "toread", "personal_toolbar_folder"}
)
_ENTITY = re.compile(r"&(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|\w{1,32};)")


def read_html(text: str, collection: Collection) -> None:
    if _NETSCAPE.search(text):
        collection.format = "Netscape HTML"
        _read_netscape(text, collection)
    elif _POCKET.search(text):
        collection.format = "Pocket or Instapaper HTML"
        _read_pocket(text, collection)
    else:
        raise Unreadable("it is HTML or XML, but not an export of bookmarks")


class _Tag(NamedTuple):
    name: str  # in lower case; an end tag's begins with /
    source: str  # of its attributes
    text: str  # from here to the next tag, with its entities

    @property
    def attributes(self) -> dict[str, str]:
        """Return the attributes, with their entities still in them."""
        return {name.lower(): "".join(value) for name, *value in _ATTRIBUTE.findall(self.source)}


def _scan(text: str) -> Iterator[_Tag]:
    """Yield the tags in order. A comment is a tag without a name, and so is a tag that was cut off."""
    name, source, end = "", "", 0
    for match in _TAG.finditer(text):
        yield _Tag(name, source, text[end : match.start()])
        name, source, end = match[1].lower() if match[3] else "", match[2] or "", match.end()
    yield _Tag(name, source, text[end:])


def _unescape(text: str) -> str:
    return _ENTITY.sub(lambda found: html.unescape(found[0]) if _is_entity(found[1]) else found[0], text)


def _is_entity(name: str) -> bool:
    return name.startswith("#") or name in html5


@dataclass
class _Entry:
    attributes: dict[str, str]
    folder: Folder  # that it is in
    tag: str = "a"  # or h3 for a folder, or hr for a separator
    title: list[str] = field(default_factory=list)
    note: list[str] = field(default_factory=list)

    def as_folder(self) -> Folder:
        return self.folder.child(_unescape("".join(self.title)), is_yes(self.attributes.get("personal_toolbar_folder")))


class _NetscapeReader:
    """An H3 names the next DL. A DD describes the bookmark or folder before it. DT and DD are never closed."""

    def __init__(self) -> None:
        self.entries: list[_Entry] = []
        self.lists = [TOP]  # the folder of each DL that is open
        self._heading: _Entry | None = None  # waits for its list
        self._latest: _Entry | None = None  # what a DD would describe
        self._pieces: list[str] = []  # where text goes
        self._in_note = False

    def feed(self, tag: _Tag) -> None:
        name = tag.name
        if name in ("br", "p"):
            self._pieces.append("\n")
        elif self._in_note and name in ("a", "/a"):
            pass  # a link in a description is no bookmark
        elif name not in ("", "/p"):
            self._pieces, self._in_note = [], name == "dd"
            self._follow_structure(tag)
        self._pieces.append(tag.text)

    def _follow_structure(self, tag: _Tag) -> None:
        if tag.name in ("a", "h3"):
            self._latest = _Entry(tag.attributes, self.lists[-1], tag.name)
            self._pieces = self._latest.title
            self._heading = self._latest if tag.name == "h3" else None
            self.entries.append(self._latest)
        elif tag.name == "hr":
            self.entries.append(_Entry({}, self.lists[-1], tag.name))
        elif tag.name == "dd" and self._latest:
            self._pieces = self._latest.note
        elif tag.name == "dl":
            self._open_list()
        elif tag.name == "/dl" and len(self.lists) > 1:
            self.lists.pop()
        if tag.name in ("dl", "/dl", "hr"):
            self._latest = self._heading = None

    def _open_list(self) -> None:
        if len(self.lists) > 2 * MAX_DEPTH:
            raise too_deep()
        self.lists.append(self._heading.as_folder() if self._heading else self.lists[-1])


def _read_netscape(text: str, collection: Collection) -> None:
    reader = _NetscapeReader()
    for tag in _scan(text):
        reader.feed(tag)
    collection.is_cut_short = len(reader.lists) > 1 or not re.search("</dl", text, re.IGNORECASE)
    for entry in reader.entries:
        given = entry.attributes
        note, added = _unescape("".join(entry.note).strip() or given.get("description", "")), given.get("add_date")
        others = {name: _unescape(value) for name, value in given.items() if name not in _READ_ATTRIBUTES}
        if entry.tag == "hr":
            collection.add_separator(entry.folder)
        elif entry.tag == "h3":
            collection.add_folder(entry.as_folder(), note=note, added=added, attributes=others)
        else:
            collection.add(
                _unescape(given.get("href") or given.get("feedurl", "")),
                _unescape("".join(entry.title)),
                entry.folder,
                tags=map(_unescape, given.get("tags", "").split(",")),  # a comma inside a tag is an entity
                note=note,
                added=added,
                keyword=_unescape(given.get("shortcuturl", "")),
                private=is_yes(given.get("private")),
                unread=is_yes(given.get("toread")),
                attributes=others,
            )


def _read_pocket(text: str, collection: Collection) -> None:
    """Read headings that are each followed by a plain list of links."""
    folder = TOP
    for tag in _scan(text):
        if tag.name == "h1":
            folder = TOP.child(_unescape(tag.text))
        elif tag.name == "a":
            given = tag.attributes
            collection.add(
                _unescape(given.get("href", "")),
                _unescape(tag.text),
                folder,
                tags=_unescape(given.get("tags", "")).split(","),
                added=given.get("time_added"),
                unread=folder.path == ("Unread",),
            )
    collection.is_cut_short = not re.search("</(?:body|html)", text, re.IGNORECASE)
