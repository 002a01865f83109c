"""Add an archive's captures to the history of their URLs, in any order, and look them up by time."""

from __future__ import annotations

import json
import pickle
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise, starmap
from typing import Any, NamedTuple

from squeal.store import strings
from squeal.store.database import Row, Store, as_json
from squeal.store.history import BY_URL, BY_VISIT, PastVisit, visits_sql
from squeal.store.visits import begun_by
from squeal.store.writer import Visit, Writer, mark_followed

_DISTANCE = "max(0, v.began_at - ?2, ?2 - v.checked_at)"  # in time, from the visit's period
_SCRATCH_TABLES = {
    "squeal_import_seen": "url TEXT, at INTEGER, repeats INTEGER, PRIMARY KEY (url, at)",
    "squeal_import_kept": "url TEXT PRIMARY KEY",
    "squeal_import_redirect": "url TEXT, at INTEGER, status INTEGER, target TEXT, headers TEXT, PRIMARY KEY (url, at)",
    "squeal_import_revisit": "capture BLOB",
}


class Response(NamedTuple):
    visit: Visit  # of this URL alone
    next_url: str | None = None


def redirect_response(url: str, at: int, status: int, next_url: str, headers_json: str = "{}") -> Response:
    return Response(Visit(url, url, at, "ok", status, headers=json.loads(headers_json), imported=True), next_url)


def write_captures(
    store: Store, writer: Writer, visits: Sequence[Visit], digests: Iterable[tuple[str, int, str]] = ()
) -> None:
    """Store the visits. `digests` are (URL, time, payload digest) of captures that a revisit record may name."""
    captures = [*((visit.url, visit.at, None) for visit in visits), *digests]
    with store.writing():
        late = _out_of_order(store, visits)
        resumed = [again for visit in late for again in _later_captures(store, visit)]
        writer.write(sorted([*resumed, *visits], key=lambda visit: visit.at))
        ids = strings.intern_all(store, {url for url, _, _ in captures}, are_urls=True)
        store.db.executemany(
            "INSERT INTO squeal_capture VALUES (?, ?, ?) "
            "ON CONFLICT DO UPDATE SET digest = excluded.digest WHERE excluded.digest IS NOT NULL",
            [(ids[url], at, digest) for url, at, digest in captures],
        )
        for url in {visit.url for visit in late}:
            _repair_history(store, ids[url])
        mark_followed(store, {ids[visit.url] for visit in visits if visit.content and visit.url == visit.final_url})


def _out_of_order(store: Store, visits: Sequence[Visit]) -> list[Visit]:
    """Return the visits that are older than something stored for their URL."""
    found = store.rows(
        "SELECT w.key FROM json_each(?) w CROSS JOIN squeal_string s ON s.text = w.value ->> 0 "
        "WHERE EXISTS (SELECT 1 FROM squeal_visit v WHERE v.url_id = s.id AND v.checked_at > w.value ->> 1)",
        (as_json([(visit.url, visit.at) for visit in visits]),),
    )
    return [visits[index] for (index,) in found]


def _later_captures(store: Store, visit: Visit) -> list[Visit]:
    """Return what restores the rest of a stored visit, which ends where a new one is written into its middle."""
    stored = _first_visit(store, visit.url, visit.at, "v.began_at < ?2 AND v.checked_at > ?2")
    if stored is None:
        return []
    captured = store.rows(
        "SELECT at FROM squeal_capture WHERE url_id = (SELECT id FROM squeal_string WHERE text = ?) "
        "AND at > ? AND at < ? ORDER BY at LIMIT 1",
        (visit.url, visit.at, stored.checked_at),
    )
    return [replace(stored.to_visit(), at=at) for (at,) in (*captured, (stored.checked_at,))]


def _repair_history(store: Store, url_id: int) -> None:
    # A visit that was cut in two was last seen at its last capture, not at the cut.
    store.rows(
        "UPDATE squeal_visit SET checked_at = coalesce((SELECT max(at) FROM squeal_capture "
        "WHERE url_id = ?1 AND at >= began_at AND at < ended_at), began_at) "
        "WHERE url_id = ?1 AND checked_at = ended_at",
        (url_id,),
    )
    # A capture just before a version that it equals only shows that the version is older.
    visits = store.rows(
        "SELECT id, final_url_id, document_id, status, verdict, hops FROM squeal_visit "
        "WHERE url_id = ? AND began_at < ended_at ORDER BY ended_at",
        (url_id,),
    )
    for earlier, later in pairwise(visits):
        if earlier[1:] == later[1:]:
            store.rows(
                "UPDATE squeal_visit SET (began_at, fetched_at) = "
                "(SELECT began_at, fetched_at FROM squeal_visit WHERE id = :earlier) WHERE id = :later; "
                "DELETE FROM squeal_visit WHERE id = :earlier",
                {"earlier": earlier[0], "later": later[0]},
            )


def captures_with_digest(store: Store, digest: str) -> list[tuple[str, int]]:
    """Return a few captures of a payload, as (URL, time)."""
    return store.rows(
        "SELECT s.text, c.at FROM squeal_capture c CROSS JOIN squeal_string s ON s.id = c.url_id "
        "WHERE c.digest = ? LIMIT 20",
        (digest,),
    )


def nearest_visit(store: Store, url: str, at: int) -> PastVisit | None:
    return _first_visit(store, url, at, "true", f"{_DISTANCE}, v.began_at DESC")


def good_visit_before(store: Store, url: str, at: int) -> PastVisit | None:
    """Return the last visit by that time at which the URL had a document of its own."""
    condition = "v.document_id IS NOT NULL AND v.final_url_id = v.url_id AND " + begun_by("?2")
    return _first_visit(store, url, at, condition, "v.began_at DESC")


def direct_visit_after(store: Store, url: str, at: int, within: int) -> PastVisit | None:
    """Return the first visit without a redirect that was seen at that time, or less than `within` after it."""
    return _first_visit(store, url, at, f"v.hops IS NULL AND v.checked_at >= ?2 AND {_DISTANCE} < {within:d}")


def _first_visit(store: Store, url: str, at: int, condition: str, order: str = "v.began_at") -> PastVisit | None:
    """Return the URL's first visit `v` that meets `condition`. In the SQL, `at` is `?2`."""
    sql = visits_sql(BY_URL, f"WHERE s.text = ?1 AND v.began_at < v.ended_at AND {condition} ORDER BY {order} LIMIT 1")
    return next(map(PastVisit._make, store.rows(sql, (url, at))), None)


class Scratch:
    """What an import must remember until the end of its archive. It is in temporary tables, to bound the memory."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def count_earlier(self, url: str, at: int) -> int:
        """Note a capture, and return how many before it had the same URL and time."""
        upsert = "INSERT INTO squeal_import_seen VALUES (?, ?, 0) ON CONFLICT DO UPDATE SET repeats = repeats + 1"
        return int(self._store.value(f"{upsert} RETURNING repeats", (url, at)))

    def add_urls(self, urls: Iterable[str]) -> None:
        self._store.db.executemany("INSERT OR IGNORE INTO squeal_import_kept VALUES (?)", [(url,) for url in urls])

    def count_urls(self) -> int:
        return int(self._store.value("SELECT count(*) FROM squeal_import_kept"))

    def add_revisit(self, capture: object) -> None:
        self._store.rows("INSERT INTO squeal_import_revisit VALUES (?)", (pickle.dumps(capture),))

    def revisits(self) -> Iterator[Any]:
        return (pickle.loads(pickled) for (pickled,) in self._rows_of("squeal_import_revisit"))

    def add_redirect(self, visit: Visit, next_url: str) -> None:
        row = visit.url, visit.at, visit.status, next_url, json.dumps(visit.headers)
        self._store.rows("INSERT OR REPLACE INTO squeal_import_redirect VALUES (?, ?, ?, ?, ?)", row)

    def redirects(self) -> Iterator[Response]:
        return starmap(redirect_response, self._rows_of("squeal_import_redirect"))

    def nearest_redirect(self, url: str, at: int) -> Response | None:
        sql = "SELECT * FROM squeal_import_redirect WHERE url = ?1 ORDER BY abs(at - ?2), at DESC LIMIT 1"
        return next(starmap(redirect_response, self._store.rows(sql, (url, at))), None)

    def completable_chains(self, error: str) -> list[PastVisit]:
        """Return the stored redirect chains that ended with `error` at a URL of which there is now a capture."""
        condition = """WHERE v.error = ? AND v.hops IS NOT NULL AND v.began_at < v.ended_at
            AND (EXISTS (SELECT 1 FROM squeal_visit WHERE url_id = f.id)
                OR EXISTS (SELECT 1 FROM squeal_import_redirect WHERE url = f.text))"""
        return list(map(PastVisit._make, self._store.rows(visits_sql(BY_VISIT, condition), (error,))))

    def _rows_of(self, table: str) -> Iterator[Row]:
        last = 0  # in batches, because an open cursor would keep a transaction open across the writes in between
        while rows := self._store.rows(f"SELECT rowid, * FROM {table} WHERE rowid > ? ORDER BY 1 LIMIT 500", (last,)):
            last = rows[-1][0]
            yield from (row[1:] for row in rows)


@contextmanager
def scratch_tables(store: Store) -> Iterator[Scratch]:
    for name, columns in _SCRATCH_TABLES.items():
        store.rows(f"CREATE TEMP TABLE IF NOT EXISTS {name} ({columns})")
    try:
        yield Scratch(store)
    finally:
        for name in _SCRATCH_TABLES:
            store.rows(f"DELETE FROM {name}")
