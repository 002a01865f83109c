"""Firefox's backups: JSON, which the automatic ones compress as one LZ4 block."""

from __future__ import annotations

from typing import Any

from squeal.formats.bookmarks.collection import MAX_BYTES, Collection, Folder, names, nodes, subfolder, too_big
from squeal.formats.bookmarks.firefox_places import ROOT_NAMES, TOOLBAR
from squeal.formats.tables.grid import Unreadable

NAME = "Firefox backup"
SIGNATURE = b"mozLz40\0"

_FOLDER = "text/x-moz-place-container"
_SEPARATOR = "text/x-moz-place-separator"
_BEST_RATIO = 255  # of LZ4


def unpack(data: bytes) -> bytes:
    import lz4.block

    size, block = int.from_bytes(data[8:12], "little"), data[12:]
    if size > MAX_BYTES:
        raise too_big()
    if not 0 < size <= _BEST_RATIO * len(block):
        raise Unreadable("it is damaged: its LZ4 block cannot hold the size that it states")
    try:
        return bytes(lz4.block.decompress(block, uncompressed_size=size))
    except lz4.block.LZ4BlockError:
        raise Unreadable("it is damaged: its LZ4 block cannot be unpacked") from None


def recognises(data: Any) -> bool:
    return isinstance(data, dict) and data.get("type") == _FOLDER


def read(data: Any, collection: Collection) -> None:
    def walk(parent: dict[str, Any], folder: Folder, on_toolbar: bool) -> None:
        for node in nodes(parent.get("children")):
            if node.get("type") == _FOLDER:
                if node.get("root") != "tagsFolder":  # old backups list each tagged page again there
                    is_toolbar = node.get("root") == "toolbarFolder" or node.get("guid") == TOOLBAR
                    name = node.get("title") if folder else ROOT_NAMES.get(str(node.get("title")), node.get("title"))
                    walk(node, subfolder(folder, name), on_toolbar or is_toolbar)
            elif node.get("type") != _SEPARATOR:
                annotations = {str(anno.get("name")): anno.get("value") for anno in nodes(node.get("annos"))}
                collection.add(
                    node.get("uri"),
                    node.get("title"),
                    folder,
                    tags=names(node.get("tags"), ","),
                    note=annotations.get("bookmarkProperties/description"),
                    added=node.get("dateAdded"),
                    keyword=node.get("keyword"),
                    toolbar=on_toolbar,
                )

    walk(data, (), False)
