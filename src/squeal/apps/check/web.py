"""The pages of a site, and the URLs that links lead to."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache

from squeal.apps.check.fragments import fragment_problem
from squeal.apps.check.records import Options, Problem, Source, Target
from squeal.apps.health import DEAD, health_of
from squeal.crawl.crawler import Crawler, checked_seeds
from squeal.crawl.scope import Rules, Scope
from squeal.document import fragments
from squeal.document.decoding import decode
from squeal.document.occurrences import scan_html
from squeal.errors import DataError
from squeal.mining.soft_404 import is_probe, may_succeed
from squeal.relations.relation import Context
from squeal.store import strings, visits
from squeal.store.bodies import describe


def site_sources(context: Context, sites: Sequence[str], options: Options) -> Iterator[Source]:
    """Crawls, and gives each page in scope once, under the URL at which it landed."""
    rules = Rules(checked_seeds(list(sites)), "dir", exclude=options.ignore, sitemaps=False, nofollow=False)
    crawl = Crawler(context.store, context.pages, context.job, rules, options.max_pages).run(restart=True)
    if crawl.waiting:
        context.job.mark_partial(f"the site has more than {options.max_pages:,} pages (raise max-pages)")
    scope = Scope(rules)
    for seed in health_of(context, rules.seeds):
        if seed.verdict not in ("alive", "moved"):
            raise DataError(f"cannot check {seed.url}: {seed.reason}")
        scope.add_roots([seed.url, seed.final_url or seed.url])
    crawled = visits.pages_where(
        context.store,
        context.job.read_time,
        "v.document_id IS NOT NULL AND v.checked_at >= (SELECT value FROM wanted)",
        [context.job.policy.command_began],
    )
    landed = {strings.text_of(context.store, page.final_url_id) or page.url: page for page in crawled}
    inside = sorted(url for url in landed if scope.contains(url) and not is_probe(url))
    for health in health_of(context, inside):
        document = context.document(landed[health.url])
        if health.verdict not in DEAD and document and document.is_html and document.encoding:
            yield Source(health.url, scan_html(decode(document.body, document.encoding), options.fix), False)


def web_problems(context: Context, targets: Collection[Target]) -> dict[Target, Problem | None]:
    wanted = list(dict.fromkeys(target.address for target in targets))
    healths = dict(zip(wanted, health_of(context, wanted), strict=True))

    @cache
    def names_in(url: str) -> set[str] | None:
        """None if they cannot be known."""
        (page,) = context.fetch([url])
        document = context.document(page)
        scripted = describe(context.store, page.document_id).needs_javascript
        if not document or not document.is_html or not document.encoding or scripted:
            return None
        return fragments.targets(document.body, document.encoding)

    def problem(target: Target) -> Problem | None:
        health = healths[target.address]
        if health.verdict not in ("alive", "moved"):
            return Problem(health.verdict, health.reason)
        if target.fragment and (missing := fragment_problem(names_in(target.address), target.fragment)):
            return missing
        if health.verdict != "moved":
            return None
        if health.final_url and may_succeed(health.url, health.final_url):
            return Problem("moved", health.reason, health.final_url, 1.0)
        return Problem("moved", health.reason)

    return {target: problem(target) for target in targets}


def with_new_addresses(
    context: Context, dead: Mapping[Target, Problem], hints: Mapping[str, str]
) -> Iterator[tuple[Target, Problem]]:
    from squeal.apps.moved.finder import find_moved

    moves = find_moved(context, list(dict.fromkeys(target.address for target in dead)), hints=dict(hints))
    for target, problem in dead.items():
        for move in moves.get(target.address, [])[:1]:
            yield target, Problem(problem.verdict, f"{problem.reason}; {move.reason}", move.url, move.confidence)
