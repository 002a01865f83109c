"""What changed between two stored versions of a page."""

from __future__ import annotations

from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from difflib import unified_diff
from hashlib import md5
from typing import NamedTuple

from squeal import urls
from squeal.document.decoding import decode
from squeal.document.text import page_lines
from squeal.errors import DataError, ProgrammingError
from squeal.relations.relation import Context
from squeal.settings import moment, start
from squeal.store.bodies import load_document
from squeal.store.database import Store
from squeal.store.visits import stored_pages

_EPOCH = datetime.fromtimestamp(0, UTC)

_VERSIONS = """
SELECT v.fetched_at, v.document_id FROM squeal_string s JOIN squeal_visit v ON v.url_id = s.id
WHERE s.text = ? AND v.document_id IS NOT NULL AND v.began_at = v.fetched_at AND v.began_at <= ? ORDER BY 1, v.id"""
_LINKS = """
SELECT s.text FROM squeal_link l JOIN squeal_string s ON s.id = l.dest_id WHERE l.document_id = ? ORDER BY position"""


class Diff(NamedTuple):
    url: str
    old_fetched_at: datetime
    new_fetched_at: datetime
    lines: list[str]  # a unified diff; empty if nothing differs
    links_added: list[str]
    links_removed: list[str]


class _Version(NamedTuple):
    fetched_at: datetime  # to the millisecond, as `page_version` shows it
    document_id: int


def diff(context: Context, typed: str, since: str | date | None, until: str | date | None, source: bool) -> Diff:
    store, url = context.store, urls.normalize(typed)
    if url is None:
        raise ProgrammingError(f"{typed!r} is not a URL")
    rows = store.rows(_VERSIONS, (url, context.job.read_time))
    versions = [_Version(_EPOCH + timedelta(milliseconds=at // 1000), document_id) for at, document_id in rows]
    old, new = _choose(url, versions, *period(since, until))
    if len(versions) == 1:
        context.job.notice(f"only one version of {url} is stored, from {_shown(new)}")
    elif old == new:
        context.job.notice(f"there is only one version of {url} in that time, from {_shown(new)}")
    latest = stored_pages(store, [url], context.job.read_time).get(url)
    if latest and latest[0].error and until is None:
        context.job.notice(f"the latest attempt to fetch {url} failed: {latest[0].error}")
    before, after = (_lines(store, version, source) for version in (old, new))
    lines = list(unified_diff(before, after, url, url, _shown(old), _shown(new), lineterm=""))
    added, removed = link_changes(store, old.document_id, new.document_id)
    if old != new and not lines:
        context.job.notice(f"the {'source' if source else 'text'} is the same at {_shown(old)} and {_shown(new)}")
    return Diff(url, old.fetched_at, new.fetched_at, lines, added, removed)


def link_changes(store: Store, old_id: int, new_id: int) -> tuple[list[str], list[str]]:
    """The targets that were added and removed from one document to another."""
    had, has = (dict.fromkeys(dest for (dest,) in store.rows(_LINKS, (id_,))) for id_ in (old_id, new_id))
    return [link for link in has if link not in had], [link for link in had if link not in has]


def _choose(
    url: str, versions: list[_Version], since: datetime | None, until: datetime | None
) -> tuple[_Version, _Version]:
    """The versions current at those times. A start before the first version means the first."""
    if not versions:
        raise DataError(f"no version of {url} is stored; diff never fetches")
    known = [version for version in versions if until is None or version.fetched_at <= until]
    if not known:
        raise DataError(f"no version of {url} is that old; the first is from {_shown(versions[0])}")
    earlier = [version for version in known if version.fetched_at <= since] if since else known[:-1]
    return earlier[-1] if earlier else known[0], known[-1]


def period(since: str | date | None, until: str | date | None) -> tuple[datetime | None, datetime | None]:
    first, last = parse_time(since, start), parse_time(until, moment)
    if first and last and first > last:
        raise ProgrammingError("the time to compare from is later than the time to compare to")
    return first, last


def parse_time(value: str | date | None, parse: Callable[[object], datetime]) -> datetime | None:
    try:
        return None if value is None else parse(value)
    except ValueError as error:
        raise ProgrammingError(f"{value!r}: {error}") from None


def _shown(version: _Version) -> str:
    return f"{version.fetched_at:%Y-%m-%d %H:%M:%S} UTC"


def _lines(store: Store, version: _Version, source: bool) -> list[str]:
    _, body, encoding, is_html = load_document(store, version.document_id)
    if encoding is None:
        return [f"(not text: {len(body):,} bytes, MD5 {md5(body, usedforsecurity=False).hexdigest()})"]
    return decode(body, encoding).splitlines() if source else page_lines(body, encoding, is_html)
