"""Hide from one connection what was fetched with the user's credentials.

Temporary views take the names of the tables of visits and sitemaps, so that every read leaves those rows out, however
it is written. Writes, and the few reads that must see everything, name the tables in `main`.
"""

from __future__ import annotations

from squeal.errors import InternalError
from squeal.permissions import Permission
from squeal.store.database import Store
from squeal.store.schema import CREDENTIALS_USED

HIDDEN_PAGES = f"pages that were fetched with the user's logins are left out; {Permission.LOGINS.remedy}"

_FILTERED = ("squeal_visit", "squeal_sitemap")


def hide_signed_in_pages(store: Store) -> None:
    for table in _FILTERED:
        store.rows(f"CREATE TEMP VIEW {table} AS SELECT * FROM main.{table} WHERE credentials IS NULL")
    store.is_filtered = True


def check_still_hidden(store: Store) -> None:
    """Raise if the views are gone, since every read would then quietly show all pages."""
    sql = "SELECT count(*) FROM temp.sqlite_schema WHERE type = 'view' AND name IN (?, ?)"
    if store.is_filtered and store.value(sql, _FILTERED) != len(_FILTERED):
        raise InternalError("this connection can no longer hide the pages of the user's logins; start it again")


def record_use_of_credentials(store: Store) -> None:
    """Mark the store for good, as strings and reports outlast the pages that they came from. Hold the write lock."""
    store.rows("INSERT OR IGNORE INTO main.squeal_derived VALUES (?, 1)", (CREDENTIALS_USED,))


def has_hidden_pages(store: Store) -> bool:
    sql = "SELECT EXISTS (SELECT 1 FROM main.squeal_visit WHERE credentials IS NOT NULL)"
    return store.is_filtered and bool(store.value(sql))


def is_hidden(store: Store, document_id: int) -> bool:
    sql = "SELECT NOT EXISTS (SELECT 1 FROM squeal_visit WHERE document_id = ?)"
    return store.is_filtered and bool(store.value(sql, (document_id,)))


def refuse_if_hiding(store: Store, what: str) -> None:
    """Refuse to read something that takes text from pages, and does not record from which."""
    if store.is_filtered and store.value("SELECT 1 FROM main.squeal_derived WHERE name = ?", (CREDENTIALS_USED,)):
        raise Permission.LOGINS.refusal(f"{what} may show parts of pages that were fetched with the user's logins")
