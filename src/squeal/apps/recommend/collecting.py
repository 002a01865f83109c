"""Fetch the bookmarks, what search helpers find, and what the bookmarks lead to, within one budget.

Folders take turns. Nothing is kept but the pages, so each cycle goes on with whatever the store still lacks.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from squeal import urls
from squeal.apps.recommend.tastes import Taste
from squeal.crawl.traps import is_calendar, trap_in
from squeal.helpers.privacy import without_credentials
from squeal.mining.curation import is_share_button
from squeal.mining.turns import in_turns
from squeal.relations.relation import Context
from squeal.store import visits
from squeal.store.derived import good_pages
from squeal.store.leads import leads

# Shares of max-fetches. Links have the rest, and what they leave goes to the bookmarks.
_NEW_BOOKMARKS = 0.5
_OLD_BOOKMARKS = 0.1
_HITS = 0.2

_BREADTH = 1000  # pages of one depth whose links are read, for each folder
_NOT_A_PAGE = re.compile(
    r"\.(?:jpe?g|png|gif|svg|webp|ico|mp[34]|mov|avi|webm|ogg|wav|pdf|ps|docx?|xlsx?|pptx?|epub|css|js|json|xml|rss"
    r"|zip|gz|tgz|bz2|xz|tar|7z|rar|jar|iso|dmg|exe|msi|deb|rpm|apk)$",
    re.IGNORECASE,
)


def collect(context: Context, tastes: Sequence[Taste], cycle: int, ask_helpers: bool) -> None:
    job = context.job
    if not job.policy.may_fetch:
        if ask_helpers:
            job.notice("no helper was asked, since nothing may be fetched")
        return
    budget = job.fetches_left
    unread, read = _bookmarks(context, tastes)
    with job.optional():
        _fetch(context, unread, max(1, int(budget * _NEW_BOOKMARKS)))
        _fetch(context, read, int(budget * _OLD_BOOKMARKS))  # for their new links
        if ask_helpers:
            from squeal.apps.recommend.searching import search

            _fetch(context, in_turns(search(context, tastes, cycle)), max(1, int(budget * _HITS)))
        _fetch(context, _unfetched_links(context, tastes, depth=1), job.fetches_left)
        _fetch(context, unread, job.fetches_left)
        _fetch(context, _unfetched_links(context, tastes, depth=2), job.fetches_left)
    if waiting := sum(url not in job.state.pages for url in unread):
        job.notice(f"{waiting:,} bookmarks are still to be fetched; the next cycle goes on, or raise max-fetches")


def _bookmarks(context: Context, tastes: Sequence[Taste]) -> tuple[list[str], list[str]]:
    """Those that were never tried, and the others with the longest unchecked first."""
    liked = [url for taste in tastes for url in taste.liked]
    stored = visits.stored_pages(context.store, liked, context.job.read_time)
    unread = in_turns([url for url in taste.liked if url not in stored] for taste in tastes)
    return unread, sorted(stored, key=lambda url: (stored[url][1].verdict != "error", stored[url][1].checked_at))


def _unfetched_links(context: Context, tastes: Sequence[Taste], depth: int) -> Iterator[str]:
    known = {urls.loose(page.url) for page in good_pages(context.store, context.job.read_time)}
    known.update(urls.loose(url) for taste in tastes for url in taste.liked)
    for url in in_turns(_frontier(context, taste, depth) for taste in tastes):
        if (page := urls.loose(url)) not in known and _is_worth_fetching(url):
            known.add(page)
            yield url


def _frontier(context: Context, taste: Taste, depth: int) -> list[str]:
    """Failures that may pass come last. No way leads through a page that was disliked."""
    store, job = context.store, context.job
    job.check_cancelled()
    stored = visits.stored_pages(store, taste.liked, job.read_time).values()
    documents = [page.document_id for page, _ in stored if page.document_id]
    disliked = set(taste.disliked)
    for _ in range(depth):
        found = leads(store, job.read_time, documents)
        documents = [lead.document_id for lead in found if lead.document_id and lead.url not in disliked][:_BREADTH]
    return [lead.url for verdict in (None, "error") for lead in found if lead.verdict == verdict]


def _is_worth_fetching(url: str) -> bool:
    is_a_dead_end = _NOT_A_PAGE.search(url.partition("?")[0]) or trap_in(url) or is_calendar(url)
    # A relative link inherits the password of a bookmark, and would be followed in its owner's name.
    return not (is_a_dead_end or is_share_button(url)) and without_credentials(url) == url


def _fetch(context: Context, wanted: Iterable[str], most: int) -> None:
    """Until `most` requests are made. A page that is fresh, refused or disallowed costs none."""
    job = context.job
    rest, end = (url for url in wanted if url not in job.state.pages), job.state.fetches + min(most, job.fetches_left)
    while batch := list(islice(rest, max(0, end - job.state.fetches))):
        context.fetch(batch)
