"""BookmarkFeeder's link profile of a folder: what its pages are, and the pages and hosts that they link to."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence

import numpy as np

from squeal.mining.profiles import negative_weight
from squeal.mining.vectors import Array
from squeal.store.citations import cited_urls
from squeal.store.corpus import Corpus
from squeal.store.link_space import host_id, host_name, landing_ids, page_id
from squeal.wording import some_of


class LinkProfile:
    def __init__(self, corpus: Corpus, liked: Collection[str], disliked: Collection[str]) -> None:
        """Take the URLs that count for and against the folder, one for each page."""
        self._corpus, self._space = corpus, corpus.link_space
        self._liked, self._disliked = self._features(liked), self._features(disliked)
        self._profile = self._space.profile(self._liked.values())

    def scores(self) -> Array:
        """Return each row's score, which is at most 1."""
        against = negative_weight(len(self._liked), len(self._disliked))
        return self._space.scores(self._profile - against * self._space.profile(self._disliked.values()))

    def reason(self, row: int, named: int) -> str:
        """Say what a row has in common with the pages that were liked, naming so many of each kind."""
        page, weights = self._corpus.pages[row], self._space.shared(self._profile, row)
        cited = cited_urls(self._corpus.store, [page.document_id]).get(page.document_id, [])
        own, *cited_ids = self._page_ids([page.url, *cited])
        liked = set(self._page_ids(list(self._liked)))

        def weightiest(names: dict[int, str], is_wanted: Callable[[int], bool] = lambda _: True) -> list[str]:
            shared = (one for one in names if one in weights and one != own and is_wanted(one))
            return [names[one] for one in sorted(shared, key=lambda one: -weights[one])]

        url_of = dict(zip(cited_ids, cited, strict=True))
        reasons = {
            "cited by your {}": [url for url, features in self._liked.items() if own in features],
            "links to your {}": weightiest(url_of, lambda one: one in liked),
            "shares links to {}": weightiest(url_of, lambda one: one not in liked),
        }
        said = [form.format(some_of(found, named)) for form, found in reasons.items() if found]
        hosts = weightiest({host_id(url): host_name(url) for url in cited})
        return "; ".join(said) or f"shares links to pages on {some_of(hosts, named)}"

    def _features(self, wanted: Collection[str]) -> dict[str, set[int]]:
        """Return the features of each URL. One that is not stored has only itself and its host."""
        found = {}
        for url, own in zip(wanted, self._page_ids(list(wanted)), strict=True):
            row = self._corpus.find(url)
            found[url] = {own, host_id(url), *(() if row is None else self._space.features(row))}
        return found

    def _page_ids(self, wanted: Sequence[str]) -> list[int]:
        return list(landing_ids(self._corpus, np.array(list(map(page_id, wanted)), np.int64)).tolist())
