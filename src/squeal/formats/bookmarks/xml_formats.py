"""Read XBEL, as floccus and KDE write it, and Safari's `Bookmarks.plist`, which may also be binary."""

from __future__ import annotations

import plistlib
from typing import Any, NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from squeal.document.files import Unreadable
from squeal.formats.bookmarks.collection import TOP, Collection, Folder, is_yes, records, subrecord

BINARY_PLIST = b"bplist00"

_OURS = "info/metadata[@owner='squeal']"  # holds what XBEL has no place for
_FAVORITES = "BookmarksBar"  # Safari's toolbar
_SAFARI_ROOTS = {_FAVORITES: "Favorites", "BookmarksMenu": "Bookmarks Menu", "com.apple.ReadingList": "Reading List"}


def read_xbel(text: str, collection: Collection) -> None:
    collection.format = "XBEL"
    _read_xbel_folder(_parse_xml(text), TOP, collection)


def _read_xbel_folder(parent: Element, folder: Folder, collection: Collection) -> None:
    for node in parent:
        if node.tag == "folder":
            inner = folder.child(node.findtext("title"), is_yes(node.get("toolbar")))
            collection.add_folder(inner, note=node.findtext("desc"), added=node.get("added"), attributes=_others(node))
            _read_xbel_folder(node, inner, collection)
        elif node.tag == "separator":
            collection.add_separator(folder)
        elif node.tag == "bookmark":
            flags = [flag.text for flag in node.iterfind(f"{_OURS}/flag")]
            collection.add(
                node.get("href"),
                node.findtext("title"),
                folder,
                tags=[tag.text for tag in node.iterfind(f"{_OURS}/tag")],
                note=node.findtext("desc"),
                added=node.get("added") or node.findtext("info/metadata/time_added"),
                keyword=node.findtext(f"{_OURS}/keyword"),
                private="private" in flags,
                unread="unread" in flags,
                attributes=_others(node),
            )
        elif node.tag == "alias":
            collection.skipped["an alias of another entry"] += 1


def _others(node: Element) -> dict[str, str | None]:
    ours = {one.get("name", ""): one.text for one in node.iterfind(f"{_OURS}/attribute")}
    return {"icon_uri": node.get("icon")} | ours


def _parse_xml(text: str) -> Element:
    def refuse_entity(*_: object) -> NoReturn:
        raise Unreadable("it declares XML entities, which can expand without limit", parser.CurrentLineNumber)

    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.EntityDeclHandler = refuse_entity
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        line = error.lineno + text.count("\n", 0, len(text) - len(text.lstrip()))
        raise Unreadable(f"it is not valid XML: {expat.ErrorString(error.code)}", line) from None
    return builder.close()


def read_safari(data: bytes, collection: Collection) -> None:
    collection.format = "Safari plist"
    seen: set[int] = set()

    def walk(parent: dict[str, Any], folder: Folder) -> None:
        # A binary plist can refer to one list many times, and so double its size at each level.
        if (children := parent.get("Children")) and id(children) in seen:
            raise Unreadable("it is damaged: a folder is in it more than once")
        seen.add(id(children))
        for node in records(children):
            kind, title = node.get("WebBookmarkType"), node.get("Title")
            if kind == "WebBookmarkTypeList" or "Children" in node:
                name = _SAFARI_ROOTS.get(title, title) if isinstance(title, str) and not folder.path else title
                inner = folder.child(name, title == _FAVORITES)
                walk(node, inner if name != title else collection.add_folder(inner))  # Safari's own may be empty
            elif kind != "WebBookmarkTypeProxy":  # which stands for the history
                reading = subrecord(node, "ReadingList")
                collection.add(
                    node.get("URLString"),
                    subrecord(node, "URIDictionary").get("title"),
                    folder,
                    note=reading.get("PreviewText") or node.get("previewText"),
                    added=reading.get("DateAdded") or node.get("dateAdded"),
                    unread=bool(reading) and "DateLastViewed" not in reading,
                )

    walk(_load_plist(data), TOP)


def _load_plist(data: bytes) -> dict[str, Any]:
    try:
        root = plistlib.loads(data, fmt=plistlib.FMT_BINARY if data.startswith(BINARY_PLIST) else plistlib.FMT_XML)
    except (ValueError, expat.ExpatError, LookupError, AttributeError, TypeError, OverflowError, MemoryError) as error:
        raise Unreadable(f"it is a damaged plist: {error}") from None  # plistlib has no one error for that
    if not isinstance(root, dict) or "WebBookmarkType" not in root:
        raise Unreadable("it is a plist, but not Safari's Bookmarks.plist")
    return root
