"""The bookmarks that a command is about: those of files and browsers, or an owner's."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from squeal.apps.bookmarks import BookmarkFile
from squeal.apps.bookmarks.merging import merge
from squeal.errors import DataError, ProgrammingError
from squeal.formats.bookmarks import profiles
from squeal.formats.bookmarks.read import read_bookmarks
from squeal.store.bookmarks import Bookmark, bookmarks_of, owners
from squeal.store.database import Store


@dataclass
class Reading:
    files: list[BookmarkFile] = field(default_factory=list)
    bookmarks: list[Bookmark] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    notices: list[str] = field(default_factory=list)
    cut_short: list[Path] = field(default_factory=list)


def read_sources(paths: Sequence[Path], browser: str | None, encoding: str | None) -> Reading:
    """A bookmark that several files have in the same folder is taken once."""
    reading = Reading()
    chosen = profiles.choose_profiles(profiles.find_profiles(), browser) if browser else []
    given = [*paths, *(profile.path for profile in chosen)]
    if not given:
        raise ProgrammingError("give a file of bookmarks, or a browser")
    for source in given:
        if source.is_dir() and profiles.is_encrypted(source):
            reading.notices.append(f"{source}: the browser also keeps an encrypted copy, which may be newer")
        for path in profiles.files_in(source) if source.is_dir() else [source]:
            _read(path, encoding, reading)
    return reading


def _read(path: Path, encoding: str | None, reading: Reading) -> None:
    collection = read_bookmarks(path, encoding)
    merged = merge(reading.bookmarks, collection.bookmarks)
    reading.bookmarks = merged.bookmarks
    reading.skipped += collection.skipped + Counter({"in an earlier file too": merged.updated + merged.unchanged})
    reading.files.append(BookmarkFile(path, collection.format, len(collection.bookmarks) + collection.skipped.total()))
    reading.notices += [f"{path}: {notice}" for notice in collection.notices]
    reading.cut_short += [path] * collection.is_cut_short


def describe_skipped(skipped: Mapping[str, int]) -> list[str]:
    return [f"{number:,} skipped: {reason}" for reason, number in skipped.items()]


def collection_of(store: Store, owner: str) -> list[Bookmark]:
    if bookmarks := bookmarks_of(store, owner):
        return bookmarks
    known = ", ".join(map(repr, owners(store)))
    advice = f"the owners are {known}" if known else "import some with: squeal bookmarks import"
    raise DataError(f"the owner {owner!r} has no bookmarks; {advice}")
