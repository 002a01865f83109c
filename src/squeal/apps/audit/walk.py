"""Find the stored pages of a site, by following its links from the start page and from its sitemaps."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

from squeal import urls
from squeal.crawl.scope import Rules, Scope
from squeal.formats.sitemaps import Sitemap
from squeal.net.replies import is_unreachable
from squeal.pages.sitemaps import Sitemaps
from squeal.relations.relation import Context
from squeal.store import audits, visits
from squeal.store.visits import Page


@dataclass
class Walk:
    start: str
    scope: Scope
    hosts: set[str]  # of the start, and of where it redirects to
    listed: set[str] = field(default_factory=set)  # in the sitemaps, and in scope
    listed_elsewhere: list[str] = field(default_factory=list)
    failed_sitemaps: list[str] = field(default_factory=list)
    sitemap_problems: dict[str, str] = field(default_factory=dict)  # of those that answered, but list nothing
    visits: dict[str, Page] = field(default_factory=dict)  # of the addresses in scope, in the order found
    documents: dict[str, int] = field(default_factory=dict)  # by the URL at which they landed, if that is in scope
    links: dict[str, list[str]] = field(default_factory=dict)  # likewise
    found_on: dict[str, str] = field(default_factory=dict)  # each address that is linked to, and the first such page
    unvisited: list[str] = field(default_factory=list)

    def covers(self, url: str) -> bool:
        return self.scope.why_left_out(url, 0) is None


class _SiteSitemaps(Sitemaps):
    """A reader that keeps why a sitemap lists nothing. A crawl can pass over that, but an audit cannot."""

    def __init__(self, context: Context) -> None:
        super().__init__(context.store, context.pages, context.job, optional=True)
        self.problems: dict[str, str] = {}

    def _take(self, url: str, sitemap: Sitemap) -> None:
        super()._take(url, sitemap)
        if sitemap.problem and not sitemap.pages:
            self.problems[url] = sitemap.problem


def _roots(start: str, landing: str) -> list[str]:
    """Return the addresses whose folders make the site, as the crawl does: `/docs` may mean `/docs/`."""
    return [landing] if landing in (start, f"{start}/") else [start, landing]


def sitemaps_beside(start: str, landing: str) -> list[str]:
    """Return where a site that lives in a folder has its sitemap, which the host's robots.txt seldom names."""
    folders = dict.fromkeys(map(urls.directory, _roots(start, landing)))
    return [f"{folder}sitemap.xml" for folder in folders if urls.path(folder) != "/"]


def walk_site(context: Context, rules: Rules) -> Walk:
    """Walk what the store has of a site. When the network is in use, that is only what is fresh. No page is fetched."""
    (start,) = rules.seeds
    landing = next((page.addresses[-1] for page in stored_visits(context, [start]).values()), start)
    walk = Walk(start, Scope(rules), {urls.authority(start), urls.authority(landing)})
    walk.scope.add_roots(_roots(start, landing))
    _read_sitemaps(context, walk, landing)
    seen: set[str] = set()
    for level in ([start], sorted(walk.listed)):
        while level := [url for url in level if url not in seen]:
            context.job.check_cancelled()
            seen.update(level)
            level = list(filter(walk.covers, _visit(context, walk, level)))
    return walk


def stored_visits(context: Context, wanted: Collection[str]) -> dict[str, Page]:
    """Return the latest visits that may be used. Offline, an outage does not hide the last good version."""
    job = context.job
    stored = visits.stored_pages(context.store, wanted, job.read_time, latest=True)
    pages = {url: page for url, (page, age) in stored.items() if job.may_reuse(page.addresses, age)}
    if not job.settings.uses_network:
        unreachable = [url for url, page in pages.items() if is_unreachable(page.error)]
        pages.update(zip(unreachable, context.using(refetch_imports=False).fetch(unreachable), strict=True))
    return pages


def _read_sitemaps(context: Context, walk: Walk, landing: str) -> None:
    job = context.job.as_dry_run()
    sitemaps = _SiteSitemaps(replace(context, job=job))
    beside = sitemaps_beside(walk.start, landing)
    listed = sitemaps.listed([landing, *beside])
    # A sitemap need not be in each of the usual places.
    usual = [f"{urls.origin(landing)}/sitemap.xml", *beside] if any(listed.values()) else []
    walk.sitemap_problems = {url: problem for url, problem in sitemaps.problems.items() if url not in usual}
    for url in dict.fromkeys(url for pages in listed.values() for url in pages):
        if walk.covers(url):
            walk.listed.add(url)
        elif not walk.scope.contains(url):
            walk.listed_elsewhere.append(url)
    if job.settings.uses_network:
        walk.failed_sitemaps = job.state.would_fetch


def _visit(context: Context, walk: Walk, level: list[str]) -> Iterable[str]:
    """Add these addresses to the walk, and return those that their pages are the first to link to."""
    stored, landed = stored_visits(context, level), {}
    for url in level:
        if (page := stored.get(url)) is None:
            walk.unvisited.append(url)
            continue
        walk.visits[url], landing = page, page.addresses[-1]
        if page.document_id and landing not in walk.documents and (url == walk.start or walk.covers(landing)):
            landed[landing] = walk.documents[landing] = page.document_id
    targets, new = audits.link_targets(context.store, landed.values()), []
    for url, document_id in landed.items():
        walk.links[url] = targets[document_id]
        first = [target for target in targets[document_id] if target not in walk.found_on]
        walk.found_on.update(dict.fromkeys(first, url))
        new += first
    return new
