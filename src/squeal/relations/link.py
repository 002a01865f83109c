from __future__ import annotations

from squeal.relations.helper_lookup import BACKWARDS, HelperLookup, link_key
from squeal.relations.page_parts import BY_SOURCE, PAGE_SET
from squeal.relations.relation import Column, Context, Relation, Request
from squeal.store import views
from squeal.store.backlinks import pages_with_links
from squeal.store.strings import text_of
from squeal.store.visits import Page
from squeal.store.writer import mark_followed


def _source_pages(context: Context, request: Request) -> list[Page]:
    if request.access != BY_SOURCE:
        return _pages_said_to_link(context, request)
    job, pages = context.job, context.fetch(request.values)
    # Pages reached from an unbound relation stay out of it, or each rerun would go one hop further.
    if not (request.from_store or job.policy.dry_run or job.policy.stored_only or job.settings.as_of):
        mark_followed(context.store, {page.final_url_id for page in pages if page.visit_id and page.final_url_id})
    return pages


def _pages_said_to_link(context: Context, request: Request) -> list[Page]:
    claims = HelperLookup.for_verifying(context, request)
    if not request.is_literal:
        pages = pages_with_links(context.store, context.job.read_time, link_key(request), request.values)
        claims.report("backlinks", len(pages))
        return pages
    sources = {link.source_url: None for _, link in claims.links(request, request.values)}
    claims.report("backlinks", len(sources))
    pages = claims.verify(list(sources))
    landings = [text_of(context.store, page.final_url_id) for page in pages if page.hops and page.document_id]
    return [page for page in (*pages, *context.fetch(list(filter(None, landings)))) if page.url_id == page.final_url_id]


LINK = Relation(
    "link",
    "Each `a` and `area` with an `href`, in document order.",
    [
        Column("source_url", "URL", "the page that holds the link, as asked for", "w.url"),
        Column("anchor", "TEXT", "its text, else its image's `alt`", "a.text"),
        Column("dest_url", "URL", "where it leads", "d.text"),
        Column("source_url_id", "INTEGER", "id of `source_url`", "w.url_id"),
        Column("anchor_value_id", "INTEGER", "id of `anchor`", "l.anchor_id"),
        Column("dest_url_id", "INTEGER", "id of `dest_url`", "l.dest_id"),
        Column("final_source_url", "URL", "where the source's redirects ended", views.string("w.final_url_id")),
        Column("fragment", "TEXT", "the part after `#`", "l.fragment"),
        Column("rel", "TEXT", "the `rel` attribute, in lower case", "l.rel"),
        Column("position", "INTEGER", "order in the page, from 1", "l.position"),
        Column("line", "INTEGER", "line in the source", "l.line"),
        Column("heading", "TEXT", "text of the heading above it", views.string("l.heading_id")),
        Column("region", "TEXT", "main, nav, header, footer or aside", "p.region"),
        Column("hstruct", "TEXT", "place among the headings, as `1.2.0.0.0.0`", "p.hstruct"),
        Column("lstruct", "TEXT", "place among the lists, likewise", "p.lstruct"),
    ],
    accesses=[BY_SOURCE, *BACKWARDS],
    fill=_source_pages,
    stored=views.FOLLOWED_PAGES,
    shape=PAGE_SET,
    source=views.LINK_SOURCE,
    joins=views.LINK_JOINS,
    part="links",
    unbound_order=0,
)
