"""Bookmark collections, and recommendations for them."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated

from squeal.apps.health import check_min_confidence
from squeal.apps.recommend import ACTIONS, METHODS
from squeal.connection.arguments import MIN_CONFIDENCE, Encoding, MinConfidence, PathLike, Paths, listed, listed_paths
from squeal.connection.base import BaseConnection
from squeal.connection.operation import Arg, operation
from squeal.language.listener import Listener
from squeal.pages.job import refuse_partial
from squeal.relations.relation import Context
from squeal.store.bookmarks import DEFAULT_OWNER
from squeal.store.recommendations import Recommendation, last_cycle_ended_at
from squeal.wording import counted

if TYPE_CHECKING:
    from squeal.apps.bookmarks import BookmarkCheck, ExportedBookmarks, ImportedBookmarks
    from squeal.apps.recommend.nightly import Night
    from squeal.formats.bookmarks.profiles import BrowserProfile

_File = PathLike | IO[bytes]
_Owner = Annotated[str, Arg("whose collection", "NAME")]
_Browser = Annotated[
    str | None, Arg("read an installed browser, such as firefox or chrome:Work, or all", "NAME[:PROFILE]")
]
_Method = Annotated[str | None, Arg("the default is content and links", choices=METHODS)]
_Folder = Annotated[str | None, Arg("only for this top-level folder", "NAME")]
_Limit = Annotated[int, Arg("pages for each folder by each method", least=1, short="-n")]
_AskHelpers = Annotated[bool, Arg("send each folder's keywords to search helpers")]
_Action = Annotated[
    str, Arg("add them as bookmarks, delete them, or say that you read them", "ACTION", choices=ACTIONS)
]
_NEW_FOLDER = Arg("where to add them (default: the folder that each was recommended for)", "A/B")


def _sources(without: str) -> Arg:
    return Arg(f"an export, or a profile's folder; without one, {without}", positional=True)


class BookmarkMethods(BaseConnection):
    @operation(fetches=False)
    def browser_profiles(self) -> list[BrowserProfile]:
        """List the profiles of the installed browsers that have bookmarks."""
        from squeal.formats.bookmarks.profiles import find_profiles

        return find_profiles()

    @operation(fetches=False)
    def import_bookmarks(
        self,
        paths: Annotated[Paths, _sources(without="the browsers' profiles are listed")] = (),
        *,
        browser: _Browser = None,
        owner: _Owner = DEFAULT_OWNER,
        replace: Annotated[bool, Arg("make the collection the same as what is read")] = False,
        encoding: Encoding = None,
    ) -> ImportedBookmarks:
        """Read bookmarks from files or from installed browsers."""
        from squeal.apps.bookmarks.importing import import_bookmarks, read_sources

        def work(context: Context) -> ImportedBookmarks:
            reading = read_sources(list(map(Path, listed_paths(paths))), browser, encoding)
            context.job.check_cancelled()
            return import_bookmarks(self._store, owner, reading, replace)

        return self._perform(work)

    @operation(fetches=False)
    def export_bookmarks(
        self,
        file: _File,
        *,
        owner: _Owner = DEFAULT_OWNER,
        format: str | None = None,
        recommendations: Annotated[bool, Arg("leave out the open ones")] = True,
    ) -> ExportedBookmarks:
        """Write a collection as HTML for any browser, or as JSON or XBEL.

        Unless `format` is given, the extension decides, and an open file gets HTML.
        """
        from squeal.apps.bookmarks.exporting import export_bookmarks

        with self._in_use():
            return export_bookmarks(self._store, owner, _destination(file), format, recommendations)

    @operation()
    def check_bookmarks(
        self,
        paths: Annotated[Paths, _sources(without="the owner's collection is checked")] = (),
        *,
        browser: _Browser = None,
        owner: _Owner = DEFAULT_OWNER,
        encoding: Encoding = None,
        output: Annotated[_File | None, Arg("write a repaired copy: .html, .json or .xbel", short="-o")] = None,
        drop_dead: Annotated[bool, Arg("leave out of it those that are dead and have no repair on offer")] = False,
        drop_duplicates: Annotated[bool, Arg("keep one bookmark of each page in it")] = False,
        min_confidence: MinConfidence = MIN_CONFIDENCE,
        ask_helpers: Annotated[bool, Arg("send dead bookmarks' addresses and titles to the outside helpers")] = False,
        listener: Listener | None = None,
    ) -> BookmarkCheck:
        """Find dead, moved and duplicate bookmarks, and write a repaired copy.

        The stored collection is not changed.
        """
        from squeal.apps.bookmarks import BookmarkFinding, checking, exporting, repairing

        check_min_confidence(min_confidence)
        files = list(map(Path, listed_paths(paths)))
        repairs = repairing.Repairs(min_confidence, drop_dead, drop_duplicates)
        format = exporting.repaired_format(_destination(output), files) if output else None

        def work(context: Context) -> BookmarkCheck:
            bookmarks = checking.collection_to_check(context, files, browser, encoding, owner)
            diagnoses = checking.diagnose_bookmarks(context, bookmarks, ask_helpers)
            result, repaired, _, undecided = repairing.assess(bookmarks, diagnoses, repairs)
            if undecided and output:
                context.job.notice(
                    f"kept as they are: {counted(undecided, 'dead bookmark')} whose repair is less sure than "
                    f"min-confidence ({min_confidence:g})"
                )
            refuse_partial(self.settings, context.job.partial_reasons, BookmarkFinding._fields, result.findings)
            if output and format:
                exporting.write(self._store, _destination(output), format, repaired)
            return result

        return self._perform(work, listener)

    @operation(route=True, table="recommendations")
    def recommend(
        self,
        method: _Method = None,
        *,
        owner: _Owner = DEFAULT_OWNER,
        folder: _Folder = None,
        limit: _Limit = 10,
        ask_helpers: _AskHelpers = False,
        listener: Listener | None = None,
    ) -> list[Recommendation]:
        """Find new pages for each folder.

        Each call is one cycle of the recommender.
        """
        from squeal.apps.recommend.cycle import run_cycle

        return self._perform(lambda context: run_cycle(context, owner, method, folder, limit, ask_helpers), listener)

    @operation(route=True, fetches=False)
    def recommendations(
        self, *, owner: _Owner = DEFAULT_OWNER, folder: _Folder = None, listener: Listener | None = None
    ) -> list[Recommendation]:
        """List the recommendations that were neither added nor deleted, oldest first."""
        from squeal.apps.recommend.feedback import open_recommendations

        def work(context: Context) -> list[Recommendation]:
            found = [one for one in open_recommendations(self._store, owner) if folder in (None, one.folder)]
            if not found:
                where = f" for the folder {folder!r}" if folder else ""
                context.job.notice(f"{owner!r} has no open recommendations{where}")
            return found

        return self._perform(work, listener)

    @operation(fetches=False)
    def rate_recommendation(
        self, url: str, action: _Action, *, owner: _Owner = DEFAULT_OWNER, folder: str | Sequence[str] | None = None
    ) -> Recommendation:
        """Say that a recommendation was added, deleted or read. `add` makes it a bookmark, in `folder` if given."""
        from squeal.apps.recommend.feedback import record

        with self._in_use():
            return record(self._store, owner, url, action, folder)

    @operation(fetches=False, columns=("url", "feedback"))
    def rate_recommendations(
        self,
        action: _Action,
        urls: Annotated[Sequence[str], Arg("pages that were recommended", "URL")],
        *,
        owner: _Owner = DEFAULT_OWNER,
        folder: Annotated[str | None, _NEW_FOLDER] = None,
    ) -> list[Recommendation]:
        """Add, delete or mark as read what was recommended.

        One wrong URL leaves all of them as they were.
        """
        with self._in_use(), self._store.writing():
            return [self.rate_recommendation(url, action, owner=owner, folder=folder) for url in listed(urls)]

    @operation()
    def watch_bookmarks(
        self,
        method: _Method = None,
        *,
        owner: _Owner = DEFAULT_OWNER,
        at: Annotated[str, Arg("the local time of a cycle", "HH:MM")] = "00:00",
        folder: _Folder = None,
        limit: _Limit = 10,
        ask_helpers: _AskHelpers = False,
        listener: Listener | None = None,
    ) -> Iterator[Night]:
        """Recommend every night.

        A cycle runs each day for as long as the results are taken.
        """
        from squeal.apps.recommend import nightly
        from squeal.apps.recommend.cycle import methods_and_interests

        def cycle() -> list[Recommendation]:
            try:
                return self.recommend(
                    method, owner=owner, folder=folder, limit=limit, ask_helpers=ask_helpers, listener=listener
                )
            finally:
                with self._session.lock:
                    self._pages.close()  # its sockets and processes would idle for a day

        self._perform(lambda context: methods_and_interests(context, owner, method, folder))
        with self._in_use():
            ended_at = last_cycle_ended_at(self._store, owner)
        last = None if ended_at is None else datetime.fromtimestamp(ended_at / 1e6)
        return nightly.nights(cycle, last, nightly.time_of_day(at), nightly.Clock())


def _destination(file: _File) -> Path | IO[bytes]:
    return Path(file) if isinstance(file, str | os.PathLike) else file
