"""Two collections as one. A bookmark is the same if its address and its folder are."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from typing import NamedTuple

from squeal.store.bookmarks import Bookmark

_Identity = tuple[str, tuple[str, ...]]


class Merged(NamedTuple):
    bookmarks: list[Bookmark]
    updated: int
    unchanged: int


def merge(old: Sequence[Bookmark], new: Sequence[Bookmark]) -> Merged:
    """Nothing is removed. Where a folder has an address twice, the first is paired with the first, and so on."""
    bookmarks, updated, unchanged = list(old), 0, 0
    unpaired: defaultdict[_Identity, deque[int]] = defaultdict(deque)
    for index, bookmark in enumerate(old):
        unpaired[_identity(bookmark)].append(index)
    for bookmark in new:
        if not (indexes := unpaired.get(_identity(bookmark))):
            bookmarks.append(bookmark)
            continue
        index = indexes.popleft()
        bookmarks[index] = _updated(old[index], bookmark)
        updated += bookmarks[index] != old[index]
        unchanged += bookmarks[index] == old[index]
    return Merged(bookmarks, updated, unchanged)


def count_missing(old: Sequence[Bookmark], new: Sequence[Bookmark]) -> int:
    return (Counter(map(_identity, old)) - Counter(map(_identity, new))).total()


def _identity(bookmark: Bookmark) -> _Identity:
    return bookmark.address, bookmark.folder


def _updated(old: Bookmark, new: Bookmark) -> Bookmark:
    """What the new one lacks is kept, because its format may have no place for it."""
    return old._replace(
        title=new.title or old.title,
        tags=tuple(dict.fromkeys(old.tags + new.tags)),
        note=new.note or old.note,
        added_at=old.added_at or new.added_at,
        keyword=new.keyword or old.keyword,
        flags=tuple(sorted({*old.flags, *new.flags})),
    )
