"""Choose the pages of an export to Markdown or JSONL: those of some sites, or those that a query listed."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from hashlib import sha256
from typing import NamedTuple

from squeal import urls
from squeal.errors import ProgrammingError
from squeal.mining.soft_404 import is_probe
from squeal.relations import unusable
from squeal.relations.relation import Context
from squeal.store import visits
from squeal.store.exports import fetch_times
from squeal.store.visits import Page


class Source(NamedTuple):
    """A page that works, at its own address."""

    url: str
    page: Page
    fetched_at: int


class Selection(NamedTuple):
    sources: Sequence[Source]
    left_out: Collection[str]  # the URLs that were asked for and gave no page
    digest: str  # of the site or the query, whose text may hold a password
    root: str | None = None  # the URL of the site, or of the one with the fewest folders
    is_ordered: bool = False  # the order of `sources` is the user's


def select_stored(context: Context, sites: Sequence[str]) -> Selection:
    """Select the stored pages of some sites, or all of them, in the order of their URLs."""
    corpus, roots = context.corpus, sorted(set(map(site_root, sites)))
    chosen = {page.url for page in (corpus.pages_under(roots) if roots else corpus.pages)}
    # The corpus has only pages that work, so the sites' failures are looked for in the same folders.
    folders = corpus.folders_of(roots)

    def is_inside(url: str) -> bool:
        return not roots or any(urls.is_under(url, folder) for folder in folders)

    pages, elsewhere = [], {}
    for page in sorted(visits.all_pages(context.store, context.job.read_time), key=lambda page: page.url):
        if is_probe(page.url):
            continue
        if page.url in chosen or (page.document_id is None and is_inside(page.url)):
            pages.append(page)
        elif is_inside(page.url) and not is_inside(landing := page.addresses[-1]):
            elsewhere[page.url] = f"it redirects to {urls.authority(landing)}, outside {' and '.join(roots)}"
    if not context.report_empty_store():
        for site in sites:
            if not corpus.pages_under([site]):
                context.job.notice(f"no page of {urls.without_password(site)} is stored; crawl it first")
    shallowest = min(roots, key=lambda root: root.rstrip("/").count("/"), default=None)
    return _selection(context, pages, elsewhere, f"sites {roots}")._replace(root=shallowest)


def select_listed(context: Context, listed: Sequence[str], query: str) -> Selection:
    """Select the pages that a query listed, in its order, and fetch those that need it."""
    wanted = list(dict.fromkeys(urls.normalize(value, keep_route=True) or value for value in listed))
    if not wanted:
        context.job.notice("the query gave no URL")
    by_url = {page.url: page for page in context.fetch(wanted)}
    missing = {url: "it is not stored, and MSELECT fetches nothing" for url in wanted if url not in by_url}
    pages = [by_url[url] for url in wanted if url in by_url]
    return _selection(context, pages, missing, f"query {query}")._replace(is_ordered=True)


def site_root(site: str) -> str:
    """Return the URL under which the pages of the `site` option are."""
    if not (root := urls.normalize_http(site)):
        raise ProgrammingError(f"site: expected a host such as example.org, not {urls.without_password(site)!r}")
    return root


def _selection(context: Context, pages: Sequence[Page], missing: dict[str, str], description: str) -> Selection:
    """Select the pages that work, and report the others. `missing` has the cause for each URL without a page."""
    job, store = context.job, context.store
    for url, cause in missing.items():
        job.report_page(url, cause)
    unusable.report_failures(job, pages)
    working = {visits.landing_of(store, page): page for page in pages if page.document_id is not None}
    working.update((url, page) for url, page in context.corpus.outcomes(working).items() if page.document_id)
    unusable.report_shells(job, store, list(working.values()))
    times = fetch_times(store, [page.visit_id for page in working.values()])
    return Selection(
        sources=[Source(url, page, times[page.visit_id]) for url, page in working.items()],
        left_out={*missing, *(page.url for page in pages if page.document_id is None)},
        digest=sha256(" ".join(description.split()).encode()).hexdigest()[:6],
    )
