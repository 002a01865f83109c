"""Crawl the sites to check, and judge the links that lead to the Web."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import cache

from squeal.apps.check.records import Options, Source, Target
from squeal.apps.check.references import fragment_problem
from squeal.apps.health import DEAD, WORKING, Diagnosis, health_of
from squeal.crawl.crawler import Crawler, checked_seeds
from squeal.crawl.scope import Rules, Scope
from squeal.errors import DataError
from squeal.mining.soft_404 import is_probe
from squeal.relations.relation import Context
from squeal.relations.unusable import report_linkless, report_shells
from squeal.store import visits
from squeal.store.bodies import describe


def site_sources(context: Context, sites: Sequence[str], options: Options) -> Iterator[Source]:
    """Crawl, and yield each page in scope once, under the URL at which it landed."""
    store, job = context.store, context.job
    rules = Rules(checked_seeds(list(sites)), "dir", exclude=options.ignore, sitemaps=False, nofollow=False)
    crawl = Crawler(store, context.pages, job, rules, options.max_pages).run(restart=True)
    if crawl.waiting:
        job.mark_partial(f"the site has more than {options.max_pages:,} pages (raise max-pages)")
    scope = Scope(rules)
    for seed in health_of(context, rules.seeds):
        if seed.verdict not in WORKING:
            raise DataError(f"cannot check {seed.url}: {seed.reason}")
        scope.add_roots([seed.url, seed.final_url or seed.url])
    crawled = visits.all_pages(store, job.read_time, with_document=True, checked_since=job.policy.command_began)
    landed = {visits.landing_of(store, page): page for page in crawled}
    inside = sorted(url for url in landed if scope.contains(url) and not is_probe(url))
    report_linkless(job, store, context.fetch(rules.seeds))
    report_shells(job, store, [landed[url] for url in inside])
    for health in health_of(context, inside):
        document = context.document(landed[health.url])
        if health.verdict not in DEAD and document and (scan := document.link_occurrences(options.fix)):
            yield Source(health.url, scan, is_file=False)


def web_problems(context: Context, targets: Collection[Target]) -> dict[Target, Diagnosis | None]:
    wanted = list(dict.fromkeys(target.address for target in targets))
    healths = dict(zip(wanted, health_of(context, wanted), strict=True))

    @cache
    def names_in(url: str) -> set[str] | None:
        """Return the page's fragment names, or None if they cannot be known."""
        (page,) = context.fetch([url])
        document = context.document(page)
        scripted = describe(context.store, page.document_id).needs_javascript
        return document.fragment_names() if document and not scripted else None

    def problem(target: Target) -> Diagnosis | None:
        health = healths[target.address]
        if health.verdict not in WORKING:
            return Diagnosis(health.verdict, health.reason)
        if target.fragment and (missing := fragment_problem(names_in(target.address), target.fragment)):
            return missing
        if health.moved_to:
            return Diagnosis("moved", health.reason, health.moved_to, 1.0)
        return Diagnosis("moved", health.reason) if health.verdict == "moved" else None

    return {target: problem(target) for target in targets}
