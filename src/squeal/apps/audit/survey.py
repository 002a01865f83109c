"""Describe a stored site for the rules: its pages, and the health of every address that they name."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from contextlib import nullcontext

from squeal import urls
from squeal.apps.audit import structure
from squeal.apps.audit.records import UNCHECKED, Options, SitePage, SiteUrl, Survey
from squeal.apps.audit.walk import Walk, stored_visits, walk_site
from squeal.apps.health import DEAD, WORKING, health_of
from squeal.crawl.scope import Rules
from squeal.document.base import Markup
from squeal.relations.relation import Context
from squeal.relations.unusable import report_shells
from squeal.store import audits
from squeal.store.audits import Directives
from squeal.store.markup import markup_of

_CHECKED_FILES = ("image", "script", "style")  # films and frames are large, and seldom the site's own


def crawl_rules(site: str, options: Options) -> Rules:
    return Rules((site,), options.scope, exclude=options.exclude, nofollow=False)


def survey_site(context: Context, site: str, options: Options) -> Survey:
    """Survey a site that has been crawled. This fetches the files that it loads, and what it links to elsewhere."""
    store, walk = context.store, walk_site(context, crawl_rules(site, options))
    markup = markup_of(store, walk.documents.values(), context.job)
    directives = audits.directives_of(store, markup)
    html = {url: document_id for url, document_id in walk.documents.items() if document_id in markup}

    named: dict[str, str | None] = {**dict.fromkeys([site, *walk.visits, *walk.unvisited]), **walk.found_on}
    for url, found_on in _named_in_markup(context, html, directives, markup):
        named[url] = named.get(url) or found_on
    addresses = _judge(context, walk, {url: page for url, page in named.items() if urls.is_http(url)}, options.external)

    # A "not found" page or a sign-in form has a document too, but is none of the site's pages.
    working = {each.final_url or each.url for each in addresses.values() if each.verdict in WORKING}
    pages = {url: (directives[number], markup[number]) for url, number in html.items() if url in working}
    shells = [url for url, (said, _) in pages.items() if said.needs_javascript]
    report_shells(context.job, store, [page for url, page in walk.visits.items() if url in pages])
    return Survey(
        list(_pages(walk, pages, addresses)),
        list(addresses.values()),
        walk.unvisited,
        [*(each.url for each in addresses.values() if _may_hide_links(each, walk)), *shells, *walk.failed_sitemaps],
        walk.listed_elsewhere,
        walk.sitemap_problems,
    )


def _named_in_markup(
    context: Context, html: Mapping[str, int], directives: Mapping[int, Directives], markup: Mapping[int, Markup]
) -> Iterator[tuple[str, str]]:
    """Yield each file, canonical address and translation that the pages name, with a page that does."""
    page_of = {document_id: url for url, document_id in html.items()}
    for file, document_id in audits.loaded_files(context.store, page_of, _CHECKED_FILES).items():
        yield file, page_of[document_id]
    for document_id, page in page_of.items():
        if canonical := directives[document_id].canonical_url:
            yield canonical, page
        yield from ((url, page) for _, url in markup[document_id].translations)


def _judge(context: Context, walk: Walk, named: Mapping[str, str | None], external: bool) -> dict[str, SiteUrl]:
    """Give each address its health, or the reason why it was not checked."""
    job = context.job
    left_out = dict.fromkeys(walk.unvisited, "not reached by the crawl")
    malformed = set()
    for url in named.keys() - walk.visits.keys():
        if walk.scope.excludes(url):
            left_out[url] = "excluded"
        elif urls.normalize(url) is None:
            malformed.add(url)
        elif not external and urls.authority(url) not in walk.hosts:
            left_out[url] = "on other sites"
    if not job.settings.uses_network:
        others = named.keys() - walk.visits.keys() - left_out.keys() - malformed
        left_out |= dict.fromkeys(others - stored_visits(context, others).keys(), job.why_skipped)

    wanted = [url for url in named if url not in left_out and url not in malformed]
    with nullcontext() if job.settings.uses_network else job.optional():  # the probes may never have been fetched
        healths = {health.url: health for health in health_of(context, wanted)}
    redirects = {page.url: len(page.addresses) - 1 for page in context.fetch(wanted) if page.hops}

    def row(url: str) -> SiteUrl:
        known = (url, urls.authority(url) in walk.hosts, url in walk.listed, named[url])
        if health := healths.get(url):
            return SiteUrl(*known, health.verdict, health.reason, health.final_url, redirects.get(url, 0))
        if url in malformed:
            return SiteUrl(*known, "gone", "not a URL", None, 0)
        return SiteUrl(*known, UNCHECKED, left_out[url], None, 0)

    return {url: row(url) for url in named}


def _pages(
    walk: Walk, pages: Mapping[str, tuple[Directives, Markup]], addresses: Mapping[str, SiteUrl]
) -> Iterator[SitePage]:
    first = structure.first_spellings({url: said for url, (said, _) in pages.items()}, walk.listed)
    page_at = first | {url: first[each.final_url] for url, each in addresses.items() if each.final_url in first}
    copies = {url: original for url in pages if (original := _original(url, pages[url][0], addresses, walk))}
    links = structure.links_between(walk.links, page_at)
    originals = {first[url]: page_at[original] for url, original in copies.items() if original in page_at}
    clicks = structure.clicks_from(page_at.get(walk.start, walk.start), links, originals)
    sources, listed = structure.count_sources(links), {page_at.get(url) for url in walk.listed}
    for url, (said, markup) in pages.items():
        page = first[url]
        # Relative links lead elsewhere from `/a` than from `/a/`, so such a spelling has faults of its own.
        if url == page or set(walk.links[url]) - {url, *walk.links[page]}:
            yield SitePage(
                url,
                clicks.get(page),
                sources[page],
                page in listed,
                url == page and not (said.noindex or said.needs_javascript or url in copies),
                said.title,
                markup.description,
                markup.h1,
                said.lang,
                said.canonical_url,
                markup.content_digest or said.md5,
                json.dumps(markup.images_without_alt),
            )


def _original(url: str, said: Directives, addresses: Mapping[str, SiteUrl], walk: Walk) -> str | None:
    """Return the page that this one declares itself a copy of. Search engines ignore a canonical that is dead."""
    canonical = addresses.get(said.canonical_url or "")
    if canonical is None or canonical.verdict in DEAD:
        return None
    original = canonical.final_url or canonical.url
    return original if structure.is_copy(url, original, walk.hosts) else None


def _may_hide_links(address: SiteUrl, walk: Walk) -> bool:
    """Tell whether an address may be one of the site's pages, whose links the crawl did not see."""
    is_settled = address.verdict in (*WORKING, *DEAD) or address.loops
    is_linked = address.url in walk.found_on or address.in_sitemap or address.url == walk.start
    return not is_settled and is_linked and walk.scope.contains(address.url)
