"""Bookmark collections."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from squeal import urls
from squeal.connection.base import BaseConnection
from squeal.connection.checking import MIN_CONFIDENCE
from squeal.errors import PartialAnswer, ProgrammingError
from squeal.store.bookmarks import DEFAULT_OWNER, written_hosts

if TYPE_CHECKING:
    from squeal.apps.bookmarks import BookmarkCheck, ExportedBookmarks, ImportedBookmarks
    from squeal.formats.bookmarks.profiles import Profile
    from squeal.language.listener import Listener

_Path = str | os.PathLike[str]


class BookmarkMethods(BaseConnection):
    def browser_profiles(self) -> list[Profile]:
        """Those of the installed browsers that have bookmarks."""
        from squeal.formats.bookmarks.profiles import find_profiles

        return find_profiles()

    def import_bookmarks(
        self,
        paths: _Path | Iterable[_Path] = (),
        *,
        browser: str | None = None,
        owner: str = DEFAULT_OWNER,
        replace: bool = False,
        encoding: str | None = None,
    ) -> ImportedBookmarks:
        """Add files, profiles' folders or a `browser` to a collection. With `replace`, they become all of it."""
        from squeal.apps.bookmarks.importing import import_bookmarks
        from squeal.apps.bookmarks.sources import read_sources

        reading = read_sources(_as_paths(paths), browser, encoding)
        with self._in_use():
            return import_bookmarks(self._store, owner, reading, replace)

    def export_bookmarks(
        self, path: _Path, *, owner: str = DEFAULT_OWNER, format: str | None = None, recommendations: bool = True
    ) -> ExportedBookmarks:
        """Write html, json or xbel, by the extension unless `format` is given. `-` is standard output."""
        from squeal.apps.bookmarks.exporting import export_bookmarks

        with self._in_use():
            return export_bookmarks(self._store, owner, Path(path), format, recommendations)

    def check_bookmarks(
        self,
        paths: _Path | Iterable[_Path] = (),
        *,
        browser: str | None = None,
        owner: str = DEFAULT_OWNER,
        encoding: str | None = None,
        output: _Path | None = None,
        drop_dead: bool = False,
        drop_duplicates: bool = False,
        min_confidence: float = MIN_CONFIDENCE,
        ask_helpers: bool = False,
        listener: Listener | None = None,
    ) -> BookmarkCheck:
        """Find dead, moved and duplicate bookmarks in files or a browser, or else in the owner's collection.

        The repaired collection goes to `output`. The stored one is not changed.
        """
        from squeal.apps.bookmarks import BookmarkFinding, exporting, repairing, sources
        from squeal.apps.bookmarks.checking import conditions_of

        if not 0 <= min_confidence <= 1:
            raise ProgrammingError("min-confidence must be between 0 and 1")
        files = _as_paths(paths)
        format = exporting.repaired_format(Path(output), files) if output else None
        with self._working(listener) as context:
            job = context.job
            if files or browser:
                reading = sources.read_sources(files, browser, encoding)
                job.notices += reading.notices + sources.describe_skipped(reading.skipped)
                bookmarks = reading.bookmarks
                job.written_hosts.add(lambda: filter(None, (urls.host(bookmark.url) for bookmark in bookmarks)))
            else:
                bookmarks = sources.collection_of(self._store, owner)
                job.written_hosts.add(lambda: written_hosts(self._store))
            repairs = repairing.Repairs(min_confidence, drop_dead, drop_duplicates)
            result = repairing.assess(bookmarks, conditions_of(context, bookmarks, ask_helpers), repairs)
        if job.gaps and not self.settings.allow_partial:
            raise PartialAnswer(job.gaps, BookmarkFinding._fields, result.findings)
        if output and format:
            exporting.write(self._store, Path(output), format, result.bookmarks)
        return result


def _as_paths(given: _Path | Iterable[_Path]) -> list[Path]:
    return [Path(path) for path in ([given] if isinstance(given, str | os.PathLike) else given)]
