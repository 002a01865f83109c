"""Semantic similarity from a directory: Lin's measure, and its form for graphs by Maguitman, Menczer and others.

With T the closure of the tree and G the tree with its cross-links, W = T ⊙ G ⊙ T (max-product) says how far each
category belongs under each other. Then

    s(a, b) = max over k of 2 min(W[k, a], W[k, b]) log P(k) / (log P(a and k) + log P(b and k))

Without cross-links that is Lin's measure, so one class serves both forms.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from squeal.mining.vectors import Array

Category: TypeAlias = tuple[str, ...]  # from the top down
CrossLinks: TypeAlias = Mapping[tuple[Category, Category], float]  # from, to -> weight

_ROWS_KEPT = 256


class Taxonomy:
    """Similarities between categories. `filings` has a category once for each page in it."""

    def __init__(self, filings: Iterable[Category], cross_links: CrossLinks) -> None:
        sizes = Counter(filings)
        self._number = {category: n for n, category in enumerate(sizes)}
        self._shares = np.array(list(sizes.values())) / max(1, sizes.total())
        self._above = _memberships(sizes, cross_links)
        cones: dict[Category, dict[int, float]] = defaultdict(dict)
        for number, above in enumerate(self._above):
            for category, weight in above.items():
                cones[category][number] = weight
        # The weights of what is under each category, and their sum by share: its probability.
        self._cones = dict(cones)
        self._mass = {category: self._weigh(cone) for category, cone in cones.items()}
        self._categories = list(sizes)
        self._terms = lru_cache(None)(self._terms_of)
        self._row = lru_cache(_ROWS_KEPT)(self._row_of)

    def numbers(self, categories: Iterable[Category]) -> list[int]:
        return [self._number[category] for category in categories]

    def similarities(self, numbers: Sequence[int]) -> Array:
        """Return the similarity of every category, by number, to the nearest of these."""
        return self._row(numbers[0]) if len(numbers) == 1 else np.max([self._row(one) for one in numbers], axis=0)

    def _row_of(self, number: int) -> Array:
        row = np.zeros(len(self._number))
        for common, weight in self._above[number].items():
            if (information := -np.log(self._mass[common])) > 1e-12:  # what holds everything says nothing
                members, weights, joint_information = self._terms(common)
                both = joint_information[members.searchsorted(number)] + joint_information
                row[members] = np.maximum(row[members], 2 * np.minimum(weight, weights) * information / both)
        row[number] = 1
        return row

    def _terms_of(self, common: Category) -> tuple[Array, Array, Array]:
        """Return the categories under `common`, their weights, and -log P(that category and `common`)."""
        cone, joint = self._cones[common], []
        for category in map(self._categories.__getitem__, cone):
            if category[: len(common)] == common:
                joint.append(self._mass[category])
            else:
                joint.append(self._weigh({n: min(w, cone.get(n, 0)) for n, w in self._cones[category].items()}))
        return np.array(list(cone)), np.array(list(cone.values())), -np.log(joint)

    def _weigh(self, cone: Mapping[int, float]) -> float:
        return float(self._shares[list(cone)] @ list(cone.values()))


def _memberships(categories: Iterable[Category], cross_links: CrossLinks) -> list[dict[Category, float]]:
    """Return the columns of W: a path goes down the tree, and along one cross-link at most."""
    leading_to = defaultdict(list)
    for (source, target), weight in cross_links.items():
        leading_to[target].append((source, weight))
    columns = []
    for category in categories:
        above = dict.fromkeys(_lineage(category), 1.0)
        for source, weight in [link for ancestor in above for link in leading_to.get(ancestor, ())]:
            above.update({ancestor: max(weight, above.get(ancestor, 0)) for ancestor in _lineage(source)})
        columns.append(above)
    return columns


def _lineage(category: Category) -> list[Category]:
    return [category[:depth] for depth in range(1, len(category) + 1)]
