"""The `Bookmarks` and `AccountBookmarks` files of Chrome and its relatives."""

from __future__ import annotations

from typing import Any

from squeal.formats.bookmarks.collection import Collection, Folder, nodes, subfolder

NAME = "Chrome JSON"

_FIRST = ("bookmark_bar", "other", "synced")


def recognises(data: Any) -> bool:
    return isinstance(data, dict) and isinstance(data.get("roots"), dict)


def read(data: Any, collection: Collection) -> None:
    def walk(node: dict[str, Any], folder: Folder, toolbar: bool) -> None:
        if node.get("type") == "folder" or "children" in node:
            inside = subfolder(folder, node.get("name"))
            for child in nodes(node.get("children")):
                walk(child, inside, toolbar)
            return
        extra = node.get("meta_info")
        note = extra.get("Description") if isinstance(extra, dict) else None  # Vivaldi's
        added = node.get("date_added")
        collection.add(node.get("url"), node.get("name"), folder, note=note, added=added, toolbar=toolbar)

    roots = data["roots"] | _opera_roots(data["roots"])
    for key in dict.fromkeys([*_FIRST, *sorted(roots)]):
        if isinstance(root := roots.get(key), dict) and "children" in root:
            if key == "trash":
                collection.skipped.update(["in the browser's trash"] * _count(root))
            else:
                walk(root, (), key == "bookmark_bar")


def _opera_roots(roots: dict[str, Any]) -> dict[str, Any]:
    custom = roots.get("custom_root")
    return custom if isinstance(custom, dict) else {}


def _count(node: dict[str, Any]) -> int:
    return sum(map(_count, nodes(node.get("children")))) + ("url" in node)
