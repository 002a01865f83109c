"""People's bookmarks."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from squeal import urls
from squeal.store import user_tables
from squeal.store.database import Store

DEFAULT_OWNER = "me"
RECOMMENDED = "Recommended by Squeal"  # the folder, in a browser or an exported file

RELATION = "bookmark"  # under this name, the hosts that the user wrote are on record


class Bookmark(NamedTuple):
    url: str  # normalised, as in `page`
    title: str | None = None
    folder: tuple[str, ...] = ()  # from the top down
    tags: tuple[str, ...] = ()
    note: str | None = None
    added_at: int | None = None  # microseconds since 1970
    href: str | None = None  # the address as it was saved, if that is not `url`: with a fragment, for example
    keyword: str | None = None  # typed in the address bar to open it
    flags: tuple[str, ...] = ()  # in this order: private, toolbar (its top folder is the toolbar), unread

    @property
    def address(self) -> str:
        return self.href or self.url

    @property
    def is_private(self) -> bool:
        """No helper and no other owner may learn of a private bookmark."""
        return "private" in self.flags


def owners(store: Store) -> list[str]:
    return [owner for (owner,) in store.rows("SELECT DISTINCT owner FROM squeal_bookmark ORDER BY 1")]


def bookmarks_of(store: Store, owner: str) -> list[Bookmark]:
    sql = f"SELECT {', '.join(Bookmark._fields)} FROM squeal_bookmark WHERE owner = ? ORDER BY id"
    return [
        Bookmark(url, title, _names(folder), _names(tags), note, added_at, href, keyword, _names(flags))
        for url, title, folder, tags, note, added_at, href, keyword, flags in store.rows(sql, (owner,))
    ]


def add(store: Store, owner: str, bookmarks: Iterable[Bookmark]) -> None:
    rows = [
        (owner, url, title, _list(folder), _list(tags), *rest, _list(flags))
        for url, title, folder, tags, *rest, flags in bookmarks
    ]
    with store.writing():
        store.db.executemany("INSERT INTO squeal_bookmark VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def replace(store: Store, owner: str, bookmarks: Sequence[Bookmark]) -> None:
    with store.writing():
        store.rows("DELETE FROM squeal_bookmark WHERE owner = ?", (owner,))
        add(store, owner, bookmarks)


def remember_hosts(store: Store, imported: Iterable[Bookmark]) -> None:
    """Record the imported hosts as written by the user, and forget those that no bookmark has any more."""
    with store.writing():
        written = user_tables.written_hosts(store, [RELATION]) | {urls.host(bookmark.url) for bookmark in imported}
        present = {urls.host(url) or "" for (url,) in store.rows("SELECT url FROM squeal_bookmark")}
        user_tables.forget(store, RELATION)
        user_tables.remember_hosts(store, RELATION, present & written)


def _list(names: tuple[str, ...]) -> str:
    return json.dumps(names, ensure_ascii=False) if names else "[]"


def _names(text: str) -> tuple[str, ...]:
    return tuple(json.loads(text))
