"""Read what the store knows about URLs. `read_time` is the time at which it is read."""

from __future__ import annotations

import json
from collections.abc import Collection
from typing import NamedTuple

from squeal.store.database import Store
from squeal.store.schema import FOREVER
from squeal.store.strings import text_of

NOW = FOREVER - 1  # the read_time at which every current visit is visible


class Page(NamedTuple):
    """One URL's outcome. Every relation that derives from pages is SQL over a set of these."""

    url_id: int
    url: str
    visit_id: int | None  # None for an outcome that is never stored
    document_id: int | None
    final_url_id: int | None
    verdict: str
    error: str | None
    hops: str | None  # JSON: [[from, status, to], ...]


class Age(NamedTuple):
    """What decides whether a stored page is still good."""

    verdict: str
    checked_at: int
    imported: bool
    size_limit: int | None


class StoredVisit(NamedTuple):
    age: Age
    status: int | None
    error: str | None
    headers: dict[str, str]
    document_id: int | None
    hops: list[tuple[str, int, str]]


_PAGE = "v.url_id, s.text AS url, v.id AS visit_id, v.document_id, v.final_url_id, v.verdict, v.error, v.hops"
_VISIT = (
    "SELECT v.verdict, v.checked_at, v.imported, v.size_limit, v.status, v.error, v.headers, v.document_id, v.hops "
    "FROM squeal_string s JOIN squeal_visit v ON v.url_id = s.id WHERE s.text = ?"
)


def pages_sql(read_time: str, *conditions: str) -> str:
    """A SELECT of the stored pages. The conditions may use the visit as `v`."""
    where = " AND ".join((f"v.began_at <= {read_time}", f"v.ended_at > {read_time}", *conditions))
    return f"SELECT {_PAGE} FROM squeal_visit v JOIN squeal_string s ON s.id = v.url_id WHERE {where}"


def stored_pages(store: Store, urls: Collection[str], read_time: int) -> dict[str, tuple[Page, Age]]:
    rows = store.db.execute(
        f"SELECT {_PAGE}, v.checked_at, v.imported, v.size_limit FROM json_each(?1) wanted "
        "CROSS JOIN squeal_string s ON s.text = wanted.value "
        "CROSS JOIN squeal_visit v ON v.url_id = s.id AND v.ended_at > ?2 AND v.began_at <= ?2",
        (json.dumps(list(urls), ensure_ascii=False), read_time),
    )
    return {row[1]: (Page(*row[:8]), Age(row[5], *row[8:])) for row in rows}


def landing_of(store: Store, page: Page) -> str:
    """The page's URL after any redirects."""
    return (page.hops and text_of(store, page.final_url_id)) or page.url


def pages_where(store: Store, read_time: int, condition: str, values: Collection[object]) -> list[Page]:
    """The stored pages for which `condition` holds. In it, `wanted` is a table of the values."""
    wanted = "WITH wanted AS (SELECT value FROM json_each(?1))"
    sql = f"{wanted} {pages_sql('?2', condition)}"
    return [Page(*row) for row in store.db.execute(sql, (json.dumps(list(values), ensure_ascii=False), read_time))]


def pages_of_visits(store: Store, visit_ids: Collection[int]) -> list[Page]:
    sql = f"SELECT {_PAGE} FROM squeal_visit v JOIN squeal_string s ON s.id = v.url_id WHERE v.id IN "
    return [Page(*row) for row in store.rows(f"{sql} (SELECT value FROM json_each(?))", (json.dumps(list(visit_ids)),))]


def latest_visit(store: Store, url: str) -> StoredVisit | None:
    return _visit(store, f"{_VISIT} AND v.ended_at = {FOREVER}", url)


def latest_good_visit(store: Store, url: str) -> StoredVisit | None:
    """The copy that a conditional request asks about, which outlives later failures."""
    good = "v.document_id IS NOT NULL AND v.final_url_id = v.url_id"
    return _visit(store, f"{_VISIT} AND {good} ORDER BY v.ended_at DESC LIMIT 1", url)


def recently_fetched_urls(store: Store) -> list[str]:
    rows = store.rows(
        "SELECT s.text FROM squeal_visit v CROSS JOIN squeal_string s ON s.id = v.final_url_id "
        "WHERE v.verdict = 'ok' AND NOT v.imported ORDER BY v.id DESC LIMIT 20"
    )
    return [url for (url,) in rows]


def _visit(store: Store, sql: str, url: str) -> StoredVisit | None:
    for *age, status, error, headers, document_id, hops in store.rows(sql, (url,)):
        return StoredVisit(Age(*age), status, error, json.loads(headers or "{}"), document_id, json.loads(hops or "[]"))
    return None
