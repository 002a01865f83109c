"""People's bookmarks."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import NamedTuple

from squeal.store.database import Store

DEFAULT_OWNER = "me"
RECOMMENDED = "Recommended by Squeal"  # the folder, in a browser or an exported file


class Bookmark(NamedTuple):
    url: str
    title: str | None = None
    folder: tuple[str, ...] = ()  # from the top down
    tags: tuple[str, ...] = ()
    note: str | None = None
    added_at: int | None = None  # microseconds since 1970


def owners(store: Store) -> list[str]:
    return [owner for (owner,) in store.rows("SELECT DISTINCT owner FROM squeal_bookmark ORDER BY 1")]


def bookmarks_of(store: Store, owner: str) -> list[Bookmark]:
    sql = "SELECT url, title, folder, tags, note, added_at FROM squeal_bookmark WHERE owner = ? ORDER BY id"
    return [
        Bookmark(url, title, tuple(json.loads(folder)), tuple(json.loads(tags)), note, added_at)
        for url, title, folder, tags, note, added_at in store.rows(sql, (owner,))
    ]


def add(store: Store, owner: str, bookmarks: Iterable[Bookmark]) -> None:
    rows = [(owner, url, title, _list(folder), _list(tags), *rest) for url, title, folder, tags, *rest in bookmarks]
    with store.writing():
        store.db.executemany("INSERT INTO squeal_bookmark VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", rows)


def _list(names: tuple[str, ...]) -> str:
    return json.dumps(names, ensure_ascii=False)
