"""One site over time, as the store knows it: its pages, what they were while a dead page lived, and their links."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice

from squeal import urls
from squeal.apps.moved.dead_urls import CRAWL_MICROSECONDS, DeadUrl
from squeal.apps.moved.history import Version, histories
from squeal.document import Document
from squeal.mining.editions import Editions
from squeal.mining.move_evidence import Age
from squeal.mining.relinks import Link, Referrer
from squeal.mining.successors import Features
from squeal.relations.relation import Context
from squeal.store.backlinks import placed_links
from squeal.store.bodies import load_document

# Both are chosen by judgement, not tuned.
VOTERS = 20  # a dead page's referrers whose links are compared
_WELL_KNOWN = 20  # pages stored from its time, at which a page that is not among them counts as new


class SiteHistory:
    """All that a search reads from the store. It fetches nothing."""

    def __init__(self, context: Context, dead: Sequence[DeadUrl], stored: Collection[str]) -> None:
        self._context = context
        self.name = urls.site(dead[0].url)
        self.dead = {one.url: one for one in dead}
        self.referrers = {url for one in dead for url in one.referrers}
        self.histories = histories(context, {*stored, *self.referrers})
        self._changes = sorted(time for history in self.histories.values() for time in history.changes)
        self._first_seen = sorted(map(self.first_seen, self.histories))
        self._features: dict[tuple[str, int, bool], Features] = {}
        self._links: dict[int, list[Link]] = {}  # by document id
        self._linked_beside: dict[str, set[str]] = {}  # by dead URL

    def reread(self, fetched: Collection[str]) -> set[str]:
        """Take in the pages that were just fetched, and return the URLs at which they ended."""
        self.histories |= histories(self._context, fetched)
        final_urls = {self.histories[url].redirects_to or url for url in fetched if url in self.histories}
        self.histories |= histories(self._context, final_urls.difference(fetched))
        return final_urls

    def is_fresh(self, url: str) -> bool:
        return url in self.histories and self.histories[url].is_fresh

    def is_seen_alive(self, url: str) -> bool:
        return self.is_fresh(url) and self.histories[url].is_live and url not in self.dead

    def first_seen(self, url: str) -> float:
        history = self.histories.get(url)
        return history.versions[0].first_seen if history and history.versions else math.inf

    def alive_until(self, version: Version | None) -> float:
        """Return a day after the version was seen, as a crawl takes time, or else the last moment before a change."""
        if version is None:
            return -math.inf
        later = bisect_right(self._changes, version.last_seen)
        return min([version.last_seen + CRAWL_MICROSECONDS, *(time - 1 for time in self._changes[later : later + 1])])

    def is_stored_later(self, url: str, dead: DeadUrl) -> bool:
        return self.first_seen(url) > self.alive_until(dead.version)

    def version_beside(self, url: str, dead: DeadUrl) -> Version | None:
        """Return the version that a page had while the dead page was alive."""
        until = self.alive_until(dead.version)
        versions = self.histories[url].versions if url in self.histories else []
        return next((version for version in reversed(versions) if version.first_seen <= until), None)

    def age(self, url: str, dead: DeadUrl) -> Age:
        until = self.alive_until(dead.version)
        history = self.histories.get(url)
        was_missing = history and not self.version_beside(url, dead) and history.first_visited <= until
        if url in self.linked_beside(dead) and not was_missing:
            return Age.LINKED_BESIDE
        if not self.is_stored_later(url, dead):
            return Age.OLDER
        is_known = bisect_right(self._first_seen, until) >= _WELL_KNOWN or any(self._old_referrers(dead))
        return Age.NEWER if is_known else Age.UNKNOWN

    def linked_beside(self, dead: DeadUrl) -> set[str]:
        """Return what the dead page and its referrers linked to while it was alive."""
        if dead.url not in self._linked_beside:
            versions = [dead.version, *islice(self._old_referrers(dead), VOTERS)] if dead.version else []
            self._linked_beside[dead.url] = {link.url for version in versions for link in self.links(version)}
        return self._linked_beside[dead.url]

    def editions(self, linked: Collection[str]) -> Editions:
        """Return the folders that repeat each other today. `linked` are pages that may not have been fetched yet."""
        live = [url for url, history in self.histories.items() if history.is_live and url not in self.dead]
        # An address that has lost its title may be a soft 404.
        staying = (url for url in live if self.is_fresh(url) and self.histories[url].has_kept_title)
        unvisited = (url for url in linked if url not in self.histories)
        return Editions(staying, [*live, *unvisited])

    def changed_referrers(self, dead: DeadUrl, moved: Mapping[str, str]) -> Iterator[tuple[str, Version, Version]]:
        """Yield the present address and the two versions of each page that linked to a dead one and has changed."""
        for url in sorted(dead.referrers):
            history = self.histories.get(url)
            now_at = moved.get(url) or (history and history.redirects_to) or url
            present = self.histories.get(now_at)
            if history and history.versions and present and present.is_live:
                before, after = self.version_beside(url, dead) or history.versions[0], present.versions[-1]
                if before != after:
                    yield now_at, before, after

    def referrer(self, url: str, before: Version, after: Version, moved: Mapping[str, str]) -> Referrer:
        return Referrer(url, self.links(before), self.links(after), moved)

    def links(self, version: Version) -> list[Link]:
        """Return a version's links to web pages."""
        if version.document_id not in self._links:
            rows = placed_links(self._context.store, version.document_id)
            self._links[version.document_id] = list(map(Link._make, rows))
        return self._links[version.document_id]

    def document(self, version: Version) -> Document:
        self._context.job.check_cancelled()
        return load_document(self._context.store, version.document_id)

    def features(self, url: str, version: Version, with_text: bool = True) -> Features:
        key = url, version.document_id, with_text
        if key not in self._features:
            self._features[key] = Features(url, version.title, self.document(version).main_text if with_text else "")
        return self._features[key]

    def old_page(self, dead: DeadUrl, with_text: bool = True) -> Features:
        return self.features(dead.url, dead.version, with_text) if dead.version else Features(dead.url, dead.title)

    def _old_referrers(self, dead: DeadUrl) -> Iterator[Version]:
        return filter(None, (self.version_beside(url, dead) for url in sorted(dead.referrers)))
