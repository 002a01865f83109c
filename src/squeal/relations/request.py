"""What a rendered page loaded."""

from __future__ import annotations

from collections.abc import Iterable

from squeal.document import read_response
from squeal.document.readers import media_type
from squeal.planner.signature import Access, Key
from squeal.relations.page_parts import URL_COLUMNS
from squeal.relations.relation import Column, Context, Relation, Request, Rows
from squeal.store import renderings
from squeal.store.visits import Page, all_pages


def _rows(context: Context, pages: Iterable[Page]) -> Rows:
    for page in pages:
        for url, method, status, content_type, body, _ in renderings.requests_of(context.store, page.document_id):
            contents = None if body is None else read_response(url, body, content_type).contents
            yield page.url, url, method, status, content_type and media_type(b"", content_type), contents


def _fill(context: Context, request: Request) -> Rows:
    pages = context.fetch(request.values)
    for page in pages:
        if page.document_id and not renderings.is_rendered(context.store, page.document_id):
            context.job.report_page(page.url, "not rendered, so its requests are unknown (use --render always)")
        elif page.url in context.job.state.imports_used:
            context.job.report_page(page.url, "imported, so its requests are unknown (use --render always --max-age 0)")
    return _rows(context, pages)


REQUEST = Relation(
    "request",
    "What a rendered page loaded, in order, without images, fonts and media. It needs the setting `render`.",
    [
        URL_COLUMNS[0],
        Column("request_url", "URL", "what the page asked for"),
        Column("method", "TEXT", "GET, POST and so on"),
        Column("status", "INTEGER", "HTTP status; null if the request was refused or got no reply"),
        Column("content_type", "TEXT", "media type, without its parameters"),
        Column("contents", "TEXT", "the body, if a script asked for it as data; null for scripts and styles"),
    ],
    accesses=[Access((Key("url"),))],
    fill=_fill,
    stored=lambda context, _: _rows(context, all_pages(context.store, context.job.read_time, with_document=True)),
)
