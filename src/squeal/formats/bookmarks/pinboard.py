"""Pinboard's JSON export."""

from __future__ import annotations

from typing import Any

from squeal.formats.bookmarks.collection import Collection, is_yes, names, nodes

NAME = "Pinboard JSON"


def recognises(data: Any) -> bool:
    return isinstance(data, list) and (not data or any("href" in post for post in nodes(data)))


def read(data: Any, collection: Collection) -> None:
    for post in nodes(data):
        collection.add(
            post.get("href"),
            post.get("description") or None,  # false, when there is none
            tags=names(post.get("tags"), None),
            note=post.get("extended") or None,
            added=post.get("time"),
            private=not is_yes(post.get("shared", "yes")),
            unread=is_yes(post.get("toread")),
        )
