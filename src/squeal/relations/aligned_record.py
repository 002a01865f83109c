"""The records of a later page of a list, with the fields of its first page."""

from __future__ import annotations

from typing import Any

from squeal.document import Document
from squeal.planner.signature import Access, Key
from squeal.relations.page_parts import read_pages
from squeal.relations.record import RECORD, check_optional_selector, listing_rows
from squeal.relations.relation import Column, Context, Relation, Request, Rows
from squeal.store.bodies import PackedDocument, packed_document
from squeal.store.visits import Page


class _Aligner:
    """Reads a page's records with the fields of a first page, which goes to a worker packed."""

    def __init__(self, packed: PackedDocument, first: Document | None = None) -> None:
        self._packed, self._first = packed, first or packed.unpacked()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Aligner, (self._packed,)

    def __call__(self, document: Document, selector: str | None, is_first: bool) -> Rows:
        return listing_rows(document.listing(selector, None if is_first else self._first))


def _fill(context: Context, request: Request) -> Rows:
    for *_, selector in request.keys:
        check_optional_selector(selector)
    urls = list(dict.fromkeys(page_url for url, first_url, _ in request.keys for page_url in (url, first_url)))
    pages = dict(zip(urls, context.fetch(urls), strict=True))
    lists: dict[str, list[tuple[Page, tuple[str | None, bool]]]] = {}
    for url, first_url, selector in request.keys:
        lists.setdefault(first_url, []).append((pages[url], (selector, url == first_url)))
    for first_url, tasks in lists.items():
        first_id = pages[first_url].document_id
        packed = packed_document(context.store, first_id) if first_id else None
        if packed and (first := context.document(pages[first_url])):
            for page, rows in read_pages(context, _Aligner(packed, first), tasks):
                yield from ((page.url, first_url, *row) for row in rows)


ALIGNED_RECORD = Relation(
    "aligned_record",
    "As `record`, but aligned with the records of another page, so that a field has one name on all pages of a list.",
    [RECORD.columns[0], Column("first_url", "URL", "the page whose list sets the fields"), *RECORD.columns[1:]],
    accesses=[Access((Key("url"), Key("first_url")), (Key("selector", kind="value"),))],
    fill=_fill,
    parses_pages=True,
    part="listing",
)
