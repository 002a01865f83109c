"""The search for one site's dead pages: what the pages that were fetched teach, and which of them match."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from squeal import urls
from squeal.apps.moved.dead_urls import DeadUrl
from squeal.apps.moved.frontier import Frontier, may_be_offered
from squeal.apps.moved.history import Version
from squeal.apps.moved.site import SiteHistory
from squeal.mining.relinks import Link
from squeal.mining.rewrites import Rewrites, Rewritten
from squeal.mining.soft_404 import is_home_page
from squeal.mining.successors import Match, MissingPage, clear_matches

# All are chosen by judgement, not tuned.
_SOLVED = 0.8  # the search for a page ends at a match of this confidence
_REWRITES_TRIED = 3  # for a page
_SIMILAR_TITLE = 0.3


class MoveSearch:
    """The search on one site. A pointer is a changed link or a rewrite that names a dead page's new address."""

    def __init__(self, site: SiteHistory, method: str | None) -> None:
        self.site, self.method, self.frontier = site, method, Frontier(site, method)
        self.matches: dict[str, Match] = {}  # of the dead URLs, and of other pages that have left
        self.changed_links: defaultdict[str, dict[str, tuple[str, str]]] = defaultdict(dict)  # referrer and anchor
        self.rewritten: dict[str, list[Rewritten]] = {}
        self._examples: dict[str, str] = {}  # the matches that rewrites are learned from
        if self.uses("referrers", "rewrite"):
            self._read_links(site.referrers)
        self._update()

    @property
    def unsolved(self) -> list[DeadUrl]:
        return [one for url, one in self.site.dead.items() if not self._is_solved(url)]

    def uses(self, *methods: str) -> bool:
        return self.method is None or self.method in methods

    def next_urls(self, each: int) -> list[str]:
        """Choose what to fetch. A match that no link names may be a copy, so one of its referrers is asked as well."""
        unconfirmed = (
            one for url, one in self.site.dead.items() if self._is_solved(url) and not self.changed_links.get(url)
        )
        referrers = [] if self.method else list(filter(None, map(self.frontier.unread_referrer, unconfirmed)))
        return self.frontier.next_urls(self.unsolved, self._pointers, each) + referrers

    def learn_from(self, fetched: Collection[str]) -> None:
        self._read_links(self.site.reread(fetched))
        self._update()

    def known_moves(self) -> list[tuple[str, str]]:
        """Return the old and new addresses that changed links, redirects and good matches give."""
        known = [(old, new) for old, found in self.changed_links.items() for new in found]
        known += [(url, history.redirects_to) for url, history in self.site.histories.items() if history.redirects_to]
        return known + list(self._examples.items())

    def live_pages(self) -> dict[str, Version]:
        """Return the present version of each page that could be an answer."""
        site = self.site
        met = {*self.frontier.leads, *(url for old_url in site.dead for url in self._pointers(old_url))}
        takes_stored = self.uses("title", "text")
        return {
            url: history.versions[-1]
            for url, history in site.histories.items()
            if history.is_live and url not in site.dead
            if (url in met or (takes_stored and urls.site(url) == site.name)) and may_be_offered(url)
        }

    def _is_solved(self, url: str) -> bool:
        return url in self.matches and self.matches[url].confidence >= _SOLVED

    def _pointers(self, old_url: str) -> list[str]:
        links = self.changed_links.get(old_url, {}) if self.uses("referrers") else {}
        return [*links, *(one.url for one in self.rewritten.get(old_url, ()))]

    def _read_links(self, pages: Iterable[str]) -> None:
        site = self.site
        for url in sorted(filter(site.is_seen_alive, set(pages) - self.frontier.read)):
            self.frontier.read.add(url)
            *earlier, present = site.histories[url].versions
            for version in earlier:
                for link, new_url in site.referrer(url, version, present, {}).changed_links():
                    self.changed_links[link.url].setdefault(new_url, (url, link.anchor))
            method = self.method or ("referrers" if url in site.referrers else "climb")
            for link in site.links(present) if method in ("climb", "referrers") else ():
                if link.url not in self.frontier.leads and urls.site(link.url) == site.name:
                    self._follow(link, url, method)

    def _follow(self, link: Link, source: str, method: str) -> None:
        self.frontier.add(link.url, link.anchor, method, f"{source} links to it")
        if is_home_page(source) and is_home_page(link.url) and urls.host(link.url) != urls.host(source):
            for dead in self.site.dead.values():  # a site that has moved to a subdomain often keeps its paths
                url = urls.origin(link.url) + urls.path(dead.url)
                self.frontier.add(url, dead.title, method, f"{source} links to its host, where it has the same path")

    def _update(self) -> None:
        self._learn_rewrites()
        self._match()
        if self._examples and self._learn_rewrites() and self.unsolved:
            self._match()

    def _learn_rewrites(self) -> bool:
        """Work out new addresses from the moves that are known, and tell whether any has changed."""
        if not self.uses("rewrite"):
            return False
        rewrites, before, self.rewritten = Rewrites(self.known_moves()), self.rewritten, {}
        for url, dead in self.site.dead.items():
            new = [one for one in rewrites.apply(url) if self.site.is_stored_later(one.url, dead)]
            self.rewritten[url] = new[:_REWRITES_TRIED]
        return before != self.rewritten

    def _match(self) -> None:
        """Match the dead URLs. Those without an old copy go apart: any page may be theirs, and no text is read."""
        site, live = self.site, self.live_pages()
        found = self._match_group([one for one in site.dead.values() if one.version], live, self.method != "title")
        by_names = self._match_group([one for one in site.dead.values() if not one.version], live, False)
        found |= {url: match for url, match in by_names.items() if url in site.dead and not site.dead[url].version}
        editions = site.editions(self.frontier.leads)
        self.matches = {
            url: match
            for url, match in found.items()
            if match.url in self.changed_links.get(url, ()) or not editions.are_parallel(url, match.url)
        }
        self._examples = {url: self.matches[url].url for url in site.dead if self._is_example(url)}

    def _is_example(self, url: str) -> bool:
        """Tell whether a match may teach a rewrite.

        Without an old copy, it must be linked and have the right title. Otherwise a rewrite could vouch for itself,
        with a soft 404 at the address that it gives.
        """
        if not self._is_solved(url):
            return False
        match = self.matches[url]
        is_linked = match.url in self.frontier.leads or self._examples.get(url) == match.url
        return bool(self.site.dead[url].version) or (is_linked and match.similarity.get("title", 0) >= _SIMILAR_TITLE)

    def _match_group(self, dead: Sequence[DeadUrl], live: Mapping[str, Version], with_text: bool) -> dict[str, Match]:
        if not dead:
            return {}
        site = self.site
        missing = [
            MissingPage(site.old_page(one, with_text), site.alive_until(one.version), self._pointers(one.url))
            for one in dead
        ]
        earliest, titles = min(one.alive_until for one in missing), {one.title for one in dead}
        candidates = {url: now for url, now in live.items() if site.first_seen(url) > earliest or now.title in titles}
        return clear_matches(
            [*missing, *self._rivals({one.url for one in dead}, candidates, with_text)],
            [site.features(url, version, with_text) for url, version in candidates.items()],
            list(map(site.first_seen, candidates)),
            self.method if self.method in ("title", "text") else None,
        )

    def _rivals(self, sought: set[str], candidates: Mapping[str, Version], with_text: bool) -> Iterator[MissingPage]:
        """Yield the other pages that a candidate could be the new address of."""
        site, titles = self.site, {version.title for version in candidates.values()}
        for url, history in site.histories.items():
            if history.versions and not (url in sought or url in candidates or site.is_seen_alive(url)):
                version = history.versions[-1]
                if history.has_left or version.title in titles:
                    yield MissingPage(site.features(url, version, with_text), site.alive_until(version))
