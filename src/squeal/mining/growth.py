"""Models of how a link graph grows, from Menczer's slides. Pages arrive one by one, and link to earlier ones."""

from __future__ import annotations

import numpy as np

from squeal.mining.pair_measures import lexical_distance
from squeal.mining.vectors import Array


class Model:
    """Pages are numbered in the order of their arrival. `mean_links` is the m of the formulas."""

    def __init__(self, pages: int, mean_links: float, random: np.random.Generator) -> None:
        self.in_degrees = np.zeros(pages, np.int64)
        self._mean_links = mean_links
        self._random = random

    def add(self, links: int, cosines: Array) -> Array:
        """The distinct pages that the next one links to. `cosines` has its similarity to each earlier page."""
        targets = self._choose(min(links, len(cosines)), cosines)
        self.in_degrees[targets] += 1
        return targets

    def _choose(self, links: int, cosines: Array) -> Array:
        if not links:
            return np.empty(0, np.intp)
        # The first in a race of exponential clocks are a weighted draw without replacement.
        return _least(self._random.standard_exponential(len(cosines)) / self._weights(cosines), links)

    def _weights(self, cosines: Array) -> Array:
        raise NotImplementedError

    def _by_degree(self, pages: int) -> Array:
        """As with Barabási and Albert, a page's own m links count towards its degree, or none would get a first."""
        degrees = self.in_degrees[:pages] + self._mean_links
        return np.asarray(degrees / degrees.sum())


class Preferential(Model):
    def _weights(self, cosines: Array) -> Array:
        return self._by_degree(len(cosines))


class Copying(Model):
    """Each link is copied from a random page, or with probability `beta` goes to a random page."""

    def __init__(self, pages: int, mean_links: float, random: np.random.Generator, *, beta: float) -> None:
        super().__init__(pages, mean_links, random)
        self._beta = beta
        self._copied = np.zeros(pages)  # the sum of P(j -> i) over all pages j

    def _choose(self, links: int, cosines: Array) -> Array:
        targets = super()._choose(links, cosines)
        self._copied[targets] += 1 / max(1, links)
        return targets

    def _weights(self, cosines: Array) -> Array:
        copied = self._copied[: len(cosines)]
        # A page without links has none to copy, and a random page stands in. The first page is always such a one.
        return np.asarray((1 - self._beta) * copied + 1 - (1 - self._beta) * copied.mean())


class UniformMixture(Model):
    def __init__(self, pages: int, mean_links: float, random: np.random.Generator, *, psi: float) -> None:
        super().__init__(pages, mean_links, random)
        self._psi = psi

    def _weights(self, cosines: Array) -> Array:
        return self._psi / len(cosines) + (1 - self._psi) * self._by_degree(len(cosines))


class TradeOff(Model):
    """The pages with the least `phi` * lexical distance + hops to the first page, along everyone's first choices."""

    def __init__(self, pages: int, mean_links: float, random: np.random.Generator, *, phi: float) -> None:
        super().__init__(pages, mean_links, random)
        self._phi = phi
        self._hops = np.zeros(pages)

    def _choose(self, links: int, cosines: Array) -> Array:
        if not len(cosines):
            return np.empty(0, np.intp)
        costs = self._phi * lexical_distance(cosines) + self._hops[: len(cosines)]
        costs += 1e-9 * self._random.random(len(costs))  # breaks ties
        self._hops[len(cosines)] = self._hops[costs.argmin()] + 1
        return _least(costs, links)


class LocalContent(Model):
    """By degree within the lexical distance `rho`. Beyond it by distance ** -alpha, from a mean page's chance down."""

    def __init__(self, pages: int, mean_links: float, random: np.random.Generator, *, rho: float, alpha: float) -> None:
        super().__init__(pages, mean_links, random)
        self._rho, self._alpha = rho, alpha

    def _weights(self, cosines: Array) -> Array:
        distances = lexical_distance(cosines)
        beyond = (distances / self._rho) ** -self._alpha / len(cosines)
        return np.where(distances < self._rho, self._by_degree(len(cosines)), beyond)


class DegreeSimilarity(Model):
    """With probability `psi` by lexical distance ** -alpha, and else by degree."""

    def __init__(self, pages: int, mean_links: float, random: np.random.Generator, *, psi: float, alpha: float) -> None:
        super().__init__(pages, mean_links, random)
        self._psi, self._alpha = psi, alpha

    def _weights(self, cosines: Array) -> Array:
        nearness = lexical_distance(cosines) ** -self._alpha
        return np.asarray(self._psi * nearness / nearness.sum() + (1 - self._psi) * self._by_degree(len(cosines)))


def _least(costs: Array, count: int) -> Array:
    return np.argpartition(costs, count - 1)[:count]
