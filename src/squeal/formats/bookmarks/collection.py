"""The collection that every format is read into. Each entry of a file becomes a bookmark, or is counted as skipped."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from email.utils import parsedate_to_datetime
from functools import reduce
from typing import Any, NamedTuple

from squeal import urls
from squeal.document.dates import parse_date
from squeal.document.files import Unreadable
from squeal.document.sheets.grid import PADDING
from squeal.formats.times import microseconds
from squeal.store.bookmarks import FOLDER, SEPARATOR, Bookmark, only_bookmarks
from squeal.wording import excerpt

MAX_BYTES = 200_000_000  # of a file, and of what it unpacks to
MAX_DEPTH = 100

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d{1,5}(?:[/?#]|$))", re.IGNORECASE)
_SURROGATE = re.compile("[\ud800-\udfff]")
_LINE_END = re.compile(r"\r\n?")
# An export is a page that a browser may open, so it gets no attribute that a browser would act on.
_KEPT_ATTRIBUTE = re.compile(r"(?!on|style$|ping$|autofocus$)[a-z][a-z\d_-]{0,40}")
_FROM_1601 = 11_644_473_600 * 10**6
_YEAR_3000 = 32_503_680_000 * 10**6
_NUMBER = re.compile(r"(-?\d{1,20})(?:\.\d*)?", re.ASCII)
_DATE_PARSERS: tuple[Callable[[str], datetime], ...] = (
    lambda text: datetime.fromisoformat(re.sub(r"^(\d{4})/(\d\d)/", r"\1-\2-", text).removesuffix(" UTC")),
    lambda text: datetime.strptime(text, "%d/%b/%Y:%H:%M:%S %z"),
    parsedate_to_datetime,
    lambda text: datetime.fromisoformat(parse_date(text[:100]) or ""),
)


class Folder(NamedTuple):
    path: tuple[str, ...] = ()
    on_toolbar: bool = False

    def child(self, name: object, is_toolbar: bool = False) -> Folder:
        """Return a subfolder. Only a top folder can be the toolbar, and all below it are on the toolbar too."""
        if len(self.path) >= MAX_DEPTH:
            raise too_deep()
        return Folder((*self.path, _line(name)), self.on_toolbar if self.path else is_toolbar)

    @staticmethod
    def at(names: Iterable[object]) -> Folder:
        return reduce(Folder.child, names, TOP)


TOP = Folder()


@dataclass
class Collection:
    format: str = ""
    entries: list[Bookmark] = field(default_factory=list)  # with the folders and separators
    skipped: Counter[str] = field(default_factory=Counter)  # reason -> entries
    notices: list[str] = field(default_factory=list)
    is_cut_short: bool = False
    _size: int = 0
    _has_odd_dates: bool = False

    @property
    def bookmarks(self) -> list[Bookmark]:
        return only_bookmarks(self.entries)

    def add_folder(
        self, folder: Folder, *, note: object = None, added: object = None, attributes: Mapping[str, object] = {}
    ) -> Folder:
        """Add the entry of a folder itself, and return the folder."""
        entry = Bookmark("", None, folder.path, (), _paragraphs(note) or None, self._time(added), kind=FOLDER)
        self._append(entry._replace(flags=("toolbar",) * folder.on_toolbar, attributes=_attributes(attributes)))
        return folder

    def add_separator(self, folder: Folder) -> None:
        self._append(Bookmark("", folder=folder.path, flags=("toolbar",) * folder.on_toolbar, kind=SEPARATOR))

    def add(
        self,
        address: object,
        title: object,
        folder: Folder = TOP,
        *,
        tags: Iterable[object] = (),
        note: object = None,
        added: object = None,
        keyword: object = None,
        private: bool = False,
        unread: bool = False,
        attributes: Mapping[str, object] = {},
    ) -> None:
        """Add an entry, or count it as skipped. The values are as the file has them, of any type."""
        href = _text(address)
        url = urls.normalize(href) if href else None
        if not _SCHEME.match(href):
            if not url or not ("." in (urls.host(url) or "") or ":" in urls.authority(url)):
                self.skipped["the address is not a URL" if href else "no address"] += 1
                return
            href = (urls.normalize(href, keep_password=True) or url) + "".join(href.partition("#")[1:])
        bookmark = Bookmark(
            url or href,
            _line(title) or None,
            folder.path,
            tuple(dict.fromkeys(filter(None, map(_line, tags)))),
            _paragraphs(note) or None,
            self._time(added),
            href if url and url != href else None,
            _line(keyword) or None,
            ("private",) * private + ("toolbar",) * folder.on_toolbar + ("unread",) * unread,
            attributes=_attributes(attributes),
        )
        self._append(bookmark)

    def _append(self, entry: Bookmark) -> None:
        self.entries.append(entry)
        # A folder's name is stored with each of its bookmarks, and some formats can share one text among many.
        texts = (entry.address, entry.title, entry.note, entry.keyword, *entry.folder, *entry.tags)
        self._size += sum(map(len, filter(None, texts))) + sum(len(value) for _, value in entry.attributes)
        if self._size > MAX_BYTES:
            raise too_big()

    def _time(self, value: object) -> int | None:
        try:
            return _parse_time(value)
        except ValueError:
            if not self._has_odd_dates:
                self.notices.append(
                    f"dates such as {excerpt(str(value))} were left out: write them as 2020-09-13 or in Unix seconds"
                )
            self._has_odd_dates = True
            return None


def too_deep() -> Unreadable:
    return Unreadable(f"it is nested more than {MAX_DEPTH} deep")


def too_big() -> Unreadable:
    return Unreadable(f"it holds more than {MAX_BYTES // 10**6} MB")


def records(value: object) -> list[dict[str, Any]]:
    """Return the records of a list in JSON or a plist. An item of another type becomes an empty record."""
    if value is not None and not isinstance(value, list):
        raise Unreadable("it is damaged: a folder's contents are not a list")
    return [item if isinstance(item, dict) else {} for item in value or ()]


def subrecord(record: dict[str, Any], key: str) -> dict[str, Any]:
    """Return the record under `key`, or an empty one if something else is there."""
    return value if isinstance(value := record.get(key), dict) else {}


def names(value: object, separator: str | None) -> list[object]:
    """Return the tags or folders that were given as a list or as one text."""
    return value if isinstance(value, list) else list(_text(value).split(separator)) if value else []


def is_yes(value: object) -> bool:
    return str(value).strip().lower() in ("1", "yes", "true")


def _attributes(given: Mapping[str, object]) -> tuple[tuple[str, str], ...]:
    return tuple(
        (name, _text(value)) for name, value in given.items() if _text(value) and _KEPT_ATTRIBUTE.fullmatch(name)
    )


def _text(value: object) -> str:
    if not isinstance(value, str | int | float):
        return ""
    return _SURROGATE.sub("\ufffd", str(value).replace("\0", "").strip(PADDING))


def _paragraphs(value: object) -> str:
    """Make non-breaking spaces plain, since nobody would type one to search for this text."""
    return _LINE_END.sub("\n", _text(value)).replace("\xa0", " ")


def _line(value: object) -> str:
    return " ".join(filter(None, map(str.strip, _paragraphs(value).splitlines())))


def _parse_time(value: object) -> int | None:
    """Return microseconds since 1970, or None if the value says that there is no time. Raises ValueError.

    A number's size tells its unit: no bookmark was made before 1973 or after 3000.

    >>> {_parse_time(value) for value in (1600000000, "1600000000000", 13244473600000000, "2020-09-13T12:26:40Z")}
    {1600000000000000}
    """
    text = "" if value is None else str(value).strip()
    if number := _NUMBER.fullmatch(text or "0"):
        return _time_from_number(int(number[1]))
    for parse in _DATE_PARSERS:
        with suppress(ValueError, OverflowError):
            if (time := microseconds(parse(text))) < _YEAR_3000:
                return time if time > 0 else None
    raise ValueError(text)


def _time_from_number(number: int) -> int | None:
    if number <= 0:
        return None
    if _FROM_1601 < number < _YEAR_3000:
        return number - _FROM_1601  # Chrome's
    for time in (number * 10**6, number * 1000, number, number // 1000):
        if 10**14 <= time < _YEAR_3000:
            return time
    raise ValueError(number)
