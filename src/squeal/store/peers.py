"""What peer search stores and reads: other peers, the owner's searches, and the facts that decide what is shared."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable
from typing import NamedTuple

from squeal.store.database import Store, as_json, now
from squeal.store.visits import is_shareable

APPROVED, WAITING, REMOVED = "approved", "waiting", "removed"

_KEPT_SEARCHES = 100
_IDLE_MARK = "idle crawl"  # in squeal_derived: while one runs, the last visit before it
_IDLE_SINCE = f"(SELECT state FROM squeal_derived WHERE name = '{_IDLE_MARK}')"
_NEW_SINCE = f"""
SELECT url_id FROM squeal_visit v WHERE id > {_IDLE_SINCE} AND NOT EXISTS (SELECT 1 FROM squeal_visit old
    WHERE old.url_id = v.url_id AND old.id <= {_IDLE_SINCE} AND old.document_id IS NOT NULL)"""


class StoredPeer(NamedTuple):
    address: str
    name: str
    via: str | None  # the peer whose response first named it; None for one that we had asked ourselves
    weights: str  # JSON


def states(store: Store) -> dict[str, str]:
    return dict(store.db.execute("SELECT address, state FROM squeal_peer WHERE state IS NOT NULL"))


def addresses(store: Store) -> list[str]:
    return [address for (address,) in store.rows("SELECT address FROM squeal_peer")]


def set_state(store: Store, address: str, state: str) -> None:
    store.rows(
        "INSERT INTO squeal_peer (address, state) VALUES (?, ?2) ON CONFLICT DO UPDATE SET state = ?2", (address, state)
    )


def load(store: Store, addresses: Collection[str]) -> list[StoredPeer]:
    sql = "SELECT address, name, via, weights FROM squeal_peer WHERE address IN (SELECT value FROM json_each(?))"
    return [StoredPeer(*row) for row in store.rows(sql, (as_json(addresses),))]


def save(store: Store, rows: Iterable[StoredPeer]) -> None:
    """Store what was learnt. A new peer that only another has named waits for approval; no other state changes."""
    store.db.executemany(
        f"INSERT INTO squeal_peer VALUES (?1, iif(?3 IS NULL, NULL, '{WAITING}'), ?2, ?3, ?4) "
        "ON CONFLICT DO UPDATE SET name = ?2, weights = ?4",
        rows,
    )


def record_search(store: Store, words: str) -> None:
    """Remember a search. A repeat keeps its place, or the idle crawl's own searches would keep old ones new."""
    store.rows("INSERT OR IGNORE INTO squeal_peer_search VALUES (?, ?)", (words, now()))
    store.rows(
        "DELETE FROM squeal_peer_search WHERE words IN "
        f"(SELECT words FROM squeal_peer_search ORDER BY asked_at DESC LIMIT -1 OFFSET {_KEPT_SEARCHES})"
    )


def searches(store: Store) -> list[str]:
    """Return the owner's searches, latest first. Those of other peers are never stored."""
    return [words for (words,) in store.rows("SELECT words FROM squeal_peer_search ORDER BY asked_at DESC")]


def begin_idle_crawl(store: Store) -> None:
    with store.writing():
        end_idle_crawl(store, None)
        store.rows("INSERT INTO squeal_derived SELECT ?, coalesce(max(id), 0) FROM squeal_visit", (_IDLE_MARK,))


def end_idle_crawl(store: Store, url_ids: Collection[int] | None) -> None:
    """Mark the new pages among `url_ids` as the idle crawl's. None, after a crash, puts all new pages in doubt."""
    if store.value(f"SELECT {_IDLE_SINCE}") is None:
        return
    with store.writing():
        new = [url_id for (url_id,) in store.rows(_NEW_SINCE) if url_ids is None or url_id in url_ids]
        rows = [(url_id, url_ids is not None) for url_id in new]
        store.db.executemany("INSERT OR IGNORE INTO squeal_idle_page VALUES (?, ?)", rows)
        store.rows("DELETE FROM squeal_derived WHERE name = ?", (_IDLE_MARK,))


def idle_pages(store: Store) -> dict[int, bool]:
    """Map the URL ids of idle crawls' pages to whether that is certain. While one runs, a page may be the owner's."""
    sql = f"SELECT url_id, 0 FROM ({_NEW_SINCE}) UNION ALL SELECT url_id, is_certain FROM squeal_idle_page"
    return {url_id: bool(is_certain) for url_id, is_certain in store.rows(sql)}


def bookmarked_urls(store: Store) -> list[tuple[str, bool]]:
    """Return each bookmark's URL, and any that it has ever redirected to, with whether the bookmark is private."""
    rows = store.rows(
        """SELECT url, flags FROM squeal_bookmark WHERE kind = 'bookmark' UNION
        SELECT landing.text, b.flags FROM squeal_bookmark b CROSS JOIN squeal_string s ON s.text = b.url
        CROSS JOIN squeal_visit v ON v.url_id = s.id AND v.final_url_id <> v.url_id
        CROSS JOIN squeal_string landing ON landing.id = v.final_url_id"""
    )
    return [(url, "private" in json.loads(flags)) for url, flags in rows]


def unshareable_documents(store: Store) -> set[int]:
    sql = f"SELECT id FROM squeal_document d WHERE NOT {is_shareable('d')}"
    return {document_id for (document_id,) in store.rows(sql)}


def was_followed(store: Store, url_id: int) -> bool:
    """Tell whether a page was crawled, imported or asked for its links."""
    return bool(store.value("SELECT 1 FROM squeal_followed WHERE url_id = ?", (url_id,)))
