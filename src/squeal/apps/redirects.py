"""Find the redirects that a site needs: from each of its dead addresses to where the page is now."""

from __future__ import annotations

import sys
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from urllib.parse import unquote_to_bytes

from squeal import urls
from squeal.apps.health import DEAD, WORKING, Health, health_of
from squeal.apps.moved import Move, MoveFinding
from squeal.apps.moved.finder import trace
from squeal.apps.moved.history import histories
from squeal.apps.moved.triage import is_missing
from squeal.crawl.crawler import crawl_whole_site
from squeal.crawl.scope import Rules, Scope
from squeal.errors import DataError
from squeal.formats.redirect_maps import Redirect, map_text
from squeal.mining.rewrites import name_of
from squeal.mining.soft_404 import is_probe, may_be_move
from squeal.relations.relation import Context
from squeal.store import history
from squeal.store.backlinks import links_by
from squeal.wording import counted

# All are confidences, chosen by judgement, not tuned.
_NEEDED, _NEEDED_WITHOUT_COPY = 0.8, 0.9  # for a rule
_SAME_TITLE, _OTHER_TITLE = 0.95, 0.5  # of a temporary redirect


@dataclass
class RedirectMap:
    redirects: list[Redirect]  # the sure ones first

    def text(self, format: str) -> str:
        """Return the map for nginx, apache or netlify, or as csv."""
        return map_text(self.redirects, format)


def redirect_map(
    context: Context, root: str, given: Sequence[str], min_confidence: float | None, max_pages: int
) -> RedirectMap:
    budget = context.job.settings.max_fetches
    max_pages = max_pages if budget is None else min(max_pages, max(budget, 1))
    context = context.using(max_age=0, max_fetches=sys.maxsize if budget is None else budget)
    (start,) = health_of(context, [root])
    scope = _look_at_site(context, start, max_pages)
    stored = _published(context, sorted(filter(scope.contains, history.visited_urls(context.store).values())))
    known = [url for url in dict.fromkeys([*_on_site(context, root, scope, given), *stored]) if scope.contains(url)]
    if start.verdict in DEAD and not known:
        raise DataError(f"cannot look at {root}: {start.reason}, and no address under it is known")
    healths = health_of(context, [url for url in known if not is_probe(url) and "#" not in url])
    pages = histories(context, known)
    were_pages = {url for url, page in pages.items() if page.versions}

    missing = [health.url for health in healths if is_missing(context, health)]
    redirected = [health for health in healths if health.url in were_pages and _leads_elsewhere(health)]
    old = _distinct([*missing, *(health.url for health in redirected)])
    temporary = {health.url: health for health in redirected if health.verdict == "alive"}
    alive = {health.url for health in healths}.difference(missing, old)
    in_use = {url.partition("?")[0] for url in alive if "?" in url}

    findings = trace(context, [url for url in old if url not in temporary], {}, None)
    findings += [_from_temporary(context, temporary[url]) for url in old if url in temporary]
    found = [_redirect(one, _needed(min_confidence, one.old_url in were_pages), in_use) for one in findings]
    unjudged = [health for health in healths if health.url in alive and health.verdict not in (*WORKING, *DEAD)]
    _report_unjudged(context, unjudged, were_pages)
    if not (found or unjudged):
        context.job.notice(
            f"no known address under {root} is dead; to name the old ones, give --old FILE or import an archive"
        )
    elif found and not given and were_pages.isdisjoint(old):
        context.job.notice(
            "these are only the site's broken links, as the store has no page that has since moved; "
            "if the site was not crawled before its move, give --old FILE or import an archive"
        )
    return RedirectMap(sorted(found, key=lambda each: _place(each, were_pages)))


def _look_at_site(context: Context, start: Health, max_pages: int) -> Scope:
    """Crawl the site as it is now, and return the folders that count as its own."""
    job, rules = context.job, Rules((start.url,), "dir", nofollow=False)
    if start.verdict not in (*WORKING, *DEAD):
        raise DataError(f"cannot look at {start.url}: {start.reason}")
    if job.policy.may_fetch and start.verdict in WORKING:
        crawl_whole_site(context.store, context.pages, job, rules, max_pages)
    scope = Scope(rules)
    scope.add_roots([start.url, start.final_url or start.url])
    return scope


def _published(context: Context, visited: Sequence[str]) -> list[str]:
    """Keep the URLs that were once pages or targets of links. The rest are typos, or guesses of an earlier search."""
    store, read_time = context.store, context.job.read_time
    visits = history.histories(store, visited, read_time)
    never_found = {
        url for url in visited if all(each.verdict == "gone" and not each.hops for each in visits.get(url, ()))
    }
    never_found -= {dest for _, dest, _ in links_by(store, read_time, "dest_url", never_found)}
    return [url for url in visited if url not in never_found]


def _on_site(context: Context, root: str, scope: Scope, given: Sequence[str]) -> list[str]:
    """Normalise the old addresses that the user gave, which may be paths."""
    resolved = [_resolved(root, text) for text in given]
    if outside := [url for url in resolved if not (urls.is_http(url) and scope.contains(url))]:
        count = counted(len(outside), "old URL")
        context.job.notice(f"left out, as not under {root}: {count}, such as {outside[0]}")
    return [url for url in resolved if urls.is_http(url)]


def _resolved(root: str, text: str) -> str:
    """Read `/a`, `a/b` and `a.html` as paths, and `example.org/a` as a URL."""
    if text.startswith("/"):
        text = urls.origin(root) + text
    elif urls.lacks_scheme(text) and "." not in name_of(urls.directory(root) + text.partition("/")[0]):
        text = urls.directory(root) + text
    return urls.normalize(text) or text


def _leads_elsewhere(health: Health) -> bool:
    """Tell whether a URL redirects to another page. A new map must keep such rules of the last one."""
    target = health.final_url or health.url
    return health.verdict in WORKING and urls.path(target) != urls.path(health.url) and may_be_move(health.url, target)


def _from_temporary(context: Context, health: Health) -> MoveFinding:
    """Take a temporary redirect for a move if it leads to a page with the old title, and else for a guess."""
    url, target = health.url, health.final_url or health.url
    titles = [page.versions[-1].title for page in histories(context, [url, target]).values() if page.versions]
    if len(titles) == 2 and titles[0] == titles[1] != "":
        return MoveFinding(url, [Move(url, target, _SAME_TITLE, f"{health.reason}, with the same title", "redirect")])
    return MoveFinding(url, [], guesses=[Move(url, target, _OTHER_TITLE, health.reason, "redirect")])


def _report_unjudged(context: Context, unjudged: Sequence[Health], were_pages: Container[str]) -> None:
    """Name the URLs that may be dead or alive. If one was a page, the map may lack its rule, and so is partial."""
    former = [health for health in unjudged if health.url in were_pages]
    if unjudged:
        first, report = (former[0], context.job.mark_partial) if former else (unjudged[0], context.job.notice)
        report(f"{counted(len(unjudged), 'URL')} could not be judged, such as {first.url}: {first.reason}")


def _place(redirect: Redirect, were_pages: Container[str]) -> tuple[bool, bool, float, str]:
    """Order the rules by address. Of the rest, former pages come before mere broken links, and the likeliest first."""
    if redirect.is_sure:
        return False, False, 0, redirect.old_url
    return True, redirect.old_url not in were_pages, -(redirect.confidence or 0), redirect.old_url


def _distinct(old_urls: Iterable[str]) -> list[str]:
    """Keep one of the URLs that a server cannot tell apart: nginx refuses two rules for one path."""
    return list({unquote_to_bytes(urls.path(url)): url for url in old_urls}.values())


def _needed(given: float | None, has_old_copy: bool) -> float:
    """Return the confidence that a rule needs. Browsers remember a 301, and names alone prove little."""
    if given is not None:
        return given
    return _NEEDED if has_old_copy else _NEEDED_WITHOUT_COPY


def _redirect(finding: MoveFinding, min_confidence: float, in_use: Container[str]) -> Redirect:
    """Make the rule for a dead URL. Those `in_use` lead to a page when a query is added."""
    best = next(iter([*finding.moves, *finding.guesses]), None)
    if best is None:
        return Redirect(finding.old_url, None, False, None, finding.why_none or "")
    is_sure = bool(finding.moves) and best.confidence >= min_confidence
    is_loop = _as_a_map_sees_it(best.url) == _as_a_map_sees_it(finding.old_url)
    return Redirect(
        finding.old_url,
        best.address,
        is_sure and not is_loop,
        best.confidence,
        best.reason,
        is_exact=finding.old_url in in_use,
    )


def _as_a_map_sees_it(url: str) -> tuple[str, str]:
    """One map usually serves both http and https, with and without `www`."""
    return (urls.host(url) or "").removeprefix("www."), urls.path(url)
