"""Fetch the bookmarks, what search helpers find, and what the bookmarks lead to, within one budget.

Folders take turns. Nothing is kept but the pages, so each cycle goes on with whatever the store still lacks.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice

from squeal import urls
from squeal.apps.recommend.interests import Examples
from squeal.crawl.traps import is_calendar, trap_in
from squeal.helpers import privacy
from squeal.mining.citations import is_share_button
from squeal.mining.interleaving import interleave
from squeal.mining.profiles import ContentProfile
from squeal.relations.relation import Context
from squeal.store import visits
from squeal.store.backlinks import most_cited
from squeal.store.corpus import Corpus
from squeal.store.derived import small_cache

# Shares of max-fetches, chosen by judgement and not tuned.
# Links have the rest, and what they leave goes to the bookmarks.
_NEW_BOOKMARKS = 0.5
_OLD_BOOKMARKS = 0.1
_HITS = 0.2

# No tuning of these is on record.
_KEYWORDS = 20  # of a folder
_WORDS = 2  # in a query, all of which a helper demands
_QUERIES = 5  # for a folder in a cycle

_BREADTH = 1000  # pages of one depth whose links are read, for each folder
_NOT_A_PAGE = re.compile(
    r"\.(?:jpe?g|png|gif|svg|webp|ico|mp[34]|mov|avi|webm|ogg|wav|pdf|ps|docx?|xlsx?|pptx?|epub|css|js|json|xml|rss"
    r"|zip|gz|tgz|bz2|xz|tar|7z|rar|jar|iso|dmg|exe|msi|deb|rpm|apk)$",
    re.IGNORECASE,
)


def collect(context: Context, folders: Sequence[Examples], cycle: int, ask_helpers: bool) -> None:
    job = context.job
    if not job.policy.may_fetch:
        if ask_helpers:
            job.notice("no helper was asked, since nothing may be fetched")
        return
    budget = job.fetches_left
    unread, read = _bookmarks(context, folders)
    context = context.using(caps_waits=True)
    with job.optional():
        _fetch(context, unread, max(1, int(budget * _NEW_BOOKMARKS)))
        _fetch(context, read, int(budget * _OLD_BOOKMARKS))  # for their new links
        if ask_helpers:
            _fetch(context, interleave(_search(context, folders, cycle)), max(1, int(budget * _HITS)))
        _fetch(context, _unfetched_links(context, folders, depth=1), job.fetches_left)
        _fetch(context, unread, job.fetches_left)
        _fetch(context, _unfetched_links(context, folders, depth=2), job.fetches_left)
    if waiting := sum(url not in job.state.pages for url in unread):
        job.notice(f"{waiting:,} bookmarks are still to be fetched; the next cycle goes on, or raise max-fetches")


def _bookmarks(context: Context, folders: Sequence[Examples]) -> tuple[list[str], list[str]]:
    """Return the bookmarks that were never tried, and the others with the longest unchecked first."""
    liked = [url for folder in folders for url in folder.liked]
    stored = visits.stored_pages(context.store, liked, context.job.read_time)
    unread = interleave([url for url in folder.liked if url not in stored] for folder in folders)
    return unread, sorted(stored, key=lambda url: (stored[url][1].verdict != "error", stored[url][1].checked_at))


def _search(context: Context, folders: Sequence[Examples], cycle: int) -> list[list[str]]:
    """Ask search helpers about each folder's keywords, and return the URLs that each gave for each query."""
    job = context.job
    helpers = context.outside.enabled(job, "search")
    if not helpers:
        job.notice(context.outside.suggestion(job, "search") or "no outside helper that searches is turned on")
        return []
    with small_cache(context.store):
        queries = interleave([_queries(context.corpus, folder) for folder in folders])
    if not queries:
        job.notice("no helper was asked: keywords come only from bookmarks that are public and have been fetched")
        return []
    share = min(max(1, job.settings.max_searches // len(helpers)), _QUERIES * len(folders))
    start = (cycle - 1) * share % len(queries)  # each cycle goes on where the last stopped
    answers = context.outside.search(job, [*queries[start:], *queries[:start]][:share])
    return [[hit.url for hit in hits] for _, _, hits in answers]


def _queries(corpus: Corpus, folder: Examples) -> list[str]:
    """Return the queries for a folder. Only words leave the machine, and only those of public pages."""
    rows = corpus.rows(
        url for url in folder.liked if url not in folder.private and privacy.may_quote(corpus.store, url)
    )
    rows = [row for row in rows if privacy.may_quote(corpus.store, corpus.pages[row].url)]  # after redirects
    words = cache(corpus.words)
    keywords = [words(row)[term] for term, row in ContentProfile(corpus.text_space, rows, []).keywords(_KEYWORDS)]
    return [" ".join(keywords[start : start + _WORDS]) for start in range(0, len(keywords), _WORDS)]


def _unfetched_links(context: Context, folders: Sequence[Examples], depth: int) -> Iterator[str]:
    known = {urls.page_key(page.url) for page in context.corpus.pages}
    known.update(urls.page_key(url) for folder in folders for url in folder.liked)
    for url in interleave(_frontier(context, folder, depth) for folder in folders):
        if (page := urls.page_key(url)) not in known and _is_worth_fetching(url):
            known.add(page)
            yield url


def _frontier(context: Context, folder: Examples, depth: int) -> list[str]:
    """Return the URLs to try at this depth, passing failures last. No path leads through a disliked page."""
    store, job = context.store, context.job
    job.check_cancelled()
    documents = [page.document_id for page in context.corpus.outcomes(folder.liked).values() if page.document_id]
    disliked = set(folder.disliked)
    for _ in range(depth):
        found = most_cited(store, job.read_time, documents)
        documents = [cited.document_id for cited in found if cited.document_id and cited.url not in disliked][:_BREADTH]
    return [cited.url for verdict in (None, "error") for cited in found if cited.verdict == verdict]


def _is_worth_fetching(url: str) -> bool:
    is_a_dead_end = _NOT_A_PAGE.search(url.partition("?")[0]) or trap_in(url) or is_calendar(url)
    # A relative link inherits the password of a bookmark, and would be followed in its owner's name.
    return not (is_a_dead_end or is_share_button(url)) and privacy.without_credentials(url) == url


def _fetch(context: Context, wanted: Iterable[str], limit: int) -> None:
    """Fetch until `limit` requests are made. A page that is fresh, refused or disallowed costs none."""
    job = context.job
    rest, end = (url for url in wanted if url not in job.state.pages), job.state.fetches + min(limit, job.fetches_left)
    while batch := list(islice(rest, max(0, end - job.state.fetches))):
        context.fetch(batch)
