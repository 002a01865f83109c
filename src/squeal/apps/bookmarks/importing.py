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
from squeal.store.bookmarks import BOOKMARK, RECOMMENDED, Bookmark, only_bookmarks
from squeal.store.database import Store
from squeal.wording import counted


@dataclass
class ParsedFiles:
    files: list[BookmarkFile] = field(default_factory=list)
    entries: list[Bookmark] = field(default_factory=list)  # with the folders and separators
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
    merged = _merge(parsed.entries, collection.entries)
    parsed.entries = merged.entries
    parsed.skipped += collection.skipped + Counter({"in an earlier file too": merged.updated + merged.unchanged})
    parsed.files.append(BookmarkFile(path, collection.format, len(collection.bookmarks) + collection.skipped.total()))
    parsed.notices += [f"{path}: {notice}" for notice in collection.notices]
    parsed.cut_short += [path] * collection.is_cut_short


def collection_of(store: Store, owner: str) -> list[Bookmark]:
    """Return all the entries of a collection, or raise if it has no bookmarks."""
    if only_bookmarks(entries := list(stored.entries_of(store, owner).values())):
        return entries
    known = ", ".join(map(repr, stored.owners(store)))
    advice = f"the owners are {known}" if known else "import some with: squeal bookmarks import"
    raise DataError(f"the owner {owner!r} has no bookmarks; {advice}")


def check_owner(owner: str) -> None:
    if not owner.strip() or not owner.isprintable():
        raise ProgrammingError(f"{owner!r} cannot be an owner's name")


def import_bookmarks(store: Store, owner: str, parsed: ParsedFiles, replace: bool) -> ImportedBookmarks:
    check_owner(owner)
    if replace and parsed.cut_short:
        raise DataError(f"{parsed.cut_short[0]} seems to be cut short, so it does not replace the collection")
    entries = [entry for entry in parsed.entries if RECOMMENDED not in entry.folder]
    found, own = only_bookmarks(parsed.entries), only_bookmarks(entries)
    with store.writing():
        learn_from_collection(store, owner, found)
        before = stored.entries_of(store, owner)
        merged = _Merged(entries, 0, 0) if replace else _merge(list(before.values()), entries)
        description = f"imported {counted(len(own) - merged.unchanged, 'bookmark')}"
        if not replace:
            changed = dict(zip(before, merged.entries, strict=False))
            stored.edit(store, owner, description, changed, merged.entries[len(before) :])
        elif entries != list(before.values()):
            stored.edit(store, owner, f"{description} in place of all", dict.fromkeys(before), entries)
        stored.remember_hosts(store, own)
    skipped = parsed.skipped + Counter(
        {"imported already": merged.unchanged, f"in the folder {RECOMMENDED}": len(found) - len(own)}
    )
    lost = Counter(map(_identity, only_bookmarks(before.values()))) - Counter(map(_identity, own))
    return ImportedBookmarks(
        parsed.files, len(own) - merged.unchanged, dict(skipped), merged.updated, lost.total() * replace, parsed.notices
    )


class _Merged(NamedTuple):
    """All the entries, and how many of the new bookmarks were there before."""

    entries: list[Bookmark]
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
        if bookmark.kind == BOOKMARK:
            is_same = bookmarks[index]._replace(attributes=()) == old[index]._replace(attributes=())
            updated, unchanged = updated + (not is_same), unchanged + is_same
    return _Merged(bookmarks, updated, unchanged)


def _identity(bookmark: Bookmark) -> tuple[str, str, tuple[str, ...]]:
    """Two bookmarks are the same if their address and their folder are."""
    return bookmark.kind, bookmark.address, bookmark.folder


def _updated(old: Bookmark, new: Bookmark) -> Bookmark:
    """Keep what the new one lacks, because its format may have no place for it."""
    return old._replace(
        title=new.title or old.title,
        tags=tuple(dict.fromkeys(old.tags + new.tags)),
        note=new.note or old.note,
        added_at=old.added_at or new.added_at,
        keyword=new.keyword or old.keyword,
        flags=tuple(sorted({*old.flags, *new.flags})),
        attributes=tuple(dict(old.attributes + new.attributes).items()),
    )
