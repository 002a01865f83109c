"""Sitemaps as they were read. They are not pages, so they stay out of `page`."""

from __future__ import annotations

import json

from squeal.store.compression import compress, decompress
from squeal.store.database import Store, now

Contents = tuple[list[tuple[str, str | None]], list[str], str | None]  # pages, sitemaps, problem


def load(store: Store, url: str, read_time: int) -> tuple[int, Contents] | None:
    """Return when the sitemap was last checked, and what it held."""
    sql = "SELECT checked_at, zstd FROM squeal_sitemap WHERE url = ? AND fetched_at <= ? ORDER BY fetched_at DESC"
    for checked_at, packed in store.rows(f"{sql} LIMIT 1", (url, read_time)):
        pages, sitemaps, problem = json.loads(decompress(packed))
        return checked_at, (list(map(tuple, pages)), sitemaps, problem)
    return None


def save(store: Store, url: str, contents: Contents) -> None:
    packed, at = compress(json.dumps(contents).encode()), now()
    with store.writing():
        latest = "fetched_at = (SELECT max(fetched_at) FROM squeal_sitemap WHERE url = ?1)"
        store.rows(
            f"UPDATE squeal_sitemap SET checked_at = ?2 WHERE url = ?1 AND {latest} AND zstd = ?3", (url, at, packed)
        )
        if not store.db.changes():
            store.rows("REPLACE INTO squeal_sitemap VALUES (?1, ?2, ?2, ?3)", (url, at, packed))


def stored_urls(store: Store) -> list[str]:
    return [url for (url,) in store.rows("SELECT DISTINCT url FROM squeal_sitemap")]
