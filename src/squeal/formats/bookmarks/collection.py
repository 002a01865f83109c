"""What every format is read into. Each entry of a file becomes a bookmark, or is counted as skipped."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from squeal import urls
from squeal.formats.bookmarks.dates import parse_time
from squeal.formats.tables.grid import PADDING, Unreadable, excerpt
from squeal.store.bookmarks import Bookmark

Folder = tuple[str, ...]

MAX_BYTES = 200_000_000  # of a file, and of what it unpacks to
MAX_DEPTH = 100

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d{1,5}(?:[/?#]|$))", re.IGNORECASE)
_SURROGATE = re.compile("[\ud800-\udfff]")
_LINE_END = re.compile(r"\r\n?")


@dataclass
class Collection:
    format: str = ""
    bookmarks: list[Bookmark] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)  # reason -> entries
    notices: list[str] = field(default_factory=list)
    is_cut_short: bool = False
    _size: int = 0
    _has_odd_dates: bool = False

    def add(
        self,
        address: object,
        title: object,
        folder: Folder = (),
        *,
        tags: Iterable[object] = (),
        note: object = None,
        added: object = None,
        keyword: object = None,
        private: bool = False,
        toolbar: bool = False,
        unread: bool = False,
    ) -> None:
        """The values are as the file has them, of any type."""
        href = _text(address)
        url = urls.normalize(href) if href else None
        if not _SCHEME.match(href):
            if not url or not ("." in (urls.host(url) or "") or ":" in urls.authority(url)):
                self.skipped["the address is not a URL" if href else "no address"] += 1
                return
            href = url + "".join(href.partition("#")[1:])
        bookmark = Bookmark(
            url or href,
            _line(title) or None,
            folder,
            tuple(dict.fromkeys(filter(None, map(_line, tags)))),
            _prose(note) or None,
            self._time(added),
            href if url and url != href else None,
            _line(keyword) or None,
            ("private",) * private + ("toolbar",) * toolbar + ("unread",) * unread,
        )
        self.bookmarks.append(bookmark)
        # A folder's name is stored with each of its bookmarks, and some formats can share one text among many.
        self._spend(href, bookmark.title, bookmark.note, bookmark.keyword, *folder, *bookmark.tags)

    def _spend(self, *texts: str | None) -> None:
        self._size += sum(map(len, filter(None, texts)))
        if self._size > MAX_BYTES:
            raise too_big()

    def _time(self, value: object) -> int | None:
        try:
            return parse_time(value)
        except ValueError:
            if not self._has_odd_dates:
                self.notices.append(
                    f"dates such as {excerpt(str(value))} were left out: write them as 2020-09-13 or in Unix seconds"
                )
            self._has_odd_dates = True
            return None


def subfolder(parent: Folder, name: object) -> Folder:
    if len(parent) >= MAX_DEPTH:
        raise too_deep()
    return (*parent, _line(name))


def too_deep() -> Unreadable:
    return Unreadable(f"it is nested more than {MAX_DEPTH} deep")


def too_big() -> Unreadable:
    return Unreadable(f"it holds more than {MAX_BYTES // 10**6} MB")


def nodes(value: object) -> list[dict[str, Any]]:
    """A list of records in JSON or a plist. An item of another type is one with nothing in it."""
    if value is not None and not isinstance(value, list):
        raise Unreadable("it is damaged: a folder's contents are not a list")
    return [item if isinstance(item, dict) else {} for item in value or ()]


def names(value: object, separator: str | None) -> list[object]:
    """Tags or folders, given as a list or as one text."""
    return value if isinstance(value, list) else list(_text(value).split(separator)) if value else []


def is_yes(value: object) -> bool:
    return str(value).strip().lower() in ("1", "yes", "true")


def _text(value: object) -> str:
    if not isinstance(value, str | int | float):
        return ""
    return _SURROGATE.sub("\ufffd", str(value).replace("\0", "").strip(PADDING))


def _prose(value: object) -> str:
    """Nobody would think of typing a non-breaking space to find this text again."""
    return _LINE_END.sub("\n", _text(value)).replace("\xa0", " ")


def _line(value: object) -> str:
    return " ".join(filter(None, map(str.strip, _prose(value).splitlines())))
