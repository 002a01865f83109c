"""Models of how a link graph grows, from Menczer's tutorial. Pages arrive one by one, and link to earlier ones."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from squeal.mining.pair_measures import lexical_distance
from squeal.mining.vectors import Array


@dataclass
class Model:
    """A growing graph, whose pages are numbered in the order of their arrival. A subclass adds its parameters."""

    pages: int
    mean_links: float  # the m of the formulas
    random: np.random.Generator

    def __post_init__(self) -> None:
        self.in_degrees = np.zeros(self.pages, np.int64)

    def add(self, links: int, cosines: Array) -> Array:
        """Add a page, and return the distinct pages that it links to. `cosines` has its similarity to earlier ones."""
        targets = self._choose(min(links, len(cosines)), cosines)
        self.in_degrees[targets] += 1
        return targets

    def _choose(self, links: int, cosines: Array) -> Array:
        if not links:
            return np.empty(0, np.intp)
        # Weighted sampling without replacement, by exponential keys (Efraimidis and Spirakis).
        return _least(self.random.standard_exponential(len(cosines)) / self._weights(cosines), links)

    def _weights(self, cosines: Array) -> Array:
        raise NotImplementedError

    def _by_degree(self, pages: int) -> Array:
        """Return each page's share of all degrees. Its own m links count too, or no page would get a first link."""
        degrees = self.in_degrees[:pages] + self.mean_links
        return np.asarray(degrees / degrees.sum())


class Preferential(Model):
    """A link goes to a page in proportion to its degree: Barabási and Albert's preferential attachment."""

    def _weights(self, cosines: Array) -> Array:
        return self._by_degree(len(cosines))


@dataclass
class Copying(Model):
    """Each link is copied from a random page, or with probability `beta` goes to a random page."""

    beta: float

    def __post_init__(self) -> None:
        super().__post_init__()
        self._copied = np.zeros(self.pages)  # the sum of P(j -> i) over all pages j

    def _choose(self, links: int, cosines: Array) -> Array:
        targets = super()._choose(links, cosines)
        self._copied[targets] += 1 / max(1, links)
        return targets

    def _weights(self, cosines: Array) -> Array:
        copied = self._copied[: len(cosines)]
        # A page without links has none to copy, and a random page stands in. The first page is always such a one.
        return np.asarray((1 - self.beta) * copied + 1 - (1 - self.beta) * copied.mean())


@dataclass
class UniformMixture(Model):
    """A link goes to a random page with probability `psi`, and else by degree."""

    psi: float

    def _weights(self, cosines: Array) -> Array:
        return self.psi / len(cosines) + (1 - self.psi) * self._by_degree(len(cosines))


@dataclass
class TradeOff(Model):
    """Links go to the pages with the least `phi` * lexical distance + hops to page 0, along first choices."""

    phi: float

    def __post_init__(self) -> None:
        super().__post_init__()
        self._hops = np.zeros(self.pages)

    def _choose(self, links: int, cosines: Array) -> Array:
        if not len(cosines):
            return np.empty(0, np.intp)
        costs = self.phi * lexical_distance(cosines) + self._hops[: len(cosines)]
        costs += 1e-9 * self.random.random(len(costs))  # breaks ties
        self._hops[len(cosines)] = self._hops[costs.argmin()] + 1
        return _least(costs, links)


@dataclass
class LocalContent(Model):
    """Links go by degree within the lexical distance `rho`. Beyond, the mean chance falls as distance ** -alpha."""

    rho: float
    alpha: float

    def _weights(self, cosines: Array) -> Array:
        distances = lexical_distance(cosines)
        beyond = (distances / self.rho) ** -self.alpha / len(cosines)
        return np.where(distances < self.rho, self._by_degree(len(cosines)), beyond)


@dataclass
class DegreeSimilarity(Model):
    """A link goes by lexical distance ** -alpha with probability `psi`, and else by degree."""

    psi: float
    alpha: float

    def _weights(self, cosines: Array) -> Array:
        nearness = lexical_distance(cosines) ** -self.alpha
        return np.asarray(self.psi * nearness / nearness.sum() + (1 - self.psi) * self._by_degree(len(cosines)))


def _least(costs: Array, count: int) -> Array:
    return np.argpartition(costs, count - 1)[:count]
