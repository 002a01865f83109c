from __future__ import annotations

from collections.abc import Collection

from squeal import urls
from squeal.pages.pages import why_refused
from squeal.planner.signature import Access, Key
from squeal.relations.relation import Column, Context, Relation, Request, Rows
from squeal.store import sitemaps as stored


def _fill(context: Context, request: Request) -> Rows:
    from squeal.pages.sitemaps import Sitemaps

    for site in request.values:
        if why := why_refused(site):
            context.job.report_page(site, why)
    listed = Sitemaps(context.store, context.pages, context.job).listed(request.values)
    return [(site, *page) for site, pages in listed.items() for page in pages.items()]


def _stored(context: Context, _: Collection[str]) -> Rows:
    rows: dict[tuple[str, str], str | None] = {}
    for url in stored.stored_urls(context.store):
        if found := stored.load(context.store, url, context.job.read_time):
            rows |= {(f"{urls.origin(url)}/", page): lastmod for page, lastmod in found[1][0]}
    return [(*key, lastmod) for key, lastmod in rows.items()]


SITEMAP = Relation(
    "sitemap",
    "The pages in a site's sitemaps: those that its robots.txt names, else `/sitemap.xml`, and all that they index.",
    [
        Column("site", "URL", "any URL of the site, or of one sitemap"),
        Column("url", "URL", "a page that it lists"),
        Column("lastmod", "TEXT", "as the sitemap gives it"),
    ],
    accesses=[Access((Key("site"),))],
    fill=_fill,
    stored=_stored,
)
