"""BookmarkFeeder's two profiles of an interest. The weights were chosen with `benchmarks.recommend` in view."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from squeal import urls
from squeal.mining.citations import Parent
from squeal.mining.vectors import Array, TextSpace, idf, unit

_NEGATIVE_WEIGHT = 0.5  # the weight of all that was disliked, where all that was liked has 1
_MODEL_WEIGHT = 0.25  # of embeddings, where words and topics together have 1
_BLOCK = 256  # pages that are compared with all others at a time
_FEW_LINKS = 10.0  # added to a page's squared length, so that one shared link does not make a perfect match


def negative_weight(liked: int, disliked: int) -> float:
    """Return the weight of the negative feedback. A few pages that were disliked count for less than many."""
    return _NEGATIVE_WEIGHT * math.sqrt(min(1, disliked / max(1, liked)))


class ContentProfile:
    """Rocchio-style relevance feedback: the words of the rows that were liked, less those of the others."""

    def __init__(self, space: TextSpace, liked: Sequence[int], disliked: Sequence[int]) -> None:
        self._space, self._liked, self._disliked = space, list(liked), list(disliked)
        self._words = unit(space.vector(liked))

    def scores(self) -> Array:
        """Return each row's score, which is at most 1."""
        against = negative_weight(len(self._liked), len(self._disliked))
        return self._similarity(self._liked) - (against * self._similarity(self._disliked) if against else 0)

    def shared_terms(self, row: int, limit: int) -> list[int]:
        return self._space.shared_terms(self._words, row, limit)

    def keywords(self, limit: int) -> list[tuple[int, int]]:
        """Return (term id, a liked row that has it), by the term's weight times the liked pages that have it."""
        space = self._space
        pages, example = np.zeros(len(space.term_ids)), np.zeros(len(space.term_ids), np.intp)
        for row in self._liked:
            columns = space.columns[space.starts[row] : space.starts[row + 1]]
            pages[columns] += 1
            example[columns] = row
        best = np.argsort(-pages * self._words, kind="stable")[:limit]
        return [(int(space.term_ids[column]), int(example[column])) for column in best if pages[column]]

    def _similarity(self, rows: list[int]) -> Array:
        """Score half by words and half by topics."""
        space = self._space
        return np.asarray((space.cosines(space.vector(rows)) + _likeness(space.topics, space.topics[rows])) / 2)


def embedding_scores(pages: Array, liked: Array, disliked: Array) -> Array:
    """Return what embeddings add to the content scores of pages. Each argument has a unit vector in each row."""
    against = negative_weight(len(liked), len(disliked))
    return _MODEL_WEIGHT * (_likeness(pages, liked) - (against * _likeness(pages, disliked) if against else 0))


def _likeness(points: Array, examples: Array) -> Array:
    """Average each point's cosines with the examples' centroid and with the nearest, as a folder may mix subjects."""
    blocks = (examples[start : start + _BLOCK] for start in range(0, len(examples), _BLOCK))
    nearest = np.max([(points @ block.T).max(axis=1) for block in blocks], axis=0)
    return np.asarray((points @ unit(examples.sum(axis=0)) + nearest) / 2)


class LinkSpace:
    """Pages as vectors whose features are the page itself, the pages that it links to, and their other hosts.

    A feature weighs by its IDF, which does the work of the paper's stop list of huge sites.
    """

    def __init__(self, parents: Sequence[Parent]) -> None:
        self.parents = parents
        features = [_features(parent) for parent in parents]
        self._features_of = {parent.page: own for parent, own in zip(parents, features, strict=True)}
        uses = Counter(feature for page in features for feature in page)
        self._names = list(uses)
        self._column = {feature: column for column, feature in enumerate(uses)}
        self._idf = idf(len(parents), list(uses.values()), root=True)
        columns = np.array([self._column[feature] for page in features for feature in page], np.intp)
        starts = np.cumsum([0, *map(len, features)])
        self._matrix = sparse.csr_array((self._idf[columns], columns, starts), (len(parents), len(uses)))
        self._lengths = np.sqrt(self._matrix.multiply(self._matrix) @ np.ones(len(uses)) + _FEW_LINKS)

    def profile(self, pages: Mapping[str, str]) -> Array:
        """Sum the vectors of these pages, given as URLs by key. One that is not stored gives itself and its host."""
        total = np.zeros(len(self._names))
        for page, url in pages.items():
            features = {page, _host(url), *self._features_of.get(page, ())}
            columns = [self._column[feature] for feature in features if feature in self._column]
            total[columns] += self._idf[columns] / np.sqrt(np.square(self._idf[columns]).sum() + _FEW_LINKS)
        return unit(total)

    def scores(self, profile: Array) -> Array:
        return np.asarray(self._matrix @ profile / self._lengths)

    def citing(self, page: str, liked: Mapping[str, str]) -> list[str]:
        return [url for key, url in liked.items() if page in self._features_of.get(key, ())]

    def shared(self, profile: Array, row: int) -> list[str]:
        """Return the page keys and hosts (`//name`) that a row has in common with a profile, weightiest first."""
        columns = self._matrix.indices[self._matrix.indptr[row] : self._matrix.indptr[row + 1]]
        shares = profile[columns] * self._idf[columns]
        return [self._names[columns[n]] for n in np.argsort(-shares, kind="stable") if shares[n] > 0]


def _features(parent: Parent) -> list[str]:
    own = _host(parent.url)
    hosts = (host for link in parent.links if (host := _host(link.url)) != own)
    return list(dict.fromkeys([parent.page, *(link.page for link in parent.links), *hosts]))


def _host(url: str) -> str:
    return "//" + urls.authority(url).removeprefix("www.")
