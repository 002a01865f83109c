"""Find the body that a revisit record leaves out. Revisits wait in a temporary table, for it may come later."""

from __future__ import annotations

import pickle
from collections.abc import Iterator
from dataclasses import replace

from squeal.apps.archives.history import History, waiting_rows
from squeal.apps.archives.redirects import Redirects, Response
from squeal.formats.archives.captures import Capture, Original, Skipped
from squeal.net.replies import Reply
from squeal.store.bodies import load_document
from squeal.store.database import Store

TABLE = ("squeal_import_revisit", "capture BLOB")

_NO_ORIGINAL = Skipped("a revisit whose original is not in the store (import its archive first)")
_ROUNDING = 1_000_000  # microseconds: a reference may give the date in whole seconds
_AFFECT_READING = ("content-type", "x-robots-tag")


class Revisits:
    def __init__(self, store: Store, history: History, redirects: Redirects) -> None:
        self._store = store
        self._history = history
        self._redirects = redirects

    def add(self, capture: Capture) -> None:
        self._store.rows("INSERT INTO squeal_import_revisit VALUES (?)", (pickle.dumps(capture),))

    def resolved(self) -> Iterator[Response | Capture | Skipped]:
        """For each: its outcome, or a capture whose body must be read anew."""
        for (pickled,) in waiting_rows(self._store, "squeal_import_revisit"):
            capture = pickle.loads(pickled)
            original = self._original(capture.original, capture)
            yield self._repeat(original, capture) if original else _NO_ORIGINAL

    def _original(self, named: Original, capture: Capture) -> Response | None:
        for url, at in self._history.with_digest(named.digest) if named.digest else ():
            if found := self._redirects.nearest(url, at, within=0):
                return found
        if named.at is not None:
            return self._redirects.nearest(named.url, named.at, within=_ROUNDING)
        if not named.not_modified:
            return None
        good_before = "v.document_id IS NOT NULL AND v.final_url_id = v.url_id AND v.began_at <= ?2"
        if not (stored := self._history.find(named.url, good_before, capture.at, "v.began_at DESC")):
            return None
        tags = {
            headers["etag"].removeprefix("W/")
            for headers in (stored.visit.headers, capture.reply.headers)
            if "etag" in headers
        }
        return Response(replace(stored.visit, hops=())) if len(tags) < 2 else None

    def _repeat(self, original: Response, capture: Capture) -> Response | Capture:
        old, reply = original.visit, capture.reply
        status, headers = reply.status, reply.headers
        if status in (None, 304):
            renewed = {name: value for name, value in headers.items() if not name.startswith("content-")}
            status, headers = old.status, {**old.headers, **renewed}
        reads_alike = old.url == reply.url and all(old.headers.get(n) == headers.get(n) for n in _AFFECT_READING)
        if isinstance(old.content, int) and not reads_alike:
            return Capture(
                Reply(reply.url, "ok", status, headers, load_document(self._store, old.content).body), capture.at
            )
        visit = replace(
            old, url=reply.url, final_url=reply.url, at=capture.at, status=status, headers=headers, imported=True
        )
        return Response(visit, original.next_url)
