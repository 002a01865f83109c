"""Which pages of a site changed between two times."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from squeal import urls
from squeal.apps.diff import link_changes, period
from squeal.document.text import main_text, page_text
from squeal.errors import DataError, ProgrammingError
from squeal.formats.archives.captures import microseconds
from squeal.relations.relation import Context
from squeal.store.bodies import load_document
from squeal.store.database import Store
from squeal.store.strings import text_of
from squeal.store.visits import Page, pages_where


class Change(NamedTuple):
    url: str
    change: str  # new, gone, failing, redirected, back, text, frame or source
    detail: str | None


def changes(context: Context, site: str, since: str | date | None, until: str | date | None) -> list[Change]:
    root, (start, end) = urls.web_url(site), period(since, until)
    if start is None:
        raise ProgrammingError("a site's changes need a time to compare from, such as --since 7d")
    before = _pages(context, root, microseconds(start))
    after = _pages(context, root, microseconds(end) if end else context.job.read_time)
    if not after:
        raise DataError(f"no page of {root} is stored; diff never fetches, so crawl it first")
    if not before:
        context.job.notice(f"no page of {root} had been stored by {start:%Y-%m-%d %H:%M} UTC, so all are new")
    found = []
    for url, page in sorted(after.items()):
        context.job.check_cancelled()
        found += [Change(url, *change) for change in _compare(context.store, before.get(url), page)]
    return found


def _pages(context: Context, root: str, read_time: int) -> dict[str, Page]:
    pages = pages_where(context.store, min(read_time, context.job.read_time), "true", ())
    return {page.url: page for page in pages if urls.is_under(page.url, root)}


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
        added, removed = link_changes(store, old.document_id, new.document_id)
        detail = f"links: {len(added):,} added, {len(removed):,} removed" if added or removed else None
        yield _kind_of_edit(store, old.document_id, new.document_id), detail


def _kind_of_edit(store: Store, *document_ids: int) -> str:
    documents = [load_document(store, document_id) for document_id in document_ids]
    for kind, read in (("text", main_text), ("frame", page_text)):
        if len({encoding and read(body, encoding, is_html) for _, body, encoding, is_html in documents}) > 1:
            return kind
    return "source"
