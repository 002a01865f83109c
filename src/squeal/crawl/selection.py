"""Decide which of a page's links the crawl takes on, and keep count of those that it leaves."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from squeal import urls
from squeal.crawl import traps
from squeal.crawl.scope import Rules, Scope
from squeal.store.crawls import Entry

_REMEMBERED = 1_000_000  # URLs; beyond that, the store alone knows which were taken on


class Outlinks(NamedTuple):
    url: str  # where the page landed
    digest: bytes  # of its body
    followed: Iterable[str]
    nofollow: Iterable[str]


class Selection:
    """Turns seeds, sitemaps and pages' links into frontier entries, by the scope and the rules against traps."""

    def __init__(self, rules: Rules, scope: Scope) -> None:
        self._rules = rules
        self._scope = scope
        self._depths: dict[str, int] = {}  # of the URLs considered lately
        self._skipped: dict[str, str] = {}  # URL -> why, for those that another page may yet bring in
        self._only_listed: set[str] = set()  # in a sitemap, and not yet seen in a link
        self._with_session: set[str] = set()
        self._forgotten: tuple[Counter[str], dict[str, str]] = Counter(), {}  # `skipped()` when memory was last cleared

    def skipped(self) -> tuple[Counter[str], dict[str, str]]:
        """Return how many URLs were left out for each reason, and an example of each."""
        counts, examples = self._forgotten
        examples = examples.copy()
        for url, reason in self._skipped.items():
            examples.setdefault(reason, url)
        return counts + Counter(self._skipped.values()), examples

    def seeds(self, seeds: Sequence[str]) -> list[Entry]:
        self._depths.update(dict.fromkeys(seeds, 0))
        return [Entry(url, 0, 0) for url in seeds]

    def leave_out(self, links: Sequence[str], reason: str) -> None:
        """Keep these URLs out of the crawl, whichever page links to them next."""
        self._skip(links, reason)
        self._depths.update(dict.fromkeys(links, 0))

    def from_sitemaps(self, listed: Iterable[str]) -> list[Entry]:
        new = self._new(listed, 1)
        self._only_listed.update(new)
        return [Entry(url, 1, 1) for url in new]

    def from_page(self, entry: Entry, page: Outlinks) -> list[Entry]:
        if not self._scope.contains(page.url) or (
            page.url != entry.url and entry.depth and self._scope.excludes(page.url)
        ):
            return []
        if self._rules.traps and entry.parent_body == traps.fingerprint(page.digest, urls.parent_directory(page.url)):
            # A site that answers every path with one page: its relative links would lead on for ever.
            self._skip(page.followed, "trap: one page under ever new URLs")
            return []
        self._skip(page.nofollow, "nofollow")
        new, depth = self._new(page.followed, entry.depth + 1), entry.depth + 1
        own_shape = traps.shape(page.url) if new else ""
        alike = {url for url in new if traps.shape(url) == own_shape}
        leads_elsewhere = len(alike) < len(new) or not self._only_listed.isdisjoint(page.followed)
        self._only_listed.difference_update(page.followed if self._only_listed else ())
        entries, body = [], traps.fingerprint(page.digest, urls.directory(page.url))
        for url in new:
            # A calendar's months lead to new days too, so there the other links prove nothing.
            goes_on = self._rules.traps and url in alike and (not leads_elsewhere or traps.is_calendar(url))
            streak = entry.streak + 1 if goes_on else 0
            if trap := traps.trap_in_streak(url, streak):
                del self._depths[url]
                self._skip([url], f"trap: {trap}")
            else:
                entries.append(Entry(url, depth, depth, body, streak))
        return entries

    def _new(self, candidates: Iterable[str], depth: int) -> list[str]:
        if len(self._depths) + len(self._skipped) > _REMEMBERED:
            self._forgotten, self._depths, self._skipped = self.skipped(), {}, {}
        known, new = self._depths, []
        # Under a depth limit, a shorter way to a page may bring more of its links within reach.
        deepest = depth if self._rules.depth is not None else None
        for url in candidates:
            if url in known and (deepest is None or known[url] <= deepest):
                continue
            known[url] = depth
            reason = self._scope.why_left_out(url, depth) or self._trap_in(url)
            if reason:
                self._skipped[url] = reason
            else:
                self._skipped.pop(url, None)
                new.append(url)
        return new

    def _trap_in(self, url: str) -> str | None:
        if not self._rules.traps:
            return None
        if (plain := traps.without_session(url)) != url:
            if plain in self._with_session:
                return "trap: one page under many session ids"
            self._with_session.add(plain)
        return (trap := traps.trap_in(url)) and f"trap: {trap}"

    def _skip(self, links: Iterable[str], reason: str) -> None:
        self._skipped.update((url, reason) for url in links if url not in self._depths)
