"""The queries that the user has saved in the workbench."""

from __future__ import annotations

from typing import NamedTuple

from squeal.store.database import Store, now
from squeal.store.views import timestamp


class SavedQuery(NamedTuple):
    name: str
    sql: str
    saved_at: str


def listed(store: Store) -> list[SavedQuery]:
    sql = f"SELECT name, sql, {timestamp('saved_at')} FROM squeal_saved_query ORDER BY name COLLATE NOCASE"
    return list(map(SavedQuery._make, store.rows(sql)))


def save(store: Store, name: str, sql: str, replace: bool) -> bool:
    """Save a query. Return False if another has the name, and is not to be replaced."""
    upsert = """INSERT INTO squeal_saved_query VALUES (?1, ?2, ?3)
        ON CONFLICT DO UPDATE SET sql = ?2, saved_at = ?3 WHERE ?4 OR sql = ?2 RETURNING 1"""
    with store.writing():
        return bool(store.rows(upsert, (name, sql, now(), replace)))


def forget(store: Store, name: str) -> None:
    with store.writing():
        store.rows("DELETE FROM squeal_saved_query WHERE name = ?", (name,))
