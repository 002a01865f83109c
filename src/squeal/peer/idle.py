"""While nobody is asking, crawl for the owner's bookmark folders and past searches."""

from __future__ import annotations

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from squeal import urls
from squeal.connection import Connection
from squeal.crawl.scope import Rules
from squeal.crawl.topical.crawler import SEARCHED_SEEDS, crawl_topic, search_seeds
from squeal.errors import Error
from squeal.helpers.peering.group import Group, PrivacyRules
from squeal.language.listener import GatheringListener
from squeal.mining.interleaving import interleave
from squeal.mining.terms import words
from squeal.relations.relation import Context
from squeal.settings import Settings
from squeal.store import bookmarks, peers
from squeal.store.database import Store

_AGAIN_AFTER = 86400.0  # seconds


class IdleCrawl(NamedTuple):
    after: float = 60.0  # seconds without a query
    max_pages: int = 100  # for each interest


class Interest(NamedTuple):
    topic: str
    seeds: tuple[str, ...] = ()  # none for a search


def interests(store: Store, privacy_rules: PrivacyRules) -> list[Interest]:
    """Return searches and bookmark folders alternately. A folder's newest bookmarks are its seeds."""
    folders: defaultdict[str, list[str]] = defaultdict(list)
    for mark in sorted(bookmarks.bookmarks_of(store, bookmarks.DEFAULT_OWNER), key=lambda mark: -(mark.added_at or 0)):
        if urls.is_http(mark.url) and not mark.is_private and not privacy_rules.is_secret(mark.url):
            folders[mark.folder[-1] if mark.folder else "bookmarks"].append(mark.url)
    marked = [Interest(name, tuple(dict.fromkeys(seeds))[:SEARCHED_SEEDS]) for name, seeds in folders.items()]
    searched = [Interest(topic) for topic in peers.searches(store)]
    return [interest for interest in interleave([searched, marked]) if words(interest.topic)]


class IdleCrawler(Connection):
    def __init__(self, settings: Settings, max_pages: int) -> None:
        # A search was put to the group, so no other service hears of it.
        helpers = ("local", "peers") if "peers" in settings.helpers else ("local",)
        super().__init__(replace(settings, helpers=helpers, allow_private=False))
        self._max_pages = max_pages
        self._done: dict[Interest, float] = {}

    def crawl_next(self) -> str | None:
        """Crawl for the next interest and say how that went, or return None if all had their turn within a day."""
        return self._perform(self._crawl_next, GatheringListener(), may_be_partial=True)  # which logs no notices

    def _crawl_next(self, context: Context) -> str | None:
        store, job, now = context.store, context.job, time.monotonic()
        privacy_rules = Group(store, job.settings).privacy_rules()
        self._done = {interest: at for interest, at in self._done.items() if now - at < _AGAIN_AFTER}
        interest = next((one for one in interests(store, privacy_rules) if one not in self._done), None)
        if interest is None:
            return None
        self._done[interest] = now
        peers.begin_idle_crawl(store)
        reached = None
        try:
            if seeds := interest.seeds or _seeds_for(context, interest.topic, privacy_rules)[: self._max_pages]:
                crawl_topic(context, Rules(seeds, "any", topic=interest.topic, is_trial=True), self._max_pages)
            reached = {i for page in job.state.pages.values() for i in (page.url_id, page.final_url_id) if i}
        finally:
            peers.end_idle_crawl(store, reached)
        return f"idle crawl for “{interest.topic}”: {job.tally.fetched:,} fetched, {job.tally.failed:,} failed"


def _seeds_for(context: Context, topic: str, privacy_rules: PrivacyRules) -> tuple[str, ...]:
    """Search for seeds. Hits are fetched first, since a seed may be at a private address and a peer's hit may not."""
    with context.job.optional():
        hits = [url for url in search_seeds(context, topic, SEARCHED_SEEDS) if not privacy_rules.is_secret(url)]
        return tuple(page.url for page in context.fetch(hits) if page.verdict == "ok")


async def crawl_when_idle(
    settings: Settings, plan: IdleCrawl, last_asked: Callable[[], float], say: Callable[[str], None]
) -> None:
    with closing(IdleCrawler(settings, plan.max_pages)) as crawler:
        while True:
            await asyncio.sleep(plan.after)
            while (wait := last_asked() + plan.after - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            try:
                if outcome := await asyncio.to_thread(crawler.crawl_next):
                    say(outcome)
            except Error as error:
                say(f"an idle crawl failed: {error}")
            finally:
                crawler.cancel()  # only a crawl that our own cancellation left running is there to be stopped
