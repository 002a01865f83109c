"""Join captured redirects into chains. They wait in a temporary table, because a target may come at any point."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from squeal.apps.archives.history import History, waiting_rows
from squeal.pages.visitor import MAX_REDIRECTS
from squeal.store.database import Store
from squeal.store.writer import Visit

TABLE = (
    "squeal_import_redirect",
    "url TEXT, at INTEGER, status INTEGER, headers TEXT, next_url TEXT, PRIMARY KEY (url, at)",
)

NO_TARGET = "the redirect's target is not in the archive"
_DISTANCE = "max(0, v.began_at - ?2, ?2 - v.checked_at)"
_SOON = 60_000_000  # microseconds within which a crawler comes back, with a cookie, to a URL that sent it away


class Response(NamedTuple):
    visit: Visit  # of this URL alone
    next_url: str | None = None


class Redirects:
    def __init__(self, store: Store, history: History) -> None:
        self._store = store
        self._history = history

    def add(self, response: Response) -> None:
        visit = response.visit
        self._store.rows(
            "INSERT OR REPLACE INTO squeal_import_redirect VALUES (?, ?, ?, ?, ?)",
            (visit.url, visit.at, visit.status, json.dumps(visit.headers), response.next_url),
        )

    def chains(self) -> Iterator[Visit]:
        for row in waiting_rows(self._store, "squeal_import_redirect"):
            yield self._follow(_waiting(*row))

    def mended_chains(self) -> Iterator[Visit]:
        """Those of earlier imports whose missing target has now come."""
        broken = self._store.rows(
            "SELECT s.text, v.began_at, v.checked_at, v.hops ->> '$[0][1]', v.hops ->> '$[0][2]' FROM squeal_visit v "
            "CROSS JOIN squeal_string s ON s.id = v.url_id CROSS JOIN squeal_string f ON f.id = v.final_url_id "
            "WHERE v.error = ? AND v.hops IS NOT NULL AND v.began_at < v.ended_at "
            "AND (EXISTS (SELECT 1 FROM squeal_visit WHERE url_id = f.id) "
            "OR EXISTS (SELECT 1 FROM squeal_import_redirect WHERE url = f.text))",
            (NO_TARGET,),
        )
        for url, began_at, checked_at, status, next_url in broken:
            for at in sorted({began_at, checked_at}):
                yield self._follow(_waiting(url, at, status, "{}", next_url))

    def nearest(self, url: str, at: int, within: int = 2**62) -> Response | None:
        """What `url` gave closest to that time, in this archive or in the store."""
        candidates = [
            (abs(row[1] - at), _waiting(*row))
            for row in self._store.rows(
                "SELECT * FROM squeal_import_redirect WHERE url = ?1 ORDER BY abs(at - ?2), at DESC LIMIT 1", (url, at)
            )
        ]
        if stored := self._history.find(url, "true", at, f"{_DISTANCE}, v.began_at DESC"):
            candidates.append((max(0, stored.visit.at - at, at - stored.checked_at), _first_response(stored.visit)))
        distance, response = min(candidates, key=lambda candidate: candidate[0], default=(0, None))
        return response if distance <= within else None

    def _follow(self, response: Response) -> Visit:
        url, at = response.visit.url, response.visit.at
        hops: list[tuple[str, int, str]] = []
        while target := response.next_url:
            last = response.visit
            hops.append((last.url, last.status or 0, target))
            if len(hops) > MAX_REDIRECTS:
                response = Response(replace(last, verdict="error", error=f"more than {MAX_REDIRECTS} redirects"))
            elif any(source == target for source, _, _ in hops):
                back = self._history.find(
                    target, f"v.hops IS NULL AND v.checked_at >= ?2 AND {_DISTANCE} < {_SOON}", at
                )
                response = Response(back.visit if back else replace(last, verdict="error", error="redirect loop"))
            else:
                response = self.nearest(target, at) or Response(Visit(target, target, at, "error", error=NO_TARGET))
        return replace(response.visit, url=url, at=at, hops=hops, imported=True)


def _waiting(url: str, at: int, status: int, headers: str, next_url: str) -> Response:
    return Response(Visit(url, url, at, "ok", status, headers=json.loads(headers), imported=True), next_url)


def _first_response(visit: Visit) -> Response:
    if not visit.hops or (visit.final_url == visit.url and visit.content):
        return Response(replace(visit, hops=()))
    _, status, next_url = visit.hops[0]
    return _waiting(visit.url, visit.at, status, "{}", next_url)
