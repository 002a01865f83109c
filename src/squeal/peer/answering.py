"""Answer queries, and pass them on. The store is used off the event loop, so that slow work delays no relaying."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from squeal.helpers.peering import client, matching, messages
from squeal.helpers.peering.group import Group, PrivacyRules
from squeal.helpers.peering.messages import Contribution, Query, Response, Result, one_line
from squeal.helpers.peering.routing import BEST, RecentQueries, quality
from squeal.helpers.words import snippet
from squeal.mining.peer_scores import profile_of, related_terms, top_terms
from squeal.pages.job import Job
from squeal.pages.policy import Policy
from squeal.peer.sharing import ShareOptions, current_share, ineffective_options, shared_pages
from squeal.settings import Settings
from squeal.store import peers, search_index
from squeal.store.bodies import load_document
from squeal.store.corpus import Corpus
from squeal.store.database import Store
from squeal.store.visits import GoodPage

Value = TypeVar("Value")

_FEW = 500  # pages that are indexed too quickly to announce it
_WITH_SNIPPETS = 20  # results; each takes parsing its page


class _StoreThread:
    """A handle on the store, with a thread of its own to use it on."""

    def __init__(self, settings: Settings) -> None:
        self.store, self.job = Store(settings.store_path), Job(Policy(settings))
        self.store.while_waiting = self.job.check_cancelled
        self._thread = ThreadPoolExecutor(1)

    async def run(self, work: Callable[..., Value], *arguments: Any) -> Value:
        guarded = self.store.translating_errors()(work)
        return await asyncio.get_running_loop().run_in_executor(self._thread, guarded, *arguments)

    def close(self) -> None:
        self.job.cancellation.set()
        self._thread.shutdown(cancel_futures=True)
        self.store.close()


class Answerer:
    """Answers from the shared pages and from other peers, and keeps this peer's profile up to date."""

    def __init__(self, settings: Settings, options: ShareOptions, name: str) -> None:
        self._settings, self._options, self._name = settings, options, name
        self._searching, self._routing, self._preparing = (_StoreThread(settings) for _ in range(3))
        self._group = Group(self._routing.store, settings)
        self._seen = RecentQueries()
        self._profile: dict[int, float] = {}
        self.pages: list[GoodPage] = []
        self.last_asked = time.monotonic()

    async def answer(self, query: Query) -> Response:
        self.last_asked = began = time.monotonic()
        if self._seen.is_repeat(query):
            return Response()
        onward, chosen = await self._routing.run(self._group.route, query)
        thread = self._searching
        own, responses = await asyncio.gather(
            thread.run(_contribute, thread.store, thread.job, self._options, query, self._name, self._profile),
            client.send(self._settings, onward, chosen, query.seconds - (time.monotonic() - began)),
        )
        return await self._routing.run(self._group.merge_responses, query, own, responses)

    async def start(self, say: Callable[[str], None]) -> None:
        thread = self._preparing
        await thread.run(peers.end_idle_crawl, thread.store, None)  # one that a crash left open
        if (
            self._options != ShareOptions()
            and (new := await thread.run(search_index.count_unindexed, thread.store)) > _FEW
        ):
            say(f"Indexing {new:,} pages first; that is done only once.")
        await self.refresh()
        for warning in await thread.run(ineffective_options, thread.store, self._options, self.pages):
            say(f"note: {warning}")

    async def refresh(self) -> None:
        """Take in what the store has gained or lost."""
        thread = self._preparing
        pages = await thread.run(shared_pages, thread.store, self._settings, self._options)
        if pages != self.pages:
            if not set(self.pages) <= set(pages):
                self._profile = {}  # it tells of pages that are no longer shared
            self._profile = await thread.run(_prepare, thread.store, thread.job, pages)
            self.pages = pages

    def close(self) -> None:
        for thread in (self._searching, self._routing, self._preparing):
            thread.close()


def _prepare(store: Store, job: Job, pages: list[GoodPage]) -> dict[int, float]:
    """Do the slow reading ahead of any query, and return the profile of these pages."""
    if pages:
        search_index.update(store, job)
    return profile_of(map(top_terms, Corpus(store, job).bags_of(pages)), messages.MAX_PROFILE)


def _contribute(
    store: Store, job: Job, options: ShareOptions, query: Query, name: str, profile: Mapping[int, float]
) -> Contribution:
    """Answer from our own pages. Sharing is decided anew, so a page is withheld as soon as it is bookmarked."""
    with current_share(store, job.settings, options) as share:
        is_secret = share.privacy_rules.mentions_secret(query.text)
        found = [] if is_secret else matching.matches(store, job, query, share.admits, messages.MAX_WANTED)
        words = query.text if query.kind == "search" else ""
        results = tuple(
            _described(store, match, share.privacy_rules, words if n < _WITH_SNIPPETS else "")
            for n, match in enumerate(found)
        )
    related = related_terms((match.top_terms for match in found[:BEST]), query.terms, messages.MAX_RELATED)
    return Contribution("", name, results, quality(results), related, profile)


def _described(store: Store, match: matching.Match, privacy_rules: PrivacyRules, words: str) -> Result:
    passage = None
    if words:
        # Redacting comes first: a passage may begin in the middle of an address.
        passage = snippet(privacy_rules.redacted(load_document(store, match.document_id).text), words)
    title = one_line(privacy_rules.redacted(match.result.title), messages.MAX_TITLE)
    return match.result._replace(title=title, snippet=one_line(passage, messages.MAX_SNIPPET))
