"""Take the measurements: compare each sampled page with all others, and follow links from it and to it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.sparse.csgraph import dijkstra

from squeal.apps.studies.locality.pairs import Pairs
from squeal.apps.studies.locality.paths import MAX_STEPS, Ball, Walk, balls_around, greedy_steps
from squeal.formats.categories import Directory
from squeal.mining.taxonomy import Category, Taxonomy
from squeal.mining.vectors import Array
from squeal.pages.job import Job
from squeal.store.corpus import Corpus

_PARTNERS = 5000  # pages that a sampled one makes pairs with, which bounds the memory
_CELLS = 2_500_000  # similarities worked out at once
_NEAREST = 0.01  # without categories, the share of pages that count as related to one; chosen by judgement


class PageCategories:
    """The categories of the study's pages, for comparing one page with all others. `filed` has them by page number."""

    def __init__(self, directory: Directory, filed: Mapping[int, Sequence[Category]], pages: int) -> None:
        filings = [category for _, category in directory.filings]
        self._forms = {"tree": Taxonomy(filings, {})}
        if directory.cross_links:
            self._forms["graph"] = Taxonomy(filings, directory.cross_links)
        self._own = {page: self._forms["tree"].numbers(categories) for page, categories in filed.items()}
        self._numbers = np.array([number for own in self._own.values() for number in own])
        self._starts = np.cumsum([0, *map(len, self._own.values())])[:-1]
        self._filed, self._pages = np.array(list(self._own)), pages

    def similarities(self, page: int) -> dict[str, Array]:
        if page not in self._own:
            return {form: np.full(self._pages, np.nan, np.float32) for form in self._forms}
        own = self._own[page]
        return {form: self._by_page(each.similarities(own)[self._numbers]) for form, each in self._forms.items()}

    def shares_category(self, page: int) -> Array:
        if page not in self._own:
            return np.full(self._pages, np.nan)
        return self._by_page(np.isin(self._numbers, self._own[page]))

    def _by_page(self, by_filing: Array) -> Array:
        best = np.full(self._pages, np.nan, np.float32)
        best[self._filed] = np.maximum.reduceat(by_filing, self._starts)
        return best


class Sampler:
    """A sampler measures the first few of `rows`, which are the corpus's pages in random order."""

    def __init__(
        self, corpus: Corpus, rows: Array, categories: PageCategories | None, depth: int, random: np.random.Generator
    ) -> None:
        self._corpus, self._rows, self._categories, self._depth, self._random = corpus, rows, categories, depth, random
        self._links = corpus.links[rows][:, rows]
        self._links.sort_indices()  # so that ties are broken at random too
        self._backlinks = self._links.T.tocsr()
        self._similarities: dict[str, list[Array]] = defaultdict(list, content=[], link=[])
        self._are_linked = [np.empty(0, bool)]
        self.balls: list[Ball] = []
        self.walks: list[Walk] = []

    def measure(self, job: Job, sample: int) -> Pairs:
        """Return the pairs that the sampled pages are in, and fill `balls` and `walks`."""
        sample = min(sample, len(self._rows)) if len(self._rows) > 1 else 0
        batch, partners = max(1, _CELLS // max(1, len(self._rows))), self._rows[: max(sample, _PARTNERS)]
        for start in range(0, sample, batch):
            ones = self._rows[start : min(start + batch, sample)]
            content = self._corpus.cosines.between(ones, self._rows)
            link = self._corpus.neighbourhoods.between(ones, partners).astype(np.float32)
            for n, page in enumerate(range(start, start + len(ones))):
                job.check_cancelled()
                job.on_status(f"comparing: {page:,} of {sample:,} pages")
                self._measure_page(page, content[n], link[n])
        none = np.empty(0, np.float32)
        similarities = {name: np.concatenate([none, *parts]) for name, parts in self._similarities.items()}
        return Pairs(similarities, np.concatenate(self._are_linked))

    def _measure_page(self, page: int, content: Array, link: Array) -> None:
        semantic = self._categories.similarities(page) if self._categories else {}
        there, back = (dijkstra(links, indices=page, unweighted=True) for links in (self._links, self._backlinks))
        later = slice(page + 1, len(link))  # the earlier pages have made their pairs with this one
        for name, values in {"content": content, "link": link, **semantic}.items():
            self._similarities[name].append(values[later].copy())
        self._are_linked.append(np.minimum(there, back)[later] == 1)
        related = self._categories.shares_category(page) if self._categories else _nearest(page, content)
        self.balls += balls_around(there, content, related, self._depth)
        self._walk_to(page, back, {"content": content, **semantic})

    def _walk_to(self, target: int, distances: Array, similarities: Mapping[str, Array]) -> None:
        """Walk from a random page that has a path to the target, once with each guide."""
        if not len(starts := np.flatnonzero(np.isfinite(distances) & (distances > 0))):
            return
        start = self._random.choice(starts)
        guides = {name: np.nan_to_num(values) for name, values in similarities.items() if values[target] > 0}
        guides |= {"degree": np.diff(self._links.indptr), "random": self._random.random(len(distances))}
        for guide, ratings in guides.items():
            steps = greedy_steps(self._links, start, target, ratings, MAX_STEPS)
            self.walks.append(Walk(guide, int(distances[start]), steps))


def _nearest(page: int, cosines: Array) -> Array:
    others = np.delete(cosines, page)
    least = np.sort(others)[-max(1, round(_NEAREST * len(others)))]
    return np.asarray((cosines >= least) & (cosines > 0), float)
