"""Choose among the offers: pages that are new to their owner, good enough, and each for the folder it fits best."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, takewhile

from squeal import urls
from squeal.apps.recommend.offers import Offer, offers
from squeal.apps.recommend.shelf import Shelf
from squeal.apps.recommend.tastes import Taste
from squeal.store.recommendations import Recommendation

_OF_THE_BEST = 0.25  # the share of a folder's best new score that the others must have


class Chooser:
    def __init__(self, shelf: Shelf, known_urls: Collection[str], last_cycle: int) -> None:
        self._shelf, self._last_cycle = shelf, last_cycle
        self._known = {*map(urls.loose, known_urls), *shelf.spellings.keys(known_urls).values()}

    def choose(self, method: str, tastes: Sequence[Taste], limit: int) -> list[Recommendation]:
        chosen, counts = [], Counter[str]()

        def queue(taste: Taste) -> Iterator[tuple[Offer, str]]:
            wanted = takewhile(lambda _: counts[taste.folder] < limit, self._good_enough(method, taste))
            return ((offer, taste.folder) for offer in wanted)

        for offer, folder in heapq.merge(*map(queue, tastes), key=lambda pair: -pair[0].score):
            self._shelf.job.check_cancelled()
            if counts[folder] < limit and (keys := self._keys(offer.url)).isdisjoint(self._known):
                url, title, is_wanted = self._shelf.described(offer.url)
                if is_wanted:
                    self._known |= keys
                    counts[folder] += 1
                    score = float(f"{offer.score:.4g}")
                    chosen.append(
                        Recommendation(url, title or offer.title, folder, score, method, offer.reason(), cycle=0)
                    )
        return chosen

    def _good_enough(self, method: str, taste: Taste) -> Iterator[Offer]:
        self._shelf.job.check_cancelled()
        found = (offer for offer in offers(self._shelf, method, taste) if urls.loose(offer.url) not in self._known)
        best = next((offer for offer in found if self._keys(offer.url).isdisjoint(self._known)), None)
        if best is None:
            return iter(())
        threshold = max(best.score * _OF_THE_BEST, taste.threshold(method, self._last_cycle))
        return takewhile(lambda offer: offer.score >= threshold, chain([best], found))

    def _keys(self, url: str) -> set[str]:
        return {urls.loose(url), *self._shelf.spellings.keys([url]).values()}
