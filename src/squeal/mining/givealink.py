"""GiveALink: pages are alike if people file them together. The measures are from Menczer's slides on Web mining."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from squeal.mining.link_collections import Collection, Entry
from squeal.mining.vectors import Array, idf

# The first two bound the work. They were chosen by judgement, not tuned.
NEIGHBOURHOOD = 400  # pages, among which prestige and centrality are worked out
_INTERMEDIATES = 100  # pages through which novelty looks for a shorter path
_DAMPING = 0.85  # as in PageRank
_ROUNDS = 100  # after which prestige is right to 7 digits


class Scored(NamedTuple):
    page: str
    score: float
    through: str | None = None  # for novelty, the page that leads to it


class Filing(NamedTuple):
    """How one collection files a page together with a seed."""

    similarity: float
    name: str
    entry: Entry
    seed: Entry


class GiveALink:
    """The rankings over all the collections. Each takes the keys of some seeds, and gives other pages, best first."""

    def __init__(self, collections: Sequence[Collection]) -> None:
        self.collections = collections
        self._pages = list(dict.fromkeys(page for collection in collections for page in collection.pages))
        self._number = {page: n for n, page in enumerate(self._pages)}
        # The pages of all the collections, end to end; and the places in that, in the order of their pages.
        self._members = np.fromiter((self._number[page] for one in collections for page in one.pages), np.int32)
        self._starts = np.cumsum([0, *(len(one.pages) for one in collections)])
        self._by_page = self._members.argsort(kind="stable")
        self._page_starts = np.concatenate([[0], np.bincount(self._members).cumsum()])

    def by_similarity(self, seeds: Iterable[str]) -> list[Scored]:
        """Rank by the mean similarity to the seeds."""
        return self._ranked(self._similarity(self._numbers(seeds)))

    def by_prestige(self, seeds: Iterable[str]) -> list[Scored]:
        """Rank by similarity times prestige."""
        return self._weighted(self._numbers(seeds), prestige)

    def by_centrality(self, seeds: Iterable[str]) -> list[Scored]:
        """Rank by similarity times centrality."""
        return self._weighted(self._numbers(seeds), centrality)

    def by_novelty(self, seeds: Iterable[str]) -> list[Scored]:
        """Rank by how much nearer a page is through one other page than directly."""
        direct = self._similarity(self._numbers(seeds))
        related = np.flatnonzero(direct)
        if not len(related):
            return []
        between = _best(direct, _INTERMEDIATES)
        with np.errstate(divide="ignore"):
            distances = 1 / direct[between, None] + 1 / self._sigma(between, related) - 2
        scores = np.zeros_like(direct)
        scores[related] = 1 / (1 + distances.min(axis=0)) / direct[related]
        through = dict(zip(related.tolist(), between[distances.argmin(axis=0)].tolist(), strict=True))
        return [one._replace(through=self._pages[through[self._number[one.page]]]) for one in self._ranked(scores)]

    def personal(self, seeds: Iterable[str]) -> list[Scored]:
        """Rank by the best similarity to a seed, weighted by the seed's IDF over the collections."""
        numbers, scores = self._numbers(seeds), np.zeros(len(self._pages))
        for seed in numbers:
            rarity = idf(len(self.collections), len(self._places(seed)), "none")
            scores = np.maximum(scores, rarity * self._similarity([seed]))
        scores[numbers] = 0
        return self._ranked(scores)

    def filings(self, seeds: Container[str], page: str) -> list[Filing]:
        """Return the collections that have both the page and a seed, strongest first."""
        found = []
        for holder, position in self._places(self._number[page]):
            collection = self.collections[holder]
            held = [n for n, key in enumerate(collection.pages) if key in seeds]
            if held:
                (alike,) = collection.lin(np.array([position]), np.array(held))
                nearest = collection.entries[held[int(alike.argmax())]]
                found.append(Filing(float(alike.max()), collection.name, collection.entries[position], nearest))
        return sorted(found, key=lambda filing: -filing.similarity)

    def entry(self, page: str) -> Entry:
        """Return the page's entry in the first collection that has it."""
        holder, position = self._places(self._number[page])[0]
        return self.collections[holder].entries[position]

    def _places(self, page: int) -> list[tuple[int, int]]:
        """Return each collection that has a page, and its position there."""
        places = self._by_page[self._page_starts[page] : self._page_starts[page + 1]]
        holders = self._starts.searchsorted(places, "right") - 1
        return list(zip(holders.tolist(), (places - self._starts[holders]).tolist(), strict=True))

    def _members_of(self, holder: int) -> Array:
        return self._members[self._starts[holder] : self._starts[holder + 1]]

    def _numbers(self, pages: Iterable[str]) -> list[int]:
        return sorted({self._number[page] for page in pages if page in self._number})

    def _held(self, pages: Iterable[int]) -> dict[int, Array]:
        """Return two rows for each collection that has some of the pages: their places in `pages`, and in it."""
        held = defaultdict(list)
        for n, page in enumerate(pages):
            for holder, position in self._places(page):
                held[holder].append((n, position))
        return {holder: np.array(pairs).T for holder, pairs in sorted(held.items())}

    def _similarity(self, seeds: Sequence[int]) -> Array:
        """Return the mean similarity of every page to the seeds, or 0 for a seed."""
        total = np.zeros(len(self._pages))
        for holder, (_, positions) in self._held(seeds).items():
            members = self._members_of(holder)
            for start in range(0, len(positions), 256):  # to bound the memory
                alike = self.collections[holder].lin(positions[start : start + 256], np.arange(len(members)))
                total[members] += alike.sum(axis=0)
        total[list(seeds)] = 0
        return total / max(1, len(self.collections) * len(seeds))

    def _sigma(self, ones: Array, others: Array) -> Array:
        """Return the pairwise similarity, averaged over all collections, with 0 for a page and itself."""
        total = np.zeros((len(ones), len(others)))
        column_of = np.full(len(self._pages), -1)
        column_of[others] = np.arange(len(others))
        for holder, (rows, positions) in self._held(ones.tolist()).items():
            columns = column_of[self._members_of(holder)]
            wanted = np.flatnonzero(columns >= 0)
            total[np.ix_(rows, columns[wanted])] += self.collections[holder].lin(positions, wanted)
        return np.asarray(total * (ones[:, None] != others) / len(self.collections))

    def _weighted(self, seeds: list[int], measure: Callable[[Array], Array]) -> list[Scored]:
        similarity = self._similarity(seeds)
        if not similarity.any():
            return []
        near = seeds[: NEIGHBOURHOOD // 4]
        near += _best(similarity, NEIGHBOURHOOD - len(near)).tolist()
        while len(near) < NEIGHBOURHOOD and len(further := _best(self._similarity(near), NEIGHBOURHOOD - len(near))):
            near += further.tolist()
        pages, scores = np.array(near), np.zeros_like(similarity)
        scores[pages] = similarity[pages] * measure(self._sigma(pages, pages))
        return self._ranked(scores)

    def _ranked(self, scores: Array) -> list[Scored]:
        return [Scored(self._pages[page], float(scores[page])) for page in _best(scores, len(scores))]


def prestige(sigma: Array) -> Array:
    """Return PageRank over similarities: p(x) = 1 - a + a * sum over y of s(x, y) p(y) / (sum over z of s(y, z))."""
    totals = sigma.sum(axis=0)
    shares, scores = sigma / np.where(totals > 0, totals, 1), np.ones(len(sigma))
    for _ in range(_ROUNDS):
        scores = 1 - _DAMPING + _DAMPING * (shares @ scores)
    return scores


def centrality(sigma: Array) -> Array:
    """Return the mean over all pages of 1 / (1 + the shortest path there), where a step is 1 / s - 1 long."""
    with np.errstate(divide="ignore"):
        distances = 1 / sigma - 1
    np.fill_diagonal(distances, 0)
    for between in range(len(sigma)):  # the Floyd-Warshall algorithm
        np.minimum(distances, distances[:, between, None] + distances[between], out=distances)
    return np.asarray((1 / (1 + distances)).mean(axis=1))


def _best(scores: Array, limit: int) -> Array:
    positive = np.flatnonzero(scores > 0)
    return positive[np.argsort(-scores[positive], kind="stable")[:limit]]
