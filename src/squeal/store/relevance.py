"""The scores of topical crawls."""

from __future__ import annotations

from collections.abc import Sequence

from squeal.store import strings
from squeal.store.database import Store


def clear(store: Store, topic: str) -> None:
    store.rows("DELETE FROM squeal_relevance WHERE topic = ?", (topic,))


def add(store: Store, topic: str, pages: Sequence[tuple[str, float, int]]) -> None:
    """Each page is a URL, a score and a position."""
    ids = strings.intern_all(store, [page[0] for page in pages], are_urls=True)
    store.db.executemany(
        "INSERT OR REPLACE INTO squeal_relevance VALUES (?, ?, ?, ?)",
        [(topic, ids[url], score, position) for url, score, position in pages],
    )
