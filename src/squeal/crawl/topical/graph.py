"""The part of the Web's graph that a crawl has seen, and what that tells about its pages and links."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from squeal.crawl.topical.page_terms import Floats, Integers
from squeal.mining.vectors import idf

# These were tuned with benchmarks/topical.py.
_NEIGHBOURS = 4  # links on each side
_SMOOTHING = 0.3  # added to the number of links, so that one good link is worth less than several


class Outcomes(NamedTuple):
    """How the visits turned out. Each array has a value for each URL."""

    gains: Floats  # how much better than the average visit; 0 if there was none
    visits: Floats  # 1 or 0


class Graph:
    """Pages are numbered in the order in which they were read, and URLs from 0 to `size`."""

    def __init__(self, size: int, pages: Integers, out_degrees: Integers, dests: Integers) -> None:
        self.size = size
        self.pages = pages  # the URL of each
        self.out_degrees = out_degrees
        self.sources = np.repeat(np.arange(len(pages)), out_degrees)  # the page of each link
        self.dests = dests  # the URL of each link
        self.in_degrees = np.bincount(dests, minlength=size)

    def sum_by_url(self, of_links: Floats) -> Floats:
        return sums(self.dests, of_links, self.size)

    def mean_by_url(self, of_links: Floats) -> Floats:
        return self.sum_by_url(of_links) / (self.in_degrees + _SMOOTHING)

    def coupling(self, is_seed: NDArray[np.bool]) -> Floats:
        """Return how much each page links to what the seeds link to (bibliographic coupling).

        Links are weighed by IDF, so one that every page has tells nothing.
        """
        weights = idf(len(self.pages), self.in_degrees, "bm25")[self.dests]
        weights /= np.sqrt(self._sum_by_page(weights**2))[self.sources]
        of_seeds = self.sum_by_url(np.sqrt(weights) * is_seed[self.sources]) ** 2  # a power mean, as in `centroid`
        return self._sum_by_page(weights * of_seeds[self.dests])

    def cocitation(self, is_seed: NDArray[np.bool]) -> Floats:
        """Return how much each page is linked from those that link to seeds. Long lists of links count for less."""
        links_to_seeds = self._sum_by_page(np.isin(self.dests, self.pages[is_seed]).astype(np.float64))
        shared = self.sum_by_url((links_to_seeds / np.sqrt(self.out_degrees + 1))[self.sources])
        return (shared / np.sqrt(self.in_degrees + 1))[self.pages]

    def neighbours(self, outcomes: Outcomes) -> Floats:
        """Return for each link the mean gain of the visited links beside it."""
        places = np.arange(len(self.dests)) + _NEIGHBOURS * (self.sources + 1)  # with a gap between pages
        length = len(self.dests) + _NEIGHBOURS * (len(self.pages) + 2) + 1

        window = np.ones(2 * _NEIGHBOURS + 1)
        gains, visits = (np.convolve(sums(places, of_urls[self.dests], length), window, "same") for of_urls in outcomes)
        return np.asarray((gains / (visits + 1))[places])

    def _sum_by_page(self, of_links: Floats) -> Floats:
        return sums(self.sources, of_links, len(self.pages))


class GrowingArray:
    """An array that grows at its end."""

    def __init__(self, dtype: type[np.number]) -> None:
        self._parts = [np.zeros(0, dtype)]

    def extend(self, values: np.ndarray | Iterable[float]) -> None:
        self._parts.append(np.asarray(values, self._parts[0].dtype))

    @property
    def values(self) -> np.ndarray:
        if len(self._parts) > 1:
            self._parts = [np.concatenate(self._parts)]
        return self._parts[0]


def sums(groups: Integers, values: Floats, size: int) -> Floats:
    """Return the sum of the values in each of `size` groups."""
    return np.bincount(groups, values, size).astype(np.float64, copy=False)
