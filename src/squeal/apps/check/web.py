"""Crawl the sites to check, and judge the links that lead to the Web."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence

from squeal import urls
from squeal.apps.check.records import Options, Source, Target
from squeal.apps.check.references import fragment_problem, in_page
from squeal.apps.health import DEAD, WORKING, Diagnosis, health_of
from squeal.crawl.crawler import checked_seeds, crawl_whole_site
from squeal.crawl.scope import Rules, Scope, url_pattern
from squeal.document.occurrences import scan_css
from squeal.document.plain import TextDocument
from squeal.errors import DataError
from squeal.mining.soft_404 import is_probe
from squeal.relations.relation import Context
from squeal.relations.unusable import report_linkless, report_shells
from squeal.store import visits
from squeal.store.bodies import describe

_DEEPEST_IMPORT = 5


def site_sources(context: Context, sites: Sequence[str], options: Options) -> Iterator[Source]:
    """Crawl, and yield each page in scope once, under the URL at which it landed."""
    store, job = context.store, context.job
    rules = Rules(checked_seeds(list(sites)), "dir", exclude=options.ignore, sitemaps=False, nofollow=False)
    crawl_whole_site(store, context.pages, job, rules, options.max_pages)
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
    stylesheets: list[str] = []
    for health in health_of(context, inside):
        document = context.document(landed[health.url])
        if health.verdict not in DEAD and document and (scan := document.link_occurrences(options.fix)):
            yield (source := Source(health.url, scan, is_file=False))
            stylesheets += _stylesheets(source)
    yield from _stylesheet_sources(context, stylesheets, inside, options)


def _stylesheets(source: Source) -> list[str]:
    targets = (in_page(source, link.reference) for link in source.scan.links if link.kind == "stylesheet")
    return [target.address for target in targets if isinstance(target, Target)]


def _stylesheet_sources(context: Context, wanted: list[str], pages: list[str], options: Options) -> Iterator[Source]:
    """Yield the site's own stylesheets, and those that they import."""
    seen: set[str] = set()
    hosts = set(map(urls.host, pages))
    ignored = [url_pattern(pattern) for pattern in options.ignore]
    for _ in range(_DEEPEST_IMPORT):
        own = [url for url in dict.fromkeys(wanted) if url not in seen and urls.host(url) in hosts]
        seen.update(own)
        wanted = []
        for page in context.fetch([url for url in own if not any(pattern.search(url) for pattern in ignored)]):
            if isinstance(document := context.document(page), TextDocument) and not document.link_occurrences(False):
                yield (source := Source(visits.landing_of(context.store, page), scan_css(document.contents), False))
                wanted += _stylesheets(source)


def web_problems(context: Context, targets: Collection[Target]) -> dict[Target, Diagnosis | None]:
    wanted = list(dict.fromkeys(target.address for target in targets))
    healths = dict(zip(wanted, health_of(context, wanted), strict=True))

    missing = _missing_fragments(context, [each for each in targets if healths[each.address].verdict in WORKING])
    # A page that is whole without scripts is not rendered by `auto`, yet they may add its anchors.
    doubtful = [each for each in missing if context.job.policy.render_mode(each.address) == "auto"]
    confirmed = _missing_fragments(context.using(auto_renders_all=True), doubtful)
    for target in set(doubtful) - set(confirmed):
        del missing[target]

    def problem(target: Target) -> Diagnosis | None:
        health = healths[target.address]
        if health.verdict not in WORKING:
            return Diagnosis(health.verdict, health.reason)
        if target in missing:
            return missing[target]
        if health.moved_to:
            return Diagnosis("moved", health.reason, health.moved_to, 1.0)
        return Diagnosis("moved", health.reason) if health.verdict == "moved" else None

    return {target: problem(target) for target in targets}


def with_repairs(
    context: Context, problems: Mapping[Target, Diagnosis | None], words: Mapping[Target, str]
) -> dict[Target, Diagnosis | None]:
    """Add the new addresses of dead pages. One that lacks a link's fragment is not sure for that link."""
    repaired = dict(problems)
    dead = {target: problem for target, problem in problems.items() if problem and problem.verdict in DEAD}
    if not dead:
        return repaired
    from squeal.apps.check.repairs.proposals import WITHOUT_THE_FRAGMENT
    from squeal.apps.moved.finder import with_new_addresses

    hints = {target.address: words[target] for target in reversed(dead) if words[target]}
    found = with_new_addresses(context, {target.address: problem for target, problem in dead.items()}, hints)
    repaired |= {target: found[target.address] for target in dead}
    places = {
        target: target._replace(address=new.partition("#")[0])
        for target in dead
        if target.fragment and (new := found[target.address].new_address)
    }
    missing = _missing_fragments(context, places.values())
    for target, place in places.items():
        repair = found[target.address]._replace(new_address=place.address)
        if place in missing:
            reason = f"{repair.reason}, but the fragment is not found there"
            repair = repair._replace(reason=reason, confidence=WITHOUT_THE_FRAGMENT)
        repaired[target] = repair
    return repaired


def _missing_fragments(context: Context, targets: Collection[Target]) -> dict[Target, Diagnosis]:
    fragments: dict[str, list[Target]] = {}
    for target in targets:
        if target.fragment:
            fragments.setdefault(target.address, []).append(target)
    missing: dict[Target, Diagnosis] = {}
    for page, wanted in zip(context.fetch(list(fragments)), fragments.values(), strict=True):
        document = context.document(page)
        if document and not describe(context.store, page.document_id).needs_javascript:
            names = document.fragment_names()
            missing |= {each: problem for each in wanted if (problem := fragment_problem(names, each.fragment))}
    return missing
