"""How near a page, or the text at a link, is to a topic: the cosine of TF-IDF vectors."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy

import numpy as np

from squeal.crawl.topical.reading import Floats, Integers, Reading, numbered_terms
from squeal.crawl.topical.vectors import Vector, common_ground, ones, total

_WORDS_WEIGHT = 2.0  # against 1 for the text of all seeds
_DAMPING = 0.7  # the power to which counts are raised
_LEAST_IDF = 0.1
_LEAST_IDF_OF_WORDS = 1.5  # the better a crawl goes, the commoner the topic's own words seem
_FEEDBACK_PAGES = 10
_FEEDBACK_WEIGHT = 0.7
_ENOUGH_FOR_FEEDBACK = 8  # pages


class Topic:
    """Described by its words and the text of its seeds. How rare a term is comes from `pages`."""

    def __init__(self, words: str, seeds: Sequence[Reading] = (), pages: Sequence[Reading] = ()) -> None:
        self.words = words
        held = total(ones(page.counts[0]) for page in pages)
        self._idf = Vector(held.terms, np.log((len(pages) + 1) / (held.weights + 0.5)) + _LEAST_IDF)
        self._idf_of_unseen = float(np.log(2 * (len(pages) + 1))) + _LEAST_IDF
        self._terms: dict[str, Vector] = {}
        self._of_seeds = common_ground(map(self.vector, seeds))
        self._of_best = self._of_worst = total([])
        self._profiles: dict[str, Vector] = {}

    def refined(self, pages: Sequence[Reading]) -> Topic:
        """Moved towards the best of these pages, and rid of what it has in common with the worse half."""
        if len(pages) < _ENOUGH_FOR_FEEDBACK:
            return self
        ranked = sorted(pages, key=self.score, reverse=True)
        topic = copy(self)
        topic._of_best = common_ground(map(self.vector, ranked[: min(_FEEDBACK_PAGES, len(ranked) // 3)]))
        topic._of_worst = common_ground(map(self.vector, ranked[len(ranked) // 2 :]))
        topic._profiles = {}
        return topic

    def own_terms(self, language: str) -> Vector:
        """The words are stemmed as the page is, because a word or two do not tell their language."""
        if language not in self._terms:
            self._terms[language] = ones(numbered_terms(self.words, language))
        return self._terms[language]

    def is_named_in(self, page: Reading) -> bool:
        return bool(self.own_terms(page.language).at(page.counts[0]).any())

    def profile(self, language: str) -> Vector:
        if language not in self._profiles:
            own = self.own_terms(language).unit()
            described = total([own.times(_WORDS_WEIGHT), self._of_seeds]).unit()
            terms, weights = profile = total([described, self._of_best.times(_FEEDBACK_WEIGHT)])
            shared = profile.dot(self._of_worst) * self._of_worst.at(terms)
            self._profiles[language] = Vector(terms, np.maximum(weights - shared, 0)).unit()
        return self._profiles[language]

    def vector(self, page: Reading) -> Vector:
        terms, counts = page.counts
        return Vector(terms, counts**_DAMPING * self._rarity(terms, page.language)).unit()

    def score(self, page: Reading) -> float:
        return self.vector(page).dot(self.profile(page.language))

    def span_scores(self, page: Reading, spans: Integers) -> Floats:
        """Running sums make this linear in the page's length. The price: a repeated term counts as two in the norm."""
        distinct, places = np.unique(page.terms, return_inverse=True)
        rarity = self._rarity(distinct, page.language)

        def summed(values: Floats) -> Floats:
            running = np.concatenate([[0.0], np.cumsum(values[places])])
            sums: Floats = running[spans[:, 1]] - running[spans[:, 0]]
            return sums

        products = summed(rarity * self.profile(page.language).at(distinct))
        return np.minimum(products / np.sqrt(summed(rarity**2) + 1e-9), 1)

    def _rarity(self, terms: Integers, language: str) -> Floats:
        own = self.own_terms(language)
        return np.maximum(self._idf.at(terms, self._idf_of_unseen), _LEAST_IDF_OF_WORDS * own.at(terms))
