"""Compare two stored versions of a page (`diff`), or all the pages of a site at two times (`changes`)."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime
from difflib import unified_diff
from hashlib import md5
from typing import NamedTuple

from squeal import urls
from squeal.errors import DataError, ProgrammingError
from squeal.formats.times import microseconds, to_datetime
from squeal.mining.soft_404 import is_probe
from squeal.pages.addresses import page_address
from squeal.relations.relation import Context
from squeal.settings import time_or_end_of_day, time_or_start_of_day
from squeal.store.backlinks import outlinks
from squeal.store.bodies import describe, load_document
from squeal.store.database import Store
from squeal.store.history import PastVisit, histories
from squeal.store.strings import text_of
from squeal.store.visits import Page, all_pages, stored_pages
from squeal.wording import counted

_FATES = ("new", "gone", "failing", "redirected", "back")


class Diff(NamedTuple):
    url: str
    old_fetched_at: datetime
    new_fetched_at: datetime
    lines: list[str]  # a unified diff; empty if nothing differs
    links_added: list[str]
    links_removed: list[str]


class FieldChange(NamedTuple):
    field: str  # status, title, canonical or noindex
    old: str | int | None
    new: str | int | None

    @property
    def detail(self) -> str:
        return " -> ".join("(none)" if value is None else str(value) for value in (self.old, self.new))


class PageDiff(Diff):
    """A `Diff` with the fields that changed. They are not in the tuple, which programs may unpack."""

    fields: Sequence[FieldChange] = ()


class Change(NamedTuple):
    url: str
    change: str  # new, gone, failing, redirected, back, text, frame or source; or the field of a `FieldChange`
    detail: str | None


class _Version(NamedTuple):
    fetched_at: datetime  # to the millisecond, as `page_version` shows it
    document_id: int


def diff(context: Context, typed: str, since: str | date | None, until: str | date | None, source: bool) -> PageDiff:
    store, url = context.store, page_address(context.store, context.job.policy, typed)
    if url is None:
        raise ProgrammingError(f"{typed!r} is not a URL")
    visits = histories(store, [url], context.job.read_time).get(url, [])
    versions = [
        _Version(to_datetime(visit.fetched_at // 1000 * 1000), visit.document_id)
        for visit in visits
        if visit.document_id and visit.is_new_version
    ]
    first, last = _period(since, until)
    old, new = _choose(url, versions, first, last)
    if len(versions) == 1:
        context.job.notice(f"only one version of {url} is stored, from {_shown(new)}")
    elif old == new:
        context.job.notice(f"there is only one version of {url} in that time, from {_shown(new)}")
    latest = stored_pages(store, [url], context.job.read_time).get(url)
    if latest and latest[0].error and until is None:
        context.job.notice(f"the latest attempt to fetch {url} failed: {latest[0].error}")
    before, after = (_lines(store, version, source) for version in (old, new))
    lines = list(unified_diff(before, after, url, url, _shown(old), _shown(new), lineterm=""))
    added, removed = _link_changes(store, old.document_id, new.document_id)
    if old != new and not lines:
        context.job.notice(f"the {'source' if source else 'text'} is the same at {_shown(old)} and {_shown(new)}")
    found = PageDiff(url, old.fetched_at, new.fetched_at, lines, added, removed)
    found.fields = [*_status_change(visits, first, last), *_field_changes(store, old.document_id, new.document_id)]
    return found


def _status_change(visits: list[PastVisit], since: datetime | None, until: datetime | None) -> Iterator[FieldChange]:
    """Compare the attempts that were the latest at those times, or the last two. Failed ones count too."""

    def begun_by(moment: datetime) -> list[PastVisit]:
        return [visit for visit in visits if to_datetime(visit.began_at // 1000 * 1000) <= moment]

    known = begun_by(until) if until else visits
    earlier = begun_by(since) if since else known[:-1]
    if known and (old := _status((earlier or known[:1])[-1])) != (new := _status(known[-1])):
        yield FieldChange("status", old, new)


def _status(visit: PastVisit) -> int | None:
    """Return the status of the URL itself, which for one that redirects is not that of the page where it lands."""
    return visit.hops[0][1] if visit.hops else visit.status


def _field_changes(store: Store, old_id: int, new_id: int) -> list[FieldChange]:
    old, new = describe(store, old_id), describe(store, new_id)
    fields = [
        FieldChange("title", old.title, new.title),
        FieldChange("canonical", old.canonical_url, new.canonical_url),
        FieldChange("noindex", old.noindex, new.noindex),
    ]
    return [field for field in fields if field.old != field.new]


def _link_changes(store: Store, old_id: int, new_id: int) -> tuple[list[str], list[str]]:
    """Return the targets that were added and removed from one document to another."""
    had, has = (dict.fromkeys(dest for dest, *_ in outlinks(store, id_)) for id_ in (old_id, new_id))
    return [link for link in has if link not in had], [link for link in had if link not in has]


def _choose(
    url: str, versions: list[_Version], since: datetime | None, until: datetime | None
) -> tuple[_Version, _Version]:
    """Return the versions that were current at those times. A start before the first version means the first."""
    if not versions:
        raise DataError(f"no version of {url} is stored; diff never fetches")
    known = [version for version in versions if until is None or version.fetched_at <= until]
    if not known:
        raise DataError(f"no version of {url} is that old; the first is from {_shown(versions[0])}")
    earlier = [version for version in known if version.fetched_at <= since] if since else known[:-1]
    return earlier[-1] if earlier else known[0], known[-1]


def _period(since: str | date | None, until: str | date | None) -> tuple[datetime | None, datetime | None]:
    first, last = parse_time(since, time_or_start_of_day), parse_time(until, time_or_end_of_day)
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
    document = load_document(store, version.document_id)
    if not document.has_text:
        return [
            f"(not text: {len(document.body):,} bytes, MD5 {md5(document.body, usedforsecurity=False).hexdigest()})"
        ]
    return document.contents.splitlines() if source and document.contents is not None else document.lines()


def changes(context: Context, site: str, since: str | date | None, until: str | date | None) -> list[Change]:
    root, (first, last) = urls.web_url(site), _period(since, until)
    if first is None:
        first = _before_latest_crawl(context, root, last)
    before = _pages(context, root, microseconds(first))
    after = _pages(context, root, microseconds(last) if last else context.job.read_time)
    if not after:
        raise DataError(f"no page of {root} is stored; diff never fetches, so crawl it first")
    if not before:
        context.job.notice(f"no page of {root} had been stored by {first:%Y-%m-%d %H:%M} UTC, so all are new")
    found, visits = [], histories(context.store, list(after.keys() & before.keys()), context.job.read_time)
    for url, page in sorted(after.items()):
        context.job.check_cancelled()
        own = [Change(url, *change) for change in _compare(context.store, before.get(url), page)]
        if not any(change.change in _FATES for change in own):  # a fate tells of the status already
            found += [Change(url, one.field, one.detail) for one in _status_change(visits.get(url, []), first, last)]
        found += own
    if not found:
        stored = counted(len(after), "stored page")
        context.job.notice(f"nothing changed in {stored} of {root}; diff never fetches, so crawl again to look anew")
    return found


def _before_latest_crawl(context: Context, root: str, until: datetime | None) -> datetime:
    """Return the moment before the start page was last fetched, which is the first thing that a crawl does."""
    if until or context.job.settings.as_of:
        raise ProgrammingError("a site's changes up to a past time need a time to compare from, such as --since 7d")
    visits = histories(context.store, [root], context.job.read_time).get(root)
    if not visits:
        raise DataError(f"{root} is not stored; give the URL at which the crawl began, or a time such as --since 7d")
    moment = to_datetime(visits[-1].checked_at // 1000 * 1000 - 1)  # visits are compared to the millisecond
    context.job.notice(
        f"changes since the previous crawl: the latest began with {root} at {moment:%Y-%m-%d %H:%M:%S} UTC"
    )
    return moment


def _pages(context: Context, root: str, read_time: int) -> dict[str, Page]:
    pages = all_pages(context.store, min(read_time, context.job.read_time))
    return {page.url: page for page in pages if urls.is_under(page.url, root) and not is_probe(page.url)}


def _compare(store: Store, old: Page | None, new: Page) -> Iterator[tuple[str, str | None]]:
    if new.verdict != "ok":
        if old and old.verdict == "ok":
            yield "gone" if new.verdict == "gone" else "failing", new.error
    elif new.hops:  # the page that it lands on has a row of its own
        if old is None or (old.final_url_id, old.verdict) != (new.final_url_id, "ok"):
            yield "redirected", text_of(store, new.final_url_id)
    elif old is None:
        yield "new", None
    elif old.verdict != "ok" or old.hops:
        yield "back", None
    elif old.document_id and new.document_id and old.document_id != new.document_id:
        yield from ((one.field, one.detail) for one in _field_changes(store, old.document_id, new.document_id))
        added, removed = _link_changes(store, old.document_id, new.document_id)
        detail = f"links: {len(added):,} added, {len(removed):,} removed" if added or removed else None
        yield _kind_of_edit(store, old.document_id, new.document_id), detail


def _kind_of_edit(store: Store, old_id: int, new_id: int) -> str:
    old, new = load_document(store, old_id), load_document(store, new_id)
    if (old.has_text, old.main_text) != (new.has_text, new.main_text):
        return "text"
    return "frame" if old.text != new.text else "source"
