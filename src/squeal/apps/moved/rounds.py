"""Run the searches of all sites in rounds of fetches, within the budget."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from squeal import urls
from squeal.apps.moved.dead_urls import DeadUrl
from squeal.apps.moved.search import MoveSearch
from squeal.apps.moved.site import SiteHistory
from squeal.helpers import local, privacy
from squeal.helpers.helper import Hit
from squeal.pages.sitemaps import Sitemaps
from squeal.relations.relation import Context
from squeal.store.history import visited_urls

# All are chosen by judgement, not tuned.
_ROUNDS = 10
_PAGES_IN_A_ROUND = 3  # for each dead URL
_STORED_HITS = 10  # for each title

_REQUESTS_TO_VERIFY = 2  # the page, and a made-up URL beside it


def run_searches(context: Context, dead: Sequence[DeadUrl], method: str | None) -> tuple[list[MoveSearch], bool]:
    """Return the finished search of each site, and whether the budget kept some page from being fetched.

    All sites take each step together, so that they are fetched from in parallel.
    """
    dead_by_site, stored_by_site = defaultdict(list), defaultdict(list)
    for one in dead:
        dead_by_site[urls.site(one.url)].append(one)
    for url in visited_urls(context.store).values():
        stored_by_site[urls.site(url)].append(url)
    searches = [
        MoveSearch(SiteHistory(context, group, stored_by_site[site]), method) for site, group in dead_by_site.items()
    ]
    _add_outside_leads(context, searches, method)
    # A page's own site is where it will be found. Referrers and search results elsewhere are only evidence.
    impatient = context.using(caps_waits=True, uncapped_sites=frozenset(dead_by_site))
    was_cut_short = False
    for _ in range(_ROUNDS):
        wanted = {search: search.next_urls(_PAGES_IN_A_ROUND) for search in searches}
        # Pages that are stored and fresh only have to be read.
        stale = (url for search, chosen in wanted.items() for url in chosen if not search.site.is_fresh(url))
        batch = list(dict.fromkeys(stale))
        # Enough is kept back to verify the answers so far, and one more.
        reserve = _REQUESTS_TO_VERIFY * (sum(len(search.matches.keys() & search.site.dead) for search in searches) + 1)
        affordable = max(0, context.job.fetches_left - reserve)
        if context.job.policy.may_fetch and affordable < len(batch):
            batch, was_cut_short = batch[:affordable], True
        if not any(wanted.values()) or (was_cut_short and not batch):
            break
        impatient.fetch(batch)
        for search, chosen in wanted.items():
            if chosen:
                search.learn_from(chosen)
    return searches, was_cut_short


def _add_outside_leads(context: Context, searches: Sequence[MoveSearch], method: str | None) -> None:
    job, outside = context.job, context.outside
    if method in (None, "sitemap"):
        roots = {urls.origin(dead.url) + "/": search for search in searches for dead in search.unsolved}
        for root, listed in Sitemaps(context.store, context.pages, job, optional=True).listed(list(roots)).items():
            for url in listed:
                roots[root].frontier.add(url, "", "sitemap", "the site's sitemap lists it")
    for search in searches if method in (None, "search") else ():
        titles = {dead.url: dead.hint or dead.title for dead in search.unsolved if dead.title}
        # The title of a page at a private address, or behind a password, is not sent out.
        public = [title for url, title in titles.items() if privacy.may_quote(context.store, url)]
        answers = outside.search(job, public, services) if (services := outside.enabled(job, "search")) else []
        hits = [hit for _, _, found in answers for hit in found]
        for title in titles.values() if method else ():  # by default, the stored pages have been compared already
            hits += [Hit(match.url, match.title) for match in local.search(context.store, job, title, _STORED_HITS)]
        for hit in hits:
            search.frontier.add(hit.url, hit.title or "", "search", "a search for the old title finds it")
