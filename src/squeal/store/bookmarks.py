"""People's bookmarks."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from squeal import urls
from squeal.store import user_tables
from squeal.store.database import Store, as_json
from squeal.wording import counted

DEFAULT_OWNER = "me"
RECOMMENDED = "Recommended by Squeal"  # the folder, in a browser or an exported file

RELATION = "bookmark"  # under this name, the hosts that the user wrote are on record
MAX_EDITS = 50  # of one collection, that can be undone

BOOKMARK, FOLDER, SEPARATOR = "bookmark", "folder", "separator"


class Bookmark(NamedTuple):
    """An entry of a collection. A folder or a separator has no `url`, and a folder's `folder` is its own path."""

    url: str  # normalised, as in `page`
    title: str | None = None
    folder: tuple[str, ...] = ()  # from the top down
    tags: tuple[str, ...] = ()
    note: str | None = None
    added_at: int | None = None  # microseconds since 1970
    href: str | None = None  # the address as it was saved, if that is not `url`: with a fragment, for example
    keyword: str | None = None  # typed in the address bar to open it
    flags: tuple[str, ...] = ()  # in this order: private, toolbar (its top folder is the toolbar), unread
    kind: str = BOOKMARK
    attributes: tuple[tuple[str, str], ...] = ()  # what else its file said, such as ("icon", "data:...")

    @property
    def address(self) -> str:
        return self.href or self.url

    @property
    def is_private(self) -> bool:
        """No helper and no other owner may learn of a private bookmark."""
        return "private" in self.flags


def only_bookmarks(entries: Iterable[Bookmark]) -> list[Bookmark]:
    return [entry for entry in entries if entry.kind == BOOKMARK]


def owners(store: Store) -> list[str]:
    sql = "SELECT DISTINCT owner FROM squeal_bookmark WHERE kind = 'bookmark' ORDER BY 1"
    return [owner for (owner,) in store.rows(sql)]


def entries_of(store: Store, owner: str) -> dict[int, Bookmark]:
    """Return a collection's bookmarks, folders and separators in order, by their ids."""
    sql = f"SELECT id, {', '.join(Bookmark._fields)} FROM squeal_bookmark WHERE owner = ? ORDER BY id"
    return {number: _from_row(row) for number, *row in store.rows(sql, (owner,))}


def bookmarks_of(store: Store, owner: str) -> list[Bookmark]:
    return only_bookmarks(entries_of(store, owner).values())


def add(store: Store, owner: str, bookmarks: Iterable[Bookmark]) -> None:
    added = list(bookmarks)
    edit(store, owner, f"added {counted(len(added), 'bookmark')}", {}, added)


def edit(
    store: Store, owner: str, description: str, changed: Mapping[int, Bookmark | None], added: Sequence[Bookmark] = ()
) -> None:
    """Change, delete and add entries, as one step that can be undone.

    No id is given out twice, so one from an old listing can never stand for another entry.
    """
    with store.writing():
        old = entries_of(store, owner) if changed else {}
        highest = store.value(
            "SELECT max((SELECT ifnull(max(id), 0) FROM squeal_bookmark), "
            "(SELECT ifnull(max(highest_id), 0) FROM squeal_bookmark_edit))"
        )
        new = {number: entry for number, entry in changed.items() if entry != old[number]}
        if not (new := new | dict(enumerate(added, highest + 1))):
            return
        before = {number: _as_row(old[number]) if number in old else None for number in new}
        sql = "INSERT INTO squeal_bookmark_edit VALUES (NULL, ?, ?, ?, ?)"
        store.rows(sql, (owner, description, highest + len(added), json.dumps(before)))
        store.rows(
            "DELETE FROM squeal_bookmark_edit WHERE id IN "
            "(SELECT id FROM squeal_bookmark_edit WHERE owner = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
            (owner, MAX_EDITS),
        )
        _write(store, owner, {number: entry and _as_row(entry) for number, entry in new.items()})


def last_edit(store: Store, owner: str) -> tuple[int, str] | None:
    """Return the id and the description of the edit that `undo` would take back."""
    sql = "SELECT id, description FROM squeal_bookmark_edit WHERE owner = ? AND before <> '' ORDER BY id DESC LIMIT 1"
    return next(iter(store.rows(sql, (owner,))), None)


def undo(store: Store, owner: str, edit_id: int) -> None:
    """Take back an edit. Its row stays, emptied, for the sake of `highest_id`."""
    with store.writing():
        before = json.loads(store.value("SELECT before FROM squeal_bookmark_edit WHERE id = ?", (edit_id,)))
        _write(store, owner, {int(number): row for number, row in before.items()})
        store.rows("UPDATE squeal_bookmark_edit SET before = '' WHERE id = ?", (edit_id,))


def remember_hosts(store: Store, imported: Iterable[Bookmark]) -> None:
    """Record the imported hosts as written by the user, and forget those that no bookmark has any more."""
    with store.writing():
        written = user_tables.written_hosts(store, [RELATION]) | {urls.host(bookmark.url) for bookmark in imported}
        present = {urls.host(url) or "" for (url,) in store.rows("SELECT url FROM squeal_bookmark")}
        user_tables.forget(store, RELATION)
        user_tables.remember_hosts(store, RELATION, present & written)


def _write(store: Store, owner: str, rows: Mapping[int, Sequence[Any] | None]) -> None:
    store.rows("DELETE FROM squeal_bookmark WHERE id IN (SELECT value FROM json_each(?))", (as_json(rows),))
    sql = f"INSERT INTO squeal_bookmark VALUES (?, ?{', ?' * len(Bookmark._fields)})"
    store.db.executemany(sql, [(number, owner, *row) for number, row in rows.items() if row])


def _as_row(entry: Bookmark) -> Sequence[Any]:
    url, title, folder, tags, *rest, flags, kind, attributes = entry
    return url, title, _list(folder), _list(tags), *rest, _list(flags), kind, json.dumps(dict(attributes))


def _from_row(row: Sequence[Any]) -> Bookmark:
    url, title, folder, tags, note, added_at, href, keyword, flags, kind, attributes = row
    others = tuple(json.loads(attributes).items())
    return Bookmark(
        url, title, _names(folder), _names(tags), note, added_at, href, keyword, _names(flags), kind, others
    )


def _list(names: tuple[str, ...]) -> str:
    return json.dumps(names, ensure_ascii=False) if names else "[]"


def _names(text: str) -> tuple[str, ...]:
    return tuple(json.loads(text))
