"""Safari's `Bookmarks.plist`, binary or XML."""

from __future__ import annotations

import plistlib
from typing import Any
from xml.parsers.expat import ExpatError

from squeal.formats.bookmarks.collection import Collection, Folder, nodes, subfolder
from squeal.formats.tables.grid import Unreadable

NAME = "Safari plist"
SIGNATURE = b"bplist00"

_TOOLBAR = "BookmarksBar"
_ROOT_NAMES = {_TOOLBAR: "Favorites", "BookmarksMenu": "Bookmarks Menu", "com.apple.ReadingList": "Reading List"}


def read(data: bytes, collection: Collection) -> None:
    seen: set[int] = set()

    def walk(parent: dict[str, Any], folder: Folder, toolbar: bool) -> None:
        # A binary plist can refer to one list many times, and so double its size at each level.
        if (children := parent.get("Children")) and id(children) in seen:
            raise Unreadable("it is damaged: a folder is in it more than once")
        seen.add(id(children))
        for node in nodes(children):
            kind, title = node.get("WebBookmarkType"), node.get("Title")
            if kind == "WebBookmarkTypeList" or "Children" in node:
                name = _ROOT_NAMES.get(title, title) if isinstance(title, str) and not folder else title
                walk(node, subfolder(folder, name), toolbar if folder else title == _TOOLBAR)
            elif kind != "WebBookmarkTypeProxy":  # which stands for the history
                reading = _part(node, "ReadingList")
                collection.add(
                    node.get("URLString"),
                    _part(node, "URIDictionary").get("title"),
                    folder,
                    note=reading.get("PreviewText") or node.get("previewText"),
                    added=reading.get("DateAdded") or node.get("dateAdded"),
                    toolbar=toolbar,
                    unread=bool(reading) and "DateLastViewed" not in reading,
                )

    walk(_load(data), (), False)


def _load(data: bytes) -> dict[str, Any]:
    try:
        root = plistlib.loads(data, fmt=plistlib.FMT_BINARY if data.startswith(SIGNATURE) else plistlib.FMT_XML)
    except (ValueError, ExpatError, LookupError, AttributeError, TypeError, OverflowError, MemoryError) as error:
        raise Unreadable(f"it is a damaged plist: {error}") from None  # plistlib has no one error for that
    if not isinstance(root, dict) or "WebBookmarkType" not in root:
        raise Unreadable("it is a plist, but not Safari's Bookmarks.plist")
    return root


def _part(node: dict[str, Any], key: str) -> dict[str, Any]:
    return part if isinstance(part := node.get(key), dict) else {}
