"""Score a page, or the text at a link, against a topic: the cosine of TF-IDF vectors."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from copy import copy
from typing import NamedTuple

import numpy as np

from squeal.crawl.topical.page_terms import Floats, Integers, PageTerms, term_ids_in
from squeal.mining.vectors import idf

# No tuning of these is on record.
_WORDS_WEIGHT = 2.0  # against 1 for the text of all seeds
_TF_EXPONENT = 0.7  # the power to which counts are raised
_MIN_IDF = 0.1
_MIN_IDF_OF_WORDS = 1.5  # the better a crawl goes, the commoner the topic's own words seem
# These belong to the default strategy, which was tuned with benchmarks/topical.py.
_FEEDBACK_PAGES = 10
_FEEDBACK_WEIGHT = 0.7
_MIN_PAGES_FOR_FEEDBACK = 8  # pages


class Vector(NamedTuple):
    """A sparse vector over term ids. A crawl meets new terms all the time, so there is no fixed vocabulary."""

    terms: Integers  # distinct, ascending
    weights: Floats

    def at(self, terms: Integers, otherwise: float = 0.0) -> Floats:
        if not len(self.terms):
            return np.full(len(terms), otherwise)
        places = np.minimum(np.searchsorted(self.terms, terms), len(self.terms) - 1)
        return np.where(self.terms[places] == terms, self.weights[places], otherwise)

    def dot(self, other: Vector) -> float:
        return float((self.weights * other.at(self.terms)).sum())

    def times(self, factor: float) -> Vector:
        return Vector(self.terms, self.weights * factor)

    def power(self, exponent: float) -> Vector:
        return Vector(self.terms, self.weights**exponent)

    def unit(self) -> Vector:
        return self.times(1 / (float(np.sqrt((self.weights**2).sum())) or 1))


def total(vectors: Iterable[Vector]) -> Vector:
    terms, weights = zip(Vector(np.zeros(0, np.int64), np.zeros(0)), *vectors, strict=True)
    distinct, places = np.unique(np.concatenate(terms), return_inverse=True)
    return Vector(distinct, np.bincount(places, np.concatenate(weights), len(distinct)).astype(np.float64))


def ones(terms: Integers) -> Vector:
    distinct = np.unique(terms)
    return Vector(distinct, np.ones(len(distinct)))


def centroid(vectors: Iterable[Vector]) -> Vector:
    """Return a power mean (p = 0.5), in which a term that several share outweighs one that is heavy in one."""
    return total(vector.power(0.5) for vector in vectors).power(2).unit()


class Topic:
    """A topic, described by its words and the text of its seeds. The IDF is learned from `pages`."""

    def __init__(self, words: str, seeds: Sequence[PageTerms] = (), pages: Sequence[PageTerms] = ()) -> None:
        self.words = words
        frequencies = total(ones(page.counts[0]) for page in pages)
        self._idf = Vector(frequencies.terms, idf(len(pages), frequencies.weights, "bm25") + _MIN_IDF)
        self._idf_of_unseen = float(idf(len(pages), 0, "bm25")) + _MIN_IDF
        self._terms: dict[str, Vector] = {}
        self.of_seeds = centroid(map(self.vector, seeds))
        self._of_best = self._of_worst = total([])
        self._profiles: dict[str, Vector] = {}

    def with_feedback(self, pages: Sequence[PageTerms]) -> Topic:
        """Apply pseudo-relevance feedback: move towards the best pages, and project out the worse half."""
        if len(pages) < _MIN_PAGES_FOR_FEEDBACK:
            return self
        ranked = sorted(pages, key=self.score, reverse=True)
        topic = copy(self)
        topic._of_best = centroid(map(self.vector, ranked[: min(_FEEDBACK_PAGES, len(ranked) // 3)]))
        topic._of_worst = centroid(map(self.vector, ranked[len(ranked) // 2 :]))
        topic._profiles = {}
        return topic

    def own_terms(self, language: str) -> Vector:
        """Return the topic's words, stemmed as the page is, because a word or two do not tell their language."""
        if language not in self._terms:
            self._terms[language] = ones(term_ids_in(self.words, language))
        return self._terms[language]

    def is_named_in(self, page: PageTerms) -> bool:
        return bool(self.own_terms(page.language).at(page.counts[0]).any())

    def profile(self, language: str) -> Vector:
        """Return the unit vector that pages in this language are compared with."""
        if language not in self._profiles:
            own = self.own_terms(language).unit()
            described = total([own.times(_WORDS_WEIGHT), self.of_seeds]).unit()
            terms, weights = profile = total([described, self._of_best.times(_FEEDBACK_WEIGHT)])
            shared = profile.dot(self._of_worst) * self._of_worst.at(terms)
            self._profiles[language] = Vector(terms, np.maximum(weights - shared, 0)).unit()
        return self._profiles[language]

    def vector(self, page: PageTerms) -> Vector:
        terms, counts = page.counts
        return Vector(terms, counts**_TF_EXPONENT * self._term_weights(terms, page.language)).unit()

    def score(self, page: PageTerms) -> float:
        return self.vector(page).dot(self.profile(page.language))

    def span_scores(self, page: PageTerms, spans: Integers) -> Floats:
        return self.term_span_scores(page.terms, spans, page.language)

    def term_span_scores(self, terms: Integers, spans: Integers, language: str) -> Floats:
        """Score spans of terms in linear time, by prefix sums. The price: a repeat is a new term in the norm."""
        distinct, places = np.unique(terms, return_inverse=True)
        weights = self._term_weights(distinct, language)

        def summed(values: Floats) -> Floats:
            running = np.concatenate([[0.0], np.cumsum(values[places])])
            sums: Floats = running[spans[:, 1]] - running[spans[:, 0]]
            return sums

        products = summed(weights * self.profile(language).at(distinct))
        return np.minimum(products / np.sqrt(summed(weights**2) + 1e-9), 1)

    def _term_weights(self, terms: Integers, language: str) -> Floats:
        own = self.own_terms(language)
        return np.maximum(self._idf.at(terms, self._idf_of_unseen), _MIN_IDF_OF_WORDS * own.at(terms))
