"""The one writer of pages: queries, crawls and imports all hand it `Visit`s."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from squeal.document.base import Document, Facts, LinkRow
from squeal.net.replies import is_no_answer
from squeal.store import bodies, markup, passages, renderings, search_index, strings
from squeal.store.bodies import PackedBody
from squeal.store.compression import compress
from squeal.store.database import BUSY_TIMEOUT, Store, as_json
from squeal.store.derived import advance_generation
from squeal.store.hiding import record_use_of_credentials
from squeal.store.schema import FOREVER
from squeal.store.visits import NOT_SIGNED_IN

_MAX_CACHED_IDS = 300_000
_LINK_COLUMNS = 9
_LINKS_PER_INSERT = 100  # a row at a time, SQLite spends more on starting each statement than on the row
_HAS_DOCUMENT = "SELECT 1 FROM squeal_document WHERE id = ?"


class Links(NamedTuple):
    """A page's links as columns, which are passed between processes and stored without a loop in Python."""

    dests: Sequence[str] = ()
    anchors: Sequence[str] = ()
    fragments: Sequence[str | None] = ()
    rels: Sequence[str | None] = ()
    lines: Sequence[int] = ()
    headings: Sequence[str | None] = ()
    places: Sequence[tuple[str, ...]] = ()  # region, hstruct, lstruct

    @classmethod
    def of(cls, rows: Sequence[LinkRow]) -> Links:
        if not rows:
            return cls()
        dests, anchors, fragments, rels, lines, headings, *place = zip(*rows, strict=True)
        places = list(zip(*place, strict=True))
        shared = dict(zip(places, places, strict=True))  # equal places become one object, which is pickled once
        return cls(dests, anchors, fragments, rels, lines, headings, list(map(shared.__getitem__, places)))


class Content(NamedTuple):
    body: PackedBody
    content_type: str | None
    facts: Facts  # without its links
    links: Links
    may_be_stuffed: bool  # False spares ranking a second look at the body
    rendered_from: renderings.RenderedFrom | None = None  # set if `body` is what a browser made of the page
    extract: bytes | None = None  # `Document.extract`, compressed


@dataclass(slots=True)
class Visit:
    url: str
    final_url: str
    at: int
    verdict: str
    status: int | None = None
    error: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    content: Content | int | None = None  # new, or the id of a stored document
    hops: Sequence[tuple[str, int, str]] = ()
    size_limit: int | None = None
    imported: bool = False
    checked_at: int | None = None  # if the content is older than the visit
    error_body: str | None = None
    may_be_our_outage: bool = False  # then it is stored with no `checks`, and so does not count against the page
    credentials: str | None = None  # a digest of those that it was fetched with
    is_signed_out: bool = False  # the store keeps this as NOT_SIGNED_IN, at the end of the error

    @property
    def addresses(self) -> list[str]:
        """The URL, and each that it redirected to."""
        return [self.url, *(target for _, _, target in self.hops)]


class Writer:
    """A writer caches ids, so it must not outlive a transaction that the user may roll back: make one for each job."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._url_ids: dict[str, int] = {}
        self._text_ids: dict[str | None, int | None] = {None: None}
        self._link_values: list[object] = []  # of the batch being written, row after row
        self._place_ids: dict[tuple[str, ...], int] = {}

    def write(self, visits: Sequence[Visit], busy_timeout: float = BUSY_TIMEOUT) -> None:
        if len(self._url_ids) + len(self._text_ids) > _MAX_CACHED_IDS:
            self._forget_ids()
        try:
            with self._store.writing(busy_timeout):
                self._intern_visits(visits)
                if sum(map(self._write_visit, visits)):
                    advance_generation(self._store)
                self._insert_links()
                if any(visit.credentials for visit in visits):
                    record_use_of_credentials(self._store)
        except BaseException:
            self._forget_ids()
            self._link_values = []
            raise

    def complete(self, document_id: int, document: Document) -> None:
        """Give a stored document what a new reader finds in it. The caller holds the write lock."""
        store, links = self._store, Links.of(document.links)
        sql = "UPDATE squeal_document SET title = ?, lang = ? WHERE id = ?"
        store.rows(sql, (document.title, document.lang, document_id))
        store.rows("INSERT INTO squeal_extract VALUES (?, ?)", (document_id, compress(document.extract or b"")))
        self._intern(set(), [links])
        self._queue_links(document_id, links)
        self._insert_links()
        search_index.index_again(store, document_id, document)
        passages.forget(store, [document_id])
        store.rows("DELETE FROM squeal_link_features WHERE document_id = ?", (document_id,))
        store.rows("DELETE FROM squeal_snapshot")
        advance_generation(store)

    def _forget_ids(self) -> None:
        self._url_ids, self._text_ids, self._place_ids = {}, {None: None}, {}

    def _intern_visits(self, visits: Sequence[Visit]) -> None:
        contents = [visit.content for visit in visits if isinstance(visit.content, Content)]
        urls = {url for visit in visits for url in (visit.url, visit.final_url)}
        urls.update(url for content in contents for url, _ in content.facts.resources)
        self._intern(urls, [content.links for content in contents])

    def _intern(self, urls: set[str], links_by_page: Sequence[Links]) -> None:
        texts: set[str | None] = set()
        places: set[tuple[str, ...]] = set()
        for links in links_by_page:
            urls.update(links.dests)
            texts.update(links.anchors, links.headings)
            places.update(links.places)
        new_urls = sorted(urls.difference(self._url_ids))
        self._url_ids |= strings.intern_while_writing(self._store, new_urls, are_urls=True)
        new_texts = sorted(text for text in texts.difference(self._text_ids) if text is not None)
        self._text_ids.update(strings.intern_while_writing(self._store, new_texts, are_urls=False).items())
        added = self._store.db.execute(
            "INSERT INTO squeal_place (region, hstruct, lstruct) SELECT value ->> 0, value ->> 1, value ->> 2 "
            "FROM json_each(?) WHERE true ON CONFLICT DO UPDATE SET region = region "
            "RETURNING region, hstruct, lstruct, id",
            (json.dumps(sorted(places.difference(self._place_ids))),),
        )
        self._place_ids.update((row[:3], row[3]) for row in added)

    def _write_visit(self, visit: Visit) -> bool:
        """Write one visit. Return False if it only confirms what was stored."""
        store, url_id, final_url_id = self._store, self._url_ids[visit.url], self._url_ids[visit.final_url]
        if isinstance(visit.content, int) and not store.value(_HAS_DOCUMENT, (visit.content,)):
            error = "its stored copy was dropped during the request"
            visit = replace(visit, verdict="error", error=error, content=None)
        content = visit.content
        document_id = self._document_id(visit.final_url, content) if isinstance(content, Content) else content
        hops = json.dumps(visit.hops) if visit.hops else None
        outcome = (final_url_id, document_id, visit.status, visit.verdict, hops)
        headers = json.dumps(visit.headers) if visit.headers else None
        details = (visit.imported, visit.size_limit, visit.error, headers, visit.error_body, visit.credentials)
        checks = int(not visit.may_be_our_outage)

        at, checked_at = visit.at, visit.checked_at or visit.at
        # An imported visit may fall anywhere in a URL's history. A live one is the latest, whatever the clock says.
        others = store.rows(
            "SELECT id, began_at, ended_at, min(checks, 1), error, final_url_id, document_id, status, verdict, hops "
            "FROM main.squeal_visit WHERE url_id = ? AND ended_at > ? ORDER BY ended_at LIMIT 1",
            (url_id, at if visit.imported else FOREVER - 1),
        )
        ended_at, fetched_at = FOREVER, at
        for other_id, began_at, other_end, other_checks, other_error, *other_outcome in others:
            counts_alike = other_checks == checks and _kind_of(other_error) == _kind_of(visit.error)
            if tuple(other_outcome) == outcome and counts_alike:
                self._extend(other_id, at, checked_at, details)
                return bool(at < began_at)
            if not visit.imported:
                at = max(at, began_at)
            ended_at = began_at if began_at > at else other_end
            if began_at <= at:
                store.rows(
                    "UPDATE main.squeal_visit SET ended_at = ?1, checked_at = min(checked_at, ?1) WHERE id = ?2",
                    (at, other_id),
                )
                fetched_at = self._first_seen(url_id, document_id, at)
        store.rows(
            "INSERT INTO main.squeal_visit (url_id, began_at, ended_at, fetched_at, checked_at, checks, final_url_id, "
            "document_id, status, verdict, hops, imported, size_limit, error, headers, error_body, credentials) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (url_id, at, ended_at, fetched_at, checked_at, checks, *outcome, *details),
        )
        return True

    def _extend(self, visit_id: int, at: int, checked_at: int, details: tuple[object, ...]) -> None:
        self._store.rows(
            "UPDATE main.squeal_visit SET checks = checks + (checks AND checked_at < ?1), checked_at = ?1, "
            "imported = ?2, size_limit = ?3, error = ?4, headers = ?5, error_body = ?6, credentials = ?7 "
            "WHERE id = ?8 AND (checked_at <= ?1 OR NOT ?2)",
            (checked_at, *details, visit_id),
        )
        self._store.rows(
            "UPDATE main.squeal_visit SET began_at = ?1, fetched_at = min(fetched_at, ?1) "
            "WHERE id = ?2 AND began_at > ?1 AND ?3",
            (at, visit_id, details[0]),
        )

    def _first_seen(self, url_id: int, document_id: int | None, at: int) -> int:
        """Return when this version was first seen. A page that comes back unchanged after a failure is not new."""
        last_good = self._store.rows(
            "SELECT document_id, fetched_at FROM main.squeal_visit WHERE url_id = ? AND ended_at <= ? "
            "AND document_id IS NOT NULL ORDER BY ended_at DESC LIMIT 1",
            (url_id, at),
        )
        return next((int(seen) for last_id, seen in last_good if last_id == document_id), at)

    def _document_id(self, url: str, content: Content) -> int:
        store, facts, source = self._store, content.facts, content.rendered_from
        body_id = bodies.keep(store, content.body)
        reading = (self._url_ids[url], content.content_type, facts.noindex, facts.nofollow)
        if known := store.value(
            "SELECT id FROM squeal_document WHERE body_id = ? AND url_id = ? AND content_type IS ? AND noindex = ? "
            "AND nofollow = ? AND rendering_digest IS ?",
            (body_id, *reading, source and source.digest),
        ):
            return int(known)
        details = (facts.encoding, facts.is_html, facts.title, facts.canonical_url, facts.needs_javascript, facts.lang)
        store.rows(
            "INSERT INTO squeal_document (body_id, md5, url_id, content_type, noindex, nofollow, encoding, is_html, "
            "title, canonical_url, needs_javascript, lang) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (body_id, content.body.md5, *reading, *details),
        )
        document_id = store.db.last_insert_rowid()
        self._queue_links(document_id, content.links)
        store.db.executemany(
            "INSERT INTO squeal_resource VALUES (?, ?, ?, ?)",
            [(document_id, number, self._url_ids[to], kind) for number, (to, kind) in enumerate(facts.resources, 1)],
        )
        if facts.markup:
            markup.keep(store, document_id, facts.markup)
        if content.extract:
            store.rows("INSERT INTO squeal_extract VALUES (?, ?)", (document_id, content.extract))
        if source:
            renderings.write(store, url, document_id, source)
        if not content.may_be_stuffed:
            store.rows("INSERT INTO squeal_stuffing (document_id) VALUES (?)", (document_id,))
        return document_id

    def _queue_links(self, document_id: int, links: Links) -> None:
        url_id, text_id = self._url_ids.__getitem__, self._text_ids.__getitem__
        count = len(links.dests)
        columns = (
            range(1, count + 1),
            map(url_id, links.dests),
            map(text_id, links.anchors),
            links.fragments,
            links.rels,
            links.lines,
            map(text_id, links.headings),
            map(self._place_ids.__getitem__, links.places),
        )
        values: list[object] = [document_id] * (count * _LINK_COLUMNS)
        for number, column in enumerate(columns, 1):
            values[number::_LINK_COLUMNS] = column
        self._link_values += values

    def _insert_links(self) -> None:
        values, self._link_values = self._link_values, []
        start, row = 0, f"({', '.join('?' * _LINK_COLUMNS)})"
        for rows in (_LINKS_PER_INSERT, 1):
            size = rows * _LINK_COLUMNS
            chunks: list[Any] = [values[at : at + size] for at in range(start, len(values) - size + 1, size)]
            # OR FAIL spares SQLite a journal for each statement; the transaction is rolled back whole anyway.
            self._store.db.executemany(f"INSERT OR FAIL INTO squeal_link VALUES {', '.join([row] * rows)}", chunks)
            start += size * len(chunks)


def _kind_of(error: str | None) -> tuple[bool, bool]:
    """Return what an error decides besides its wording: whether the host was silent, and the user signed out."""
    return is_no_answer(error), (error or "").endswith(NOT_SIGNED_IN)


def mark_followed(store: Store, url_ids: Collection[int]) -> None:
    new = store.rows("SELECT value FROM json_each(?) WHERE value NOT IN squeal_followed", (as_json(url_ids),))
    if new and not store.is_read_only:
        with store.writing():
            store.db.executemany("INSERT OR IGNORE INTO squeal_followed VALUES (?)", new)
