"""The store as a timeline for each URL, which captures join in any order."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from squeal.store import strings
from squeal.store.database import Row, Store
from squeal.store.writer import Visit, Writer, mark_followed

_OUTCOME = "final_url_id, document_id, status, verdict, hops"


def waiting_rows(store: Store, table: str) -> Iterator[Row]:
    """The rows of a temporary table. An open cursor would keep a transaction open across the writes in between."""
    last = 0
    while rows := store.rows(f"SELECT rowid, * FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT 500", (last,)):
        last = rows[-1][0]
        yield from (row[1:] for row in rows)


class Stored(NamedTuple):
    visit: Visit  # dated when it began
    checked_at: int


class History:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._writer = Writer(store)

    def add(self, visits: Sequence[Visit], digests: Iterable[tuple[str, int, str]] = ()) -> None:
        """`digests` are (URL, time, payload digest) of captures that a revisit may name."""
        store = self._store
        captures = [*((visit.url, visit.at, None) for visit in visits), *digests]
        with store.writing():
            late = self._late(visits)
            resumed = [again for visit in late for again in self._sightings_after(visit)]
            self._writer.write(sorted([*resumed, *visits], key=lambda visit: visit.at))
            ids = strings.intern_all(store, {url for url, _, _ in captures}, are_urls=True)
            store.db.executemany(
                "INSERT INTO squeal_capture VALUES (?, ?, ?) "
                "ON CONFLICT DO UPDATE SET digest = excluded.digest WHERE excluded.digest IS NOT NULL",
                [(ids[url], at, digest) for url, at, digest in captures],
            )
            for url in {visit.url for visit in late}:
                self._date_cut_visits(ids[url])
                self._merge_repeats(ids[url])
            mark_followed(store, {ids[visit.url] for visit in visits if visit.content and visit.url == visit.final_url})

    def with_digest(self, digest: str) -> list[tuple[str, int]]:
        """A few captures of that payload, as (URL, time)."""
        return self._store.rows(
            "SELECT s.text, c.at FROM squeal_capture c CROSS JOIN squeal_string s ON s.id = c.url_id "
            "WHERE c.digest = ? LIMIT 20",
            (digest,),
        )

    def find(self, url: str, condition: str, at: int, order: str = "v.began_at") -> Stored | None:
        """The first visit `v` of `url` that meets `condition`. In the SQL, `at` is `?2`."""
        for checked_at, headers, document_id, hops, size_limit, imported, *start in self._store.rows(
            "SELECT v.checked_at, v.headers, v.document_id, v.hops, v.size_limit, v.imported, "
            "f.text, v.began_at, v.verdict, v.status, v.error FROM squeal_string s "
            "CROSS JOIN squeal_visit v ON v.url_id = s.id CROSS JOIN squeal_string f ON f.id = v.final_url_id "
            f"WHERE s.text = ?1 AND v.began_at < v.ended_at AND {condition} ORDER BY {order} LIMIT 1",
            (url, at),
        ):
            visit = Visit(url, *start)
            visit.headers, visit.hops = json.loads(headers or "{}"), json.loads(hops or "[]")
            visit.content, visit.size_limit, visit.imported = document_id, size_limit, bool(imported)
            return Stored(visit, checked_at)
        return None

    def _late(self, visits: Sequence[Visit]) -> list[Visit]:
        """Those that are older than something stored for their URL."""
        found = self._store.rows(
            "SELECT w.key FROM json_each(?) w CROSS JOIN squeal_string s ON s.text = w.value ->> 0 "
            "WHERE EXISTS (SELECT 1 FROM squeal_visit v WHERE v.url_id = s.id AND v.checked_at > w.value ->> 1)",
            (json.dumps([(visit.url, visit.at) for visit in visits]),),
        )
        return [visits[index] for (index,) in found]

    def _sightings_after(self, visit: Visit) -> list[Visit]:
        """Writing into the middle of a stored visit ends it there, though it was seen again afterwards."""
        stored = self.find(visit.url, "v.began_at < ?2 AND v.checked_at > ?2", visit.at)
        if stored is None:
            return []
        captured = self._store.rows(
            "SELECT at FROM squeal_capture WHERE url_id = (SELECT id FROM squeal_string WHERE text = ?) "
            "AND at > ? AND at < ? ORDER BY at LIMIT 1",
            (visit.url, visit.at, stored.checked_at),
        )
        return [replace(stored.visit, at=at) for (at,) in (*captured, (stored.checked_at,))]

    def _date_cut_visits(self, url_id: int) -> None:
        """A visit that was cut in two was last seen at its last capture, not at the cut."""
        self._store.rows(
            "UPDATE squeal_visit SET checked_at = coalesce((SELECT max(at) FROM squeal_capture "
            "WHERE url_id = ?1 AND at >= began_at AND at < ended_at), began_at) "
            "WHERE url_id = ?1 AND checked_at = ended_at",
            (url_id,),
        )

    def _merge_repeats(self, url_id: int) -> None:
        """A capture just before a version that it equals only shows that the version is older."""
        visits = self._store.rows(
            f"SELECT id, {_OUTCOME} FROM squeal_visit WHERE url_id = ? AND began_at < ended_at ORDER BY ended_at",
            (url_id,),
        )
        for earlier, later in pairwise(visits):
            if earlier[1:] == later[1:]:
                self._store.rows(
                    "UPDATE squeal_visit SET (began_at, fetched_at) = "
                    "(SELECT began_at, fetched_at FROM squeal_visit WHERE id = :earlier) WHERE id = :later; "
                    "DELETE FROM squeal_visit WHERE id = :earlier",
                    {"earlier": earlier[0], "later": later[0]},
                )
