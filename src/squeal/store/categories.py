"""The categories that a study was last given."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence

from squeal.store.database import SHORT_BUSY_TIMEOUT, Store

_Category = tuple[str, ...]
_Link = tuple[_Category, _Category]


def save(store: Store, filings: Sequence[tuple[str, _Category]], cross_links: Mapping[_Link, float]) -> None:
    with store.writing(SHORT_BUSY_TIMEOUT):
        store.rows("DELETE FROM squeal_categories")
        store.rows("INSERT INTO squeal_categories VALUES (?)", (json.dumps([filings, list(cross_links.items())]),))


def load(store: Store) -> str | None:
    packed: str | None = store.value("SELECT directory FROM squeal_categories")
    return packed


def unpack(packed: str) -> tuple[list[tuple[str, _Category]], dict[_Link, float]]:
    filings, links = json.loads(packed)
    return (
        [(url, tuple(category)) for url, category in filings],
        {(tuple(source), tuple(target)): weight for (source, target), weight in links},
    )
