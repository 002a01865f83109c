"""Find the redirects that a site needs: from each of its dead addresses to where the page is now."""

from __future__ import annotations

import sys
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from urllib.parse import unquote_to_bytes

from squeal import urls
from squeal.apps.health import DEAD, WORKING, Health, health_of
from squeal.apps.moved import MoveFinding
from squeal.apps.moved.finder import trace
from squeal.crawl.crawler import crawl_whole_site
from squeal.crawl.scope import Rules, Scope
from squeal.errors import DataError
from squeal.formats.redirect_maps import Redirect, map_text
from squeal.mining.soft_404 import is_probe
from squeal.relations.relation import Context
from squeal.store import history
from squeal.store.backlinks import links_by
from squeal.wording import counted


@dataclass
class RedirectMap:
    redirects: list[Redirect]  # the sure ones first

    def text(self, format: str) -> str:
        """Return the map for nginx, apache or netlify, or as csv."""
        return map_text(self.redirects, format)


def redirect_map(
    context: Context, root: str, given: Sequence[str], min_confidence: float, max_pages: int
) -> RedirectMap:
    context = context.using(max_age=0, max_fetches=sys.maxsize)
    scope = _look_at_site(context, root, max_pages)
    stored = _published(context, sorted(filter(scope.contains, history.visited_urls(context.store).values())))
    known = [url for url in dict.fromkeys([*_on_site(context, root, scope, given), *stored]) if scope.contains(url)]
    healths = health_of(context, [url for url in known if not is_probe(url) and "#" not in url])
    old = _distinct(_needing_redirects(context, healths))
    alive = {health.url for health in healths if health.verdict not in DEAD}.difference(old)
    in_use = {url.partition("?")[0] for url in alive if "?" in url}
    found = [_redirect(finding, min_confidence, in_use) for finding in trace(context, old, {}, None)]
    if unjudged := [health for health in healths if health.verdict not in (*WORKING, *DEAD)]:
        count, first = counted(len(unjudged), "URL"), unjudged[0]
        context.job.notice(f"{count} could not be judged, such as {first.url}: {first.reason}")
    if not found:
        context.job.notice(
            f"no known address under {root} is dead; to name the old ones, give --old FILE or import an archive"
        )
    return RedirectMap(sorted(found, key=lambda each: (not each.is_sure, each.new_url is None, each.old_url)))


def _look_at_site(context: Context, root: str, max_pages: int) -> Scope:
    """Crawl the site as it is now, and return the folders that count as its own."""
    job, rules = context.job, Rules((root,), "dir", nofollow=False)
    (start,) = health_of(context, [root])
    if start.verdict not in (*WORKING, *DEAD):
        raise DataError(f"cannot look at {root}: {start.reason}")
    if job.policy.may_fetch and start.verdict in WORKING:
        crawl_whole_site(context.store, context.pages, job, rules, max_pages)
    scope = Scope(rules)
    scope.add_roots([root, start.final_url or root])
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
    resolved = [urls.normalize(urls.origin(root) + text if text.startswith("/") else text) or text for text in given]
    if outside := [url for url in resolved if not (urls.is_http(url) and scope.contains(url))]:
        count = counted(len(outside), "old URL")
        context.job.notice(f"left out, as not under {root}: {count}, such as {outside[0]}")
    return [url for url in resolved if urls.is_http(url)]


def _needing_redirects(context: Context, healths: Sequence[Health]) -> list[str]:
    """Return the dead URLs, and the former pages that redirect already: a new map must keep the last one's rules."""
    redirected = [
        health.url for health in healths if health.moved_to and urls.path(health.moved_to) != urls.path(health.url)
    ]
    visits = history.histories(context.store, redirected, context.job.read_time)
    were_pages = [url for url in redirected if any(each.document_id and not each.hops for each in visits.get(url, ()))]
    return [health.url for health in healths if health.verdict in DEAD] + were_pages


def _distinct(old_urls: Iterable[str]) -> list[str]:
    """Keep one of the URLs that a server cannot tell apart: nginx refuses two rules for one path."""
    return list({unquote_to_bytes(urls.path(url)): url for url in old_urls}.values())


def _redirect(finding: MoveFinding, min_confidence: float, in_use: Container[str]) -> Redirect:
    """Make the rule for a dead URL. Those `in_use` lead to a page when a query is added."""
    best = next(iter([*finding.moves, *finding.guesses]), None)
    if best is None:
        return Redirect(finding.old_url, None, False, None, finding.why_none or "")
    is_sure = bool(finding.moves) and best.confidence >= min_confidence
    # A map does not tell http from https or www, so such a rule would lead to itself.
    is_loop = urls.path(best.url) == urls.path(finding.old_url) and urls.site(best.url) == urls.site(finding.old_url)
    return Redirect(
        finding.old_url,
        best.address,
        is_sure and not is_loop,
        best.confidence,
        best.reason,
        is_exact=finding.old_url in in_use,
    )
