"""Choose what to fetch next in the search for a site's dead pages, the most promising first."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from squeal import urls
from squeal.apps.moved.dead_urls import DeadUrl
from squeal.apps.moved.site import SiteHistory
from squeal.mining.rewrites import shared_start
from squeal.mining.soft_404 import is_home_page, is_login_page, is_probe
from squeal.mining.successors import Features, link_likeness

# All are chosen by judgement, not tuned. Priorities are on the scale of similarity, and a pointer has 1.
_LEADS = 10  # links considered for a page in each round
_WORTH_OF_OLDER = 0.3  # of a link to a page that stood beside the dead one, against one to a new page
_WORTH_OF_PARENT = 0.7  # of a link that looks like the page above, against one that looks like the page
_FIRST_PLACE = 0.6  # the priority of the nearest directory, and of the first referrer
_NEXT_DIRECTORY, _NEXT_REFERRER = 0.8, 0.9  # what each further one keeps of it


class Lead(NamedTuple):
    """A URL that may be a new address."""

    page: Features
    method: str  # the one that came upon it
    how: str


class Frontier:
    def __init__(self, site: SiteHistory, method: str | None) -> None:
        self.leads: dict[str, Lead] = {}
        self.read: set[str] = set()  # the pages whose links have been read
        self._site, self._method = site, method
        self._tried: defaultdict[str, set[str]] = defaultdict(set)  # by dead URL

    def add(self, url: str, title: str, method: str, how: str) -> None:
        if url not in self.leads and may_be_offered(url):
            self.leads[url] = Lead(Features(url, title), method, how)

    def next_urls(
        self, unsolved: Sequence[DeadUrl], pointers: Callable[[str], Collection[str]], each: int
    ) -> list[str]:
        """Choose for each dead URL the most promising pages that are not known to be live or dead."""
        alike, chosen = self._alike(unsolved), []
        for dead in unsolved:
            places = [*alike[dead.url], *((1.0, url) for url in pointers(dead.url)), *self._places(dead)]
            ranked = dict.fromkeys(url for _, url in sorted(places, reverse=True))
            best = [url for url in ranked if url not in self._tried[dead.url] and self._is_unvisited(url)][:each]
            self._tried[dead.url].update(best)
            chosen += best
        return chosen

    def unread_referrer(self, dead: DeadUrl) -> str | None:
        """Return a referrer to look at again, unless one has been already."""
        if self.read.isdisjoint(dead.referrers) and self._tried[dead.url].isdisjoint(dead.referrers):
            for url in filter(self._is_unvisited, _likely_survivors(dead)):
                self._tried[dead.url].add(url)
                return url
        return None

    def _alike(self, unsolved: Sequence[DeadUrl]) -> defaultdict[str, list[tuple[float, str]]]:
        """Return for each dead URL the leads that look most like it, with their priorities."""
        site = self._site
        leads = [lead.page for url, lead in self.leads.items() if self._is_unvisited(url)]
        first_seen = np.array([site.first_seen(lead.url) for lead in leads])
        # An older page may have taken a dead one in. Those that are fresh are weighed without a visit.
        if_older = np.array([0 if self._method or site.is_fresh(lead.url) else _WORTH_OF_OLDER for lead in leads])
        sought = [(dead, weight, page) for dead in unsolved for weight, page in self._sought(dead)]
        alike: defaultdict[str, list[tuple[float, str]]] = defaultdict(list)
        for (dead, weight, _), scores in zip(sought, link_likeness([page for *_, page in sought], leads), strict=False):
            worth = weight * np.where(first_seen > site.alive_until(dead.version), 1, if_older)
            best = np.argsort(-(worth * scores), kind="stable")[:_LEADS]
            alike[dead.url] += [(float(worth[n] * scores[n]), leads[n].url) for n in best if worth[n]]
        return alike

    def _sought(self, dead: DeadUrl) -> Iterator[tuple[float, Features]]:
        """Yield with a weight the page itself and those above it, which may have moved too and would link to it."""
        yield 1, Features(dead.url, dead.title)
        if dead.hint:
            yield 1, Features(dead.url, dead.hint)
        for height, url in enumerate(_ancestors(dead.url)[:2], 1):
            versions = self._site.histories[url].versions if url in self._site.histories else []
            yield _WORTH_OF_PARENT**height, Features(url, versions[-1].title if versions else "")

    def _places(self, dead: DeadUrl) -> Iterator[tuple[float, str]]:
        """Yield the directories above a dead URL and its referrers, with their priorities."""
        if self._method in (None, "climb"):
            for height, url in enumerate(_ancestors(dead.url)):
                yield _FIRST_PLACE * _NEXT_DIRECTORY**height, url if url in self._site.histories else url + "/"
        if self._method in (None, "referrers", "rewrite"):
            for place, url in enumerate(_likely_survivors(dead)):
                yield _FIRST_PLACE * _NEXT_REFERRER**place, url

    def _is_unvisited(self, url: str) -> bool:
        history = self._site.histories.get(url)
        return not (url in self.read or url in self._site.dead or (history and history.has_left and history.is_fresh))


def may_be_offered(url: str) -> bool:
    return not (is_home_page(url) or is_login_page(url) or is_probe(url))


def _likely_survivors(dead: DeadUrl) -> list[str]:
    """Order the referrers, one from each directory in turn and the farthest first: neighbours tend to move together."""
    taken: Counter[str] = Counter()
    turns = {}
    for url in sorted(dead.referrers, key=lambda url: (shared_start(url.split("/"), dead.url.split("/")), url)):
        turns[url] = taken[urls.directory(url)]
        taken[urls.directory(url)] += 1
    return sorted(turns, key=turns.__getitem__)


def _ancestors(url: str) -> list[str]:
    """Return the directories above a URL, nearest first, without a closing slash."""
    parts = url.partition("?")[0].rstrip("/").split("/")
    return ["/".join(parts[:length]) for length in range(len(parts) - 1, 2, -1)]
