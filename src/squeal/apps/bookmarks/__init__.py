"""Bookmark collections: into the store, out of it, and checked. The work is loaded only when it is needed."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from squeal.apps.health import DEAD


class BookmarkFile(NamedTuple):
    path: Path
    format: str
    entries: int


@dataclass(frozen=True)
class ImportedBookmarks:
    """The outcome of an import. `imported` and `skipped` add up to the entries of `files`."""

    files: list[BookmarkFile]
    imported: int
    skipped: dict[str, int]  # reason -> entries
    updated: int  # those of `imported` that changed a stored bookmark
    removed: int  # by `replace`
    notices: list[str]


@dataclass(frozen=True)
class SavedBookmark:
    """A bookmark as in the `bookmark` relation, but with Python's types."""

    url: str
    href: str
    title: str | None
    folder: tuple[str, ...]
    tags: tuple[str, ...]
    note: str | None
    added_at: datetime | None
    keyword: str | None
    is_private: bool
    is_unread: bool


class ExportedBookmarks(NamedTuple):
    bookmarks: int
    recommendations: int


class BookmarkFinding(NamedTuple):
    url: str  # as it was saved
    title: str | None
    folder: str
    verdict: str  # gone, soft_404, moved, blocked, unknown or duplicate
    reason: str
    new_url: str | None = None
    confidence: float | None = None


class Reviewed(NamedTuple):
    """A finding about a stored bookmark."""

    finding: BookmarkFinding
    id: int
    original: int | None = None  # the id of the one that it duplicates
    original_url: str | None = None


@dataclass(frozen=True)
class BookmarkCheck:
    checked: int
    skipped: int  # bookmarklets and the like, which cannot be fetched
    findings: list[BookmarkFinding]
    bookmarks: list[SavedBookmark]  # the collection, repaired
    repaired: int
    dropped: int

    @property
    def dead(self) -> list[BookmarkFinding]:
        return [finding for finding in self.findings if finding.verdict in DEAD]


def describe_skipped(skipped: Mapping[str, int]) -> list[str]:
    return [f"{number:,} skipped: {reason}" for reason, number in skipped.items()]
