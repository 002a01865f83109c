"""Sparse vectors over numbered terms. A crawl meets new terms all the time, so there is no fixed vocabulary."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from squeal.crawl.topical.reading import Floats, Integers


class Vector(NamedTuple):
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


def common_ground(vectors: Iterable[Vector]) -> Vector:
    """A centroid in which a term that several have outweighs one that a single vector has much of."""
    return total(vector.power(0.5) for vector in vectors).power(2).unit()
