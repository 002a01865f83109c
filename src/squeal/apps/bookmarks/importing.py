"""Put what was read into an owner's collection, all or nothing."""

from __future__ import annotations

from collections import Counter

from squeal.apps.bookmarks import ImportedBookmarks
from squeal.apps.bookmarks.merging import Merged, count_missing, merge
from squeal.apps.bookmarks.sources import Reading
from squeal.apps.recommend.feedback import learn_from_collection
from squeal.errors import DataError, ProgrammingError
from squeal.store import bookmarks as stored
from squeal.store.bookmarks import RECOMMENDED
from squeal.store.database import Store


def import_bookmarks(store: Store, owner: str, reading: Reading, replace: bool) -> ImportedBookmarks:
    if not owner.strip() or not owner.isprintable():
        raise ProgrammingError(f"{owner!r} cannot be an owner's name")
    if replace and reading.cut_short:
        raise DataError(f"{reading.cut_short[0]} seems to be cut short, so it does not replace the collection")
    own = [bookmark for bookmark in reading.bookmarks if RECOMMENDED not in bookmark.folder]
    with store.writing():
        learn_from_collection(store, owner, reading.bookmarks)
        before = stored.bookmarks_of(store, owner)
        merged = Merged(own, 0, 0) if replace else merge(before, own)
        if merged.bookmarks != before:
            stored.replace(store, owner, merged.bookmarks)
        stored.remember_hosts(store, own)
    skipped = reading.skipped + Counter(
        {"imported already": merged.unchanged, f"in the folder {RECOMMENDED}": len(reading.bookmarks) - len(own)}
    )
    removed = count_missing(before, own) if replace else 0
    return ImportedBookmarks(
        reading.files, len(own) - merged.unchanged, dict(skipped), merged.updated, removed, reading.notices
    )
