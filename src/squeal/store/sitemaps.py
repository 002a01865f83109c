"""Sitemaps as they were read. They are not pages, so they stay out of `page`."""

from __future__ import annotations

import json

from squeal.store.compression import compress, decompress
from squeal.store.database import Store, now
from squeal.store.hiding import record_use_of_credentials
from squeal.store.visits import Age

Contents = tuple[list[tuple[str, str | None]], list[str], str | None]  # pages, sitemaps, problem


def load(store: Store, url: str, read_time: int) -> tuple[Age, Contents] | None:
    """Return when and how the sitemap was last checked, and what it held."""
    sql = "SELECT checked_at, credentials, zstd FROM squeal_sitemap WHERE url = ? AND fetched_at <= ?"
    for checked_at, credentials, packed in store.rows(f"{sql} ORDER BY fetched_at DESC LIMIT 1", (url, read_time)):
        pages, sitemaps, problem = json.loads(decompress(packed))
        age = Age("ok", checked_at, imported=False, size_limit=None, credentials=credentials)
        return age, (list(map(tuple, pages)), sitemaps, problem)
    return None


def save(store: Store, url: str, contents: Contents, credentials: str | None) -> None:
    packed, at = compress(json.dumps(contents).encode()), now()
    with store.writing():
        if credentials:
            record_use_of_credentials(store)
        latest = "fetched_at = (SELECT max(fetched_at) FROM main.squeal_sitemap WHERE url = ?1)"
        values = url, at, packed, credentials
        store.rows(
            "UPDATE main.squeal_sitemap SET checked_at = ?2, credentials = ?4 "
            f"WHERE url = ?1 AND {latest} AND zstd = ?3",
            values,
        )
        if not store.db.changes():
            store.rows("REPLACE INTO main.squeal_sitemap VALUES (?1, ?2, ?2, ?3, ?4)", values)


def fetched_with_credentials(store: Store, url: str) -> bool:
    sql = "SELECT credentials FROM main.squeal_sitemap WHERE url = ? ORDER BY fetched_at DESC LIMIT 1"
    return store.value(sql, (url,)) is not None


def stored_urls(store: Store) -> list[str]:
    return [url for (url,) in store.rows("SELECT DISTINCT url FROM squeal_sitemap")]
