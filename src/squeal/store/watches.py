"""Keep each watch's baseline, and the changes that it has seen."""

from __future__ import annotations

import json
import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from squeal.store.database import Store, as_json, now
from squeal.store.views import timestamp
from squeal.store.visits import Page

Values = dict[str, Any]  # a row, by the names of its columns


class Failure(NamedTuple):
    """The consecutive runs at which a watch could not read one page."""

    cause: str
    may_be_answer: bool  # as "not found" may; a time-out says nothing about the page
    since: int
    runs: int
    in_baseline: bool  # it had begun when the baseline was recorded, which therefore lacks the page's rows
    is_believed: bool = False  # it has lasted, and the rows now take it as the site's answer


@dataclass(frozen=True)
class Baseline:
    """What a watch compares its next run with."""

    columns: Sequence[str] = ()  # none until a run has been recorded
    key: Sequence[str] = ()
    rows: Sequence[Values] = ()
    pages: Mapping[str, Page] = field(default_factory=dict)  # the last good version of each page that it reads
    failures: Mapping[str, Failure] = field(default_factory=dict)
    remarks: frozenset[tuple[str, str]] = frozenset()  # the URL and cause of each lesser problem that it has accepted
    selectors: Mapping[str, str] = field(default_factory=dict)  # by URL, of the lists that are too short to be found


class StoredWatch(NamedTuple):
    name: str
    uuid: str
    query: str
    parameters: str
    created_at: int
    baseline: Baseline


class StoredChange(NamedTuple):
    id: int
    seen_at: int
    change: str
    key: Values
    new: Values | None
    old: Values | None


class Watch(NamedTuple):
    name: str
    query: str
    parameters: str
    key: str
    row_count: int
    changes: int
    undelivered: int
    checked_at: str
    failure: str | None


WATCHES = f"""SELECT name, query, parameters, (SELECT group_concat(value, ',') FROM json_each(w.key)) AS key,
    json_array_length(rows) AS row_count,
    (SELECT count(*) FROM squeal_watch_change WHERE watch = name) AS changes,
    (SELECT count(*) FROM squeal_watch_change WHERE watch = name AND is_undelivered) AS undelivered,
    {timestamp("checked_at")} AS checked_at, failure FROM squeal_watch w"""
CHANGES = f"""SELECT watch, {timestamp("seen_at")} AS seen_at, change, key, new_row, old_row, id
    FROM squeal_watch_change"""


class Schedule(NamedTuple):
    watch: str
    seconds: int
    render: str | None
    is_due: bool


def schedules(store: Store) -> list[Schedule]:
    sql = """SELECT watch, seconds, render, checked_at + seconds * 1000000 <= ?
        FROM squeal_schedule JOIN squeal_watch ON name = watch"""
    return list(map(Schedule._make, store.rows(sql, (now(),))))


def set_schedule(store: Store, name: str, seconds: int | None, render: str | None = None) -> None:
    with store.writing():
        store.rows("DELETE FROM squeal_schedule WHERE watch = ?", (name,))
        if seconds:
            store.rows("INSERT INTO squeal_schedule VALUES (?, ?, ?)", (name, seconds, render))


def listed(store: Store) -> list[Watch]:
    return list(map(Watch._make, store.rows(f"{WATCHES} ORDER BY name")))


def load(store: Store, name: str) -> StoredWatch | None:
    sql = """SELECT uuid, query, parameters, created_at, columns, key, rows, pages, failures, remarks, selectors
        FROM squeal_watch WHERE name = ?"""
    for identifier, query, parameters, created_at, *encoded in store.rows(sql, (name,)):
        columns, key, rows, pages, failures, remarks, selectors = map(json.loads, encoded)
        baseline = Baseline(
            columns,
            key,
            [dict(zip(columns, row, strict=True)) for row in rows],
            {page.url: page for page in _still_stored(store, map(Page._make, pages))},
            {url: Failure(*failure) for url, failure in failures.items()},
            frozenset((url, cause) for url, cause in remarks),
            selectors,
        )
        return StoredWatch(name, identifier, query, parameters, created_at, baseline)
    return None


def _still_stored(store: Store, pages: Iterable[Page]) -> Iterable[Page]:
    """Take the document from each page whose version has been pruned since."""
    sql = "SELECT 1 FROM squeal_visit WHERE id = ? AND document_id = ?"
    for page in pages:
        yield page if store.value(sql, (page.visit_id, page.document_id)) else page._replace(document_id=None)


def save(store: Store, name: str, query: str, parameters: str, baseline: Baseline, at: int) -> None:
    """Add or update a watch. The caller holds the write lock, as for the next two functions."""
    encoded = (
        as_json(baseline.columns),
        as_json(baseline.key),
        as_json([row[column] for column in baseline.columns] for row in baseline.rows),
        as_json(baseline.pages.values()),
        json.dumps(baseline.failures),
        as_json(sorted(baseline.remarks)),
        json.dumps(baseline.selectors),
    )
    store.rows(
        """INSERT INTO squeal_watch VALUES (?1, ?2, ?3, ?4, ?5, ?5, NULL, ?6, ?7, ?8, ?9, ?10, ?11, ?12)
        ON CONFLICT DO UPDATE
        SET (query, parameters, checked_at, columns, key, rows, pages, failures, remarks, selectors)
            = (?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)""",
        (name, str(uuid.uuid4()), query, parameters, at, *encoded),
    )


def set_failure(store: Store, name: str, failure: str | None) -> None:
    store.rows("UPDATE squeal_watch SET failure = ? WHERE name = ?", (failure, name))


def add_changes(
    store: Store,
    name: str,
    changes: Iterable[tuple[str, Values, Values | None, Values | None]],
    at: int,
    is_undelivered: bool,
) -> None:
    store.db.executemany(
        "INSERT INTO squeal_watch_change VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
        ((name, at, change, *map(_encoded, rows), is_undelivered) for change, *rows in changes),
    )


def _encoded(row: object) -> str | None:
    return None if row is None else json.dumps(row, ensure_ascii=False)


def latest_changes(store: Store, name: str, limit: int) -> list[StoredChange]:
    """Return the changes of the latest runs, newest first. The run that reaches the limit is given whole."""
    times = "SELECT seen_at FROM squeal_watch_change WHERE watch = ?1 ORDER BY id DESC LIMIT ?2"
    return _changes(store, f"seen_at IN ({times}) ORDER BY seen_at DESC, id", name, limit)


def undelivered_changes(store: Store, name: str, limit: int) -> list[StoredChange]:
    return _changes(store, "is_undelivered ORDER BY id LIMIT ?2", name, limit)


def _changes(store: Store, rest: str, name: str, limit: int) -> list[StoredChange]:
    sql = f"SELECT id, seen_at, change, key, new_row, old_row FROM squeal_watch_change WHERE watch = ?1 AND {rest}"
    return [
        StoredChange(number, seen_at, change, json.loads(key), json.loads(new or "null"), json.loads(old or "null"))
        for number, seen_at, change, key, new, old in store.rows(sql, (name, limit))
    ]


def count_undelivered(store: Store, name: str) -> int:
    return int(store.value("SELECT count(*) FROM squeal_watch_change WHERE watch = ? AND is_undelivered", (name,)))


def mark_delivered(store: Store, changes: Iterable[StoredChange]) -> None:
    sql = "UPDATE squeal_watch_change SET is_undelivered = 0 WHERE id IN (SELECT value FROM json_each(?))"
    with store.writing():
        store.rows(sql, (as_json(change.id for change in changes),))


def forget(store: Store, name: str) -> None:
    with store.writing():
        store.rows("DELETE FROM squeal_watch_change WHERE watch = ?", (name,))
        store.rows("DELETE FROM squeal_schedule WHERE watch = ?", (name,))
        store.rows("DELETE FROM squeal_watch WHERE name = ?", (name,))
