"""Bookmark collections."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import IO, TYPE_CHECKING

from squeal.connection.arguments import PathLike, as_paths
from squeal.connection.base import BaseConnection
from squeal.connection.checking import MIN_CONFIDENCE
from squeal.errors import ProgrammingError
from squeal.pages.job import refuse_partial
from squeal.relations.relation import Context
from squeal.store.bookmarks import DEFAULT_OWNER

if TYPE_CHECKING:
    from squeal.apps.bookmarks import BookmarkCheck, ExportedBookmarks, ImportedBookmarks
    from squeal.formats.bookmarks.profiles import BrowserProfile
    from squeal.language.listener import Listener

_File = PathLike | IO[bytes]


class BookmarkMethods(BaseConnection):
    def browser_profiles(self) -> list[BrowserProfile]:
        """Those of the installed browsers that have bookmarks."""
        from squeal.formats.bookmarks.profiles import find_profiles

        return find_profiles()

    def import_bookmarks(
        self,
        paths: PathLike | Iterable[PathLike] = (),
        *,
        browser: str | None = None,
        owner: str = DEFAULT_OWNER,
        replace: bool = False,
        encoding: str | None = None,
    ) -> ImportedBookmarks:
        """Add files, profiles' folders or a `browser` to a collection. With `replace`, they become all of it."""
        from squeal.apps.bookmarks.importing import import_bookmarks
        from squeal.apps.bookmarks.sources import read_sources

        def work(context: Context) -> ImportedBookmarks:
            reading = read_sources(as_paths(paths), browser, encoding)
            context.job.check_cancelled()
            return import_bookmarks(self._store, owner, reading, replace)

        return self._perform(work)

    def export_bookmarks(
        self, file: _File, *, owner: str = DEFAULT_OWNER, format: str | None = None, recommendations: bool = True
    ) -> ExportedBookmarks:
        """Write html, json or xbel: by the extension unless `format` is given, and html to an open file."""
        from squeal.apps.bookmarks.exporting import export_bookmarks

        with self._in_use():
            return export_bookmarks(self._store, owner, _destination(file), format, recommendations)

    def check_bookmarks(
        self,
        paths: PathLike | Iterable[PathLike] = (),
        *,
        browser: str | None = None,
        owner: str = DEFAULT_OWNER,
        encoding: str | None = None,
        output: _File | None = None,
        drop_dead: bool = False,
        drop_duplicates: bool = False,
        min_confidence: float = MIN_CONFIDENCE,
        ask_helpers: bool = False,
        listener: Listener | None = None,
    ) -> BookmarkCheck:
        """Find dead, moved and duplicate bookmarks in files or a browser, or else in the owner's collection.

        The repaired collection goes to `output`. The stored one is not changed.
        """
        from squeal.apps.bookmarks import BookmarkFinding, checking, exporting, repairing

        if not 0 <= min_confidence <= 1:
            raise ProgrammingError("min-confidence must be between 0 and 1")
        files, repairs = as_paths(paths), repairing.Repairs(min_confidence, drop_dead, drop_duplicates)
        format = exporting.repaired_format(_destination(output), files) if output else None

        def work(context: Context) -> BookmarkCheck:
            bookmarks = checking.collection_to_check(context, files, browser, encoding, owner)
            conditions = checking.conditions_of(context, bookmarks, ask_helpers)
            result, repaired = repairing.assess(bookmarks, conditions, repairs)
            refuse_partial(self.settings, context.job.partial_reasons, BookmarkFinding._fields, result.findings)
            if output and format:
                exporting.write(self._store, _destination(output), format, repaired)
            return result

        return self._perform(work, listener)


def _destination(file: _File) -> Path | IO[bytes]:
    return Path(file) if isinstance(file, str | os.PathLike) else file
