"""After the search: collect what the store says about each dead page and its candidates, and have it judged."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import islice

from squeal.apps.moved.dead_urls import DeadUrl
from squeal.apps.moved.search import MoveSearch
from squeal.apps.moved.site import VOTERS
from squeal.mining.move_evidence import Age, Clues, Evidence, Past, gather
from squeal.mining.relinks import Referrer, Votes, count_votes
from squeal.mining.rewrites import Renames, name_of, stem_of
from squeal.mining.successors import closest_links

# For each dead URL. Both are chosen by judgement, not tuned.
_CHANGED_PAGES = 500  # older pages whose text is read, since they may have taken it in
_UNCHANGED_PAGES = 50  # these show which words are common, and that a likeness is not special


class SiteEvidence:
    """The evidence on one site, once its search has ended."""

    def __init__(self, search: MoveSearch) -> None:
        self._search, self._site = search, search.site
        self.live = search.live_pages()
        self._moved = {old: match.url for old, match in search.matches.items()}
        self._came_from = {new: old for old, new in self._moved.items()}
        self._editions = search.site.editions(search.frontier.leads)
        self._referrers: dict[tuple[int, int], Referrer] = {}  # by the ids of the two documents
        self._votes: dict[str, Votes] = {}

    def on_candidates(self, dead: Sequence[DeadUrl]) -> Iterator[tuple[DeadUrl, dict[str, Evidence]]]:
        """Yield each dead page, whose text must be known, with the evidence on the pages that it may have become."""
        if dead:
            clues = list(self._clues(dead))
            live = [self._site.features(url, self.live[url]) for url in self._worth_reading(dead, clues)]
            yield from zip(dead, gather(clues, live), strict=False)

    def votes(self, dead: DeadUrl) -> Votes:
        if dead.url not in self._votes:
            self._votes[dead.url] = count_votes(dead.url, list(islice(self._referrers_of(dead), VOTERS)))
        return self._votes[dead.url]

    def past(self, dead: DeadUrl, url: str) -> Past:
        """Return a live page as it was beside the dead one, at this address or the one that it has moved from."""
        site, is_parallel = self._site, self._editions.are_parallel(dead.url, url)
        for address in (url, self._came_from.get(url, url)):
            if address != dead.url and (version := site.version_beside(address, dead)):
                return Past(site.age(address, dead), site.features(address, version), is_parallel)
        age = site.age(url, dead)
        # A page that was linked then but not stored cannot be shown to have gained anything.
        return Past(age, site.features(url, self.live[url]) if age is Age.LINKED_BESIDE else None, is_parallel)

    def _clues(self, dead: Sequence[DeadUrl]) -> Iterator[Clues]:
        renames, by_name = Renames(self._search.known_moves()), defaultdict(list)
        for url in self.live:
            by_name[name_of(url)].append(url)
        now_at = {stem_of(url): url for url in self.live} | {stem_of(old): new for old, new in self._moved.items()}
        for one in dead:
            by_rule = {url for name in renames.names(one.url) for url in by_name[name]}
            by_rule.update(rewritten.url for rewritten in self._search.rewritten.get(one.url, ()))
            referrers = islice(self._referrers_of(one), _CHANGED_PAGES)
            yield Clues(
                page=self._site.old_page(one),
                votes=self.votes(one),
                match=self._moved.get(one.url),
                by_rule=by_rule,
                parent=now_at.get(stem_of(one.url).rpartition("/")[0]),
                cited_by={referrer.url for referrer in referrers if one.url in referrer.cited},
                past=partial(self.past, one),
            )

    def _referrers_of(self, dead: DeadUrl) -> Iterator[Referrer]:
        for url, before, after in self._site.changed_referrers(dead, self._moved):
            key = before.document_id, after.document_id
            if key not in self._referrers:
                self._referrers[key] = self._site.referrer(url, before, after, self._moved)
            yield self._referrers[key]

    def _worth_reading(self, dead: Sequence[DeadUrl], clues: Sequence[Clues]) -> list[str]:
        """Return the new pages, those that a clue names, and of the others those with the most similar names."""
        earliest = min(self._site.alive_until(one.version) for one in dead)
        wanted = {url for url in self.live if self._site.first_seen(url) > earliest}
        for one in clues:
            wanted.update(one.votes.by_anchor, one.votes.by_place, one.by_rule, filter(None, [one.parent, one.match]))
            wanted.update(() if one.match else one.cited_by)
        others = self.live.keys() - wanted
        changed = {url for url in others if self.live[url].first_seen > earliest}
        wanted.update(self._closest([one for one in dead if one.url not in self._moved], changed, _CHANGED_PAGES))
        wanted.update(self._closest(dead, others - wanted, _UNCHANGED_PAGES))
        return sorted(wanted & self.live.keys())

    def _closest(self, dead: Sequence[DeadUrl], pages: Collection[str], each: int) -> Collection[str]:
        if len(pages) <= each * len(dead):
            return pages
        named = [self._site.features(url, self.live[url], with_text=False) for url in sorted(pages)]
        found = closest_links([self._site.old_page(one, with_text=False) for one in dead], named, each)
        return {url for closest in found for _, url in closest}
