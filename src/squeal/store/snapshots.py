"""Results about all the pages that are costly, and that stay good while few pages change.

A snapshot has a head, and may have further numbered parts, which its owner can make again from the head. Saving is
best effort, as in store/derived.py.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from squeal.errors import OperationalError
from squeal.store.database import SHORT_BUSY_TIMEOUT, Store, as_json
from squeal.store.visits import NOW

if TYPE_CHECKING:
    from squeal.store.corpus import Corpus

# Both were chosen by judgement, not tuned.
FEW_PAGES = 1000  # up to this many, working everything out again takes only a moment
_MAX_CHANGED = 0.1  # the share of the pages

_HEAD = 0


def is_outdated(pages: int, changed: int) -> bool:
    """Return whether a snapshot of so many pages must be taken again, when some have been added, changed or lost."""
    return changed > (0 if pages <= FEW_PAGES else _MAX_CHANGED * pages)


class Snapshot:
    """Gives the numbered parts of one saved result. If that could not be saved, it has no version.

    It does not refer to the store, so that the corpus may cache it.
    """

    def __init__(self, version: int | None) -> None:
        self._version = version
        self._unsaved: dict[int, bytes] = {}

    def part(self, store: Store, number: int, make: Callable[[], bytes]) -> bytes:
        """Return the part with this number, from 1. It is made only once, even if it cannot be saved."""
        sql = "SELECT value FROM squeal_snapshot WHERE version = ? AND part = ?"
        value: bytes | None = self._unsaved.get(number) or store.value(sql, (self._version, number))
        if value is None:
            value = make()
            if self._version is None or not self._save(store, number, value):
                self._unsaved[number] = value
        return value

    def _save(self, store: Store, number: int, value: bytes) -> bool:
        """Save a part, unless another process holds the lock, or has replaced or dropped the snapshot."""
        sql = f"""REPLACE INTO squeal_snapshot SELECT name, version, ?2, ?3 FROM squeal_snapshot
            WHERE version = ?1 AND part = {_HEAD} RETURNING part"""
        with suppress(OperationalError), store.writing(SHORT_BUSY_TIMEOUT):
            return bool(store.rows(sql, (self._version, number, value)))
        return False


def latest(corpus: Corpus, name: str) -> tuple[Snapshot, bytes] | None:
    """Return the snapshot of this name, and its head."""
    sql = f"SELECT version, value FROM squeal_snapshot WHERE name = ? AND part = {_HEAD}"
    for version, head in corpus.store.rows(sql, (_full_name(corpus, name),)):
        return Snapshot(version), head
    return None


def take(corpus: Corpus, name: str, head: bytes) -> Snapshot:
    """Replace the snapshot of this name."""
    store, name = corpus.store, _full_name(corpus, name)
    version = int.from_bytes(os.urandom(8), signed=True)
    with suppress(OperationalError), store.writing(SHORT_BUSY_TIMEOUT):
        if not corpus.is_current() and _has_lost_pages(corpus):  # nothing of a forgotten site may stay
            return Snapshot(None)
        # Of the past, only one time is kept.
        store.rows("DELETE FROM squeal_snapshot WHERE name GLOB ?", (name.replace(str(corpus.read_time), "*"),))
        store.rows("INSERT INTO squeal_snapshot VALUES (?, ?, ?, ?)", (name, version, _HEAD, head))
        return Snapshot(version)
    return Snapshot(None)


def _has_lost_pages(corpus: Corpus) -> bool:
    sql = "SELECT 1 FROM json_each(?) WHERE value NOT IN (SELECT id FROM squeal_document) LIMIT 1"
    return bool(corpus.store.value(sql, (as_json(page.document_id for page in corpus.pages),)))


def _full_name(corpus: Corpus, name: str) -> str:
    """Keep apart what is read as of each past time, and what is read by a connection that hides some pages."""
    return name + ", filtered" * (corpus.generation < 0) + f", as of {corpus.read_time}" * (corpus.read_time != NOW)
