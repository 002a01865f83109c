"""Read bookmarks from files and browsers, and merge them into an owner's collection, all or nothing."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from squeal.apps.bookmarks import BookmarkFile, ImportedBookmarks
from squeal.apps.recommend.feedback import learn_from_collection
from squeal.errors import DataError, ProgrammingError
from squeal.formats.bookmarks import profiles
from squeal.formats.bookmarks.read import read_bookmarks
from squeal.store import bookmarks as stored
from squeal.store.bookmarks import RECOMMENDED, Bookmark
from squeal.store.database import Store


@dataclass
class ParsedFiles:
    files: list[BookmarkFile] = field(default_factory=list)
    bookmarks: list[Bookmark] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    notices: list[str] = field(default_factory=list)
    cut_short: list[Path] = field(default_factory=list)


def read_sources(paths: Sequence[Path], browser: str | None, encoding: str | None) -> ParsedFiles:
    """Read files, profiles and a browser. A bookmark that several have in the same folder is taken once."""
    parsed = ParsedFiles()
    chosen = profiles.choose_profiles(profiles.find_profiles(), browser) if browser else []
    given = [*paths, *(profile.path for profile in chosen)]
    if not given:
        raise ProgrammingError("give a file of bookmarks, or a browser")
    for source in given:
        if source.is_dir() and profiles.is_encrypted(source):
            parsed.notices.append(f"{source}: the browser also keeps an encrypted copy, which may be newer")
        for path in profiles.files_in(source) if source.is_dir() else [source]:
            _read(path, encoding, parsed)
    return parsed


def _read(path: Path, encoding: str | None, parsed: ParsedFiles) -> None:
    collection = read_bookmarks(path, encoding)
    merged = _merge(parsed.bookmarks, collection.bookmarks)
    parsed.bookmarks = merged.bookmarks
    parsed.skipped += collection.skipped + Counter({"in an earlier file too": merged.updated + merged.unchanged})
    parsed.files.append(BookmarkFile(path, collection.format, len(collection.bookmarks) + collection.skipped.total()))
    parsed.notices += [f"{path}: {notice}" for notice in collection.notices]
    parsed.cut_short += [path] * collection.is_cut_short


def collection_of(store: Store, owner: str) -> list[Bookmark]:
    if bookmarks := stored.bookmarks_of(store, owner):
        return bookmarks
    known = ", ".join(map(repr, stored.owners(store)))
    advice = f"the owners are {known}" if known else "import some with: squeal bookmarks import"
    raise DataError(f"the owner {owner!r} has no bookmarks; {advice}")


def import_bookmarks(store: Store, owner: str, parsed: ParsedFiles, replace: bool) -> ImportedBookmarks:
    if not owner.strip() or not owner.isprintable():
        raise ProgrammingError(f"{owner!r} cannot be an owner's name")
    if replace and parsed.cut_short:
        raise DataError(f"{parsed.cut_short[0]} seems to be cut short, so it does not replace the collection")
    own = [bookmark for bookmark in parsed.bookmarks if RECOMMENDED not in bookmark.folder]
    with store.writing():
        learn_from_collection(store, owner, parsed.bookmarks)
        before = stored.bookmarks_of(store, owner)
        merged = _Merged(own, 0, 0) if replace else _merge(before, own)
        if merged.bookmarks != before:
            stored.replace(store, owner, merged.bookmarks)
        stored.remember_hosts(store, own)
    skipped = parsed.skipped + Counter(
        {"imported already": merged.unchanged, f"in the folder {RECOMMENDED}": len(parsed.bookmarks) - len(own)}
    )
    removed = (Counter(map(_identity, before)) - Counter(map(_identity, own))).total() if replace else 0
    return ImportedBookmarks(
        parsed.files, len(own) - merged.unchanged, dict(skipped), merged.updated, removed, parsed.notices
    )


class _Merged(NamedTuple):
    bookmarks: list[Bookmark]
    updated: int
    unchanged: int


def _merge(old: Sequence[Bookmark], new: Sequence[Bookmark]) -> _Merged:
    """Add and update, but remove nothing. Where a folder has an address twice, they are paired in order."""
    bookmarks, updated, unchanged = list(old), 0, 0
    unpaired: defaultdict[object, deque[int]] = defaultdict(deque)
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
    return _Merged(bookmarks, updated, unchanged)


def _identity(bookmark: Bookmark) -> tuple[str, tuple[str, ...]]:
    """Two bookmarks are the same if their address and their folder are."""
    return bookmark.address, bookmark.folder


def _updated(old: Bookmark, new: Bookmark) -> Bookmark:
    """Keep what the new one lacks, because its format may have no place for it."""
    return old._replace(
        title=new.title or old.title,
        tags=tuple(dict.fromkeys(old.tags + new.tags)),
        note=new.note or old.note,
        added_at=old.added_at or new.added_at,
        keyword=new.keyword or old.keyword,
        flags=tuple(sorted({*old.flags, *new.flags})),
    )
