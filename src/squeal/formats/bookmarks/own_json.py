"""Squeal's own JSON: a flat list that loses nothing."""

from __future__ import annotations

import json
from collections.abc import Iterable
from functools import reduce
from typing import Any

from squeal.formats.bookmarks.collection import Collection, Folder, names, nodes, subfolder
from squeal.formats.bookmarks.dates import iso_time
from squeal.formats.names import snake_case
from squeal.store.bookmarks import Bookmark

NAME = "Squeal JSON"


def recognises(data: Any) -> bool:
    return isinstance(data, list) and any("url" in record for record in nodes(data))


def read(data: Any, collection: Collection) -> None:
    top: Folder = ()
    for record in nodes(data):
        flags = [snake_case(str(flag)) for flag in names(record.get("flags"), ",")]
        collection.add(
            record.get("url"),
            record.get("title"),
            reduce(subfolder, names(record.get("folder"), "/"), top),
            tags=names(record.get("tags"), ","),
            note=record.get("note"),
            added=record.get("added_at"),
            keyword=record.get("keyword"),
            private="private" in flags,
            toolbar="toolbar" in flags,
            unread="unread" in flags,
        )


def write(bookmarks: Iterable[Bookmark]) -> str:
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
