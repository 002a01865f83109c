"""Editing, searching and reviewing a stored collection. These methods are for front ends."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from squeal.connection.base import BaseConnection
from squeal.language.listener import Listener
from squeal.relations.relation import Context
from squeal.store.bookmarks import entries_of, last_edit

if TYPE_CHECKING:
    from squeal.apps.bookmarks import Reviewed
    from squeal.apps.bookmarks.editing import Editor


class BookmarkEditingMethods(BaseConnection):
    @contextmanager
    def bookmark_editor(self, owner: str) -> Iterator[Editor]:
        """Give an editor of a collection, for one step. If the block raises, nothing is changed."""
        from squeal.apps.bookmarks.editing import Editor

        with self._in_use(), self._store.writing():
            yield Editor(self._store, owner)

    def last_bookmark_edit(self, owner: str) -> tuple[int, str] | None:
        with self._in_use():
            return last_edit(self._store, owner)

    def find_bookmarks(self, owner: str, words: str, listener: Listener) -> dict[int, str | None]:
        from squeal.apps.bookmarks.searching import find_bookmarks

        return self._perform(lambda context: find_bookmarks(context, owner, words), listener)

    def review_bookmarks(self, owner: str, ask_helpers: bool, listener: Listener) -> list[Reviewed]:
        """Check a collection and repair nothing."""
        from squeal.apps.bookmarks import Reviewed, checking, repairing

        def work(context: Context) -> list[Reviewed]:
            checking.collection_to_check(context, (), None, None, owner)
            ids, entries = zip(*entries_of(self._store, owner).items(), strict=True)
            diagnoses = checking.diagnose_bookmarks(context, entries, ask_helpers)
            found = repairing.assess(entries, diagnoses, repairing.Repairs(float("inf"), False, False))
            places = zip(found.places, found.check.findings, strict=True)
            return [
                Reviewed(finding, ids[own])
                if kept is None
                else Reviewed(finding, ids[own], ids[kept], entries[kept].address)
                for (own, kept), finding in places
            ]

        return self._perform(work, listener)
