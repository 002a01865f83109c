"""Hide from one connection what was fetched with the user's credentials.

Temporary views take the names of the tables of visits and sitemaps, so that every read leaves those rows out, however
it is written. Writes, and the few reads that must see everything, name the tables in `main`.
"""

from __future__ import annotations

from squeal.permissions import Permission
from squeal.store.database import Store


def hide_signed_in_pages(store: Store) -> None:
    for table in ("squeal_visit", "squeal_sitemap"):
        store.rows(f"CREATE TEMP VIEW {table} AS SELECT * FROM main.{table} WHERE credentials IS NULL")
    store.is_filtered = True


def has_hidden_pages(store: Store) -> bool:
    sql = "SELECT EXISTS (SELECT 1 FROM main.squeal_visit WHERE credentials IS NOT NULL)"
    return store.is_filtered and bool(store.value(sql))


def is_hidden(store: Store, document_id: int) -> bool:
    sql = "SELECT NOT EXISTS (SELECT 1 FROM squeal_visit WHERE document_id = ?)"
    return store.is_filtered and bool(store.value(sql, (document_id,)))


def refuse_if_hiding(store: Store, what: str) -> None:
    """Refuse to read something that takes text from pages, and does not record from which."""
    if has_hidden_pages(store):
        raise Permission.LOGINS.refusal(f"{what} may show parts of pages that were fetched with the user's logins")
