"""Tables over a uniform sample of pairs of pages."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np

from squeal.apps.studies.common import EDGES, bins_of, histogram
from squeal.mining import statistics
from squeal.mining.pair_measures import lexical_distance
from squeal.mining.vectors import Array

SEMANTIC_FORMS = ("tree", "graph")
NEIGHBOURS = 0.1  # the link similarity above which two pages count as neighbours; not tuned

_DISTANCE_EDGES = {
    "lexical": (0, 0.5, 1, 2, 4, 8, 16, 32, 64, 128, 256),
    "semantic": (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1),
}
_MIN_LINKED = 5  # linked pairs that a bin needs to count in a fit; chosen by judgement


class Pairs(NamedTuple):
    similarities: Mapping[str, Array]  # content, link and any semantic forms; NaN where a page has no category
    are_linked: Array  # either way round


class Correlation(NamedTuple):
    one: str
    other: str
    pairs: int
    pearson: float | None
    spearman: float | None


class Share(NamedTuple):
    similarity: str
    low: float
    high: float
    pairs: int
    share: float


class MapCell(NamedTuple):
    """A cell of the grid of two similarities. `content` and `link` are its lower edges."""

    form: str
    content: float
    link: float
    pairs: int
    precision: float
    recall: float | None


class RankingPoint(NamedTuple):
    form: str
    ranked_by: str
    threshold: float
    pairs: int
    precision: float
    recall: float | None


class LinkProbability(NamedTuple):
    distance: str
    low: float
    high: float
    mean: float
    pairs: int
    linked: float
    neighbours: float


def correlations(pairs: Pairs) -> list[Correlation]:
    from scipy.stats import rankdata

    found = []
    ranks: dict[tuple[str, int], Array] = {}
    for names in combinations(pairs.similarities, 2):
        one, other = (pairs.similarities[name] for name in names)
        count = int((known := ~np.isnan(one + other)).sum())
        for name in names:
            if (name, count) not in ranks:
                ranks[name, count] = rankdata(pairs.similarities[name][known])
        spearman = statistics.pearson(*(ranks[name, count] for name in names))
        found.append(Correlation(*names, count, statistics.pearson(one[known], other[known]), spearman))
    return found


def distributions(pairs: Pairs) -> list[Share]:
    named = pairs.similarities.items()
    return [Share(name, *bin_) for name, values in named for bin_ in histogram(values[~np.isnan(values)])]


def maps(pairs: Pairs) -> list[MapCell]:
    """Return each cell's precision (its pairs' mean semantic similarity) and recall (their share of the sum)."""
    found = []
    for form, (content, link, semantic) in _categorised(pairs).items():
        cells = bins_of(content) * len(EDGES) + bins_of(link)
        counts, sums = np.bincount(cells), np.bincount(cells, semantic)
        for cell in np.flatnonzero(counts):
            x, y = (float(EDGES[edge]) for edge in divmod(cell, len(EDGES)))
            recall = statistics.ratio(sums[cell], sums.sum())
            found.append(MapCell(form, x, y, counts[cell], sums[cell] / counts[cell], recall))
    return found


def rankings(pairs: Pairs) -> list[RankingPoint]:
    """Return precision and recall, as in `maps`, of all the pairs whose score reaches each threshold."""
    found = []
    for form, (content, link, semantic) in _categorised(pairs).items():
        scores = {"content": content, "link": link, "mean": (content + link) / 2, "product": np.sqrt(content * link)}
        for name, score in scores.items():
            bins = bins_of(score)
            counts, sums = (np.bincount(bins, weights)[::-1].cumsum()[::-1] for weights in (None, semantic))
            for edge, count, total in zip(EDGES, counts, sums, strict=False):
                recall = statistics.ratio(total, sums[0])
                found.append(RankingPoint(form, name, float(edge), count, total / count, recall))
    return found


def link_probabilities(pairs: Pairs) -> list[LinkProbability]:
    """Lexical distance is 1 / cosine - 1, and semantic distance 1 - similarity in the tree."""
    distances = {"lexical": lexical_distance(pairs.similarities["content"])}
    if "tree" in pairs.similarities:
        distances["semantic"] = 1 - pairs.similarities["tree"]
    found = []
    for name, values in distances.items():
        edges = _DISTANCE_EDGES[name]
        known = values <= edges[-1]
        bins = bins_of(values[known], edges)
        counts = np.bincount(bins)
        columns = values, pairs.are_linked, pairs.similarities["link"] > NEIGHBOURS * (1 + 1e-6)
        means = np.array([np.bincount(bins, column[known]) for column in columns]) / counts.clip(1)
        for n in np.flatnonzero(counts):
            found.append(
                LinkProbability(name, float(edges[n]), float(edges[n + 1]), means[0, n], counts[n], *means[1:, n])
            )
    return found


def decay(bins: list[LinkProbability], distance: str) -> tuple[float | None, int]:
    """Fit a in P(link) ∝ r ** -a beyond a lexical distance of 1, or in P(link) ∝ exp(-a h). Count the bins used."""
    is_power = distance == "lexical"
    used = [b for b in bins if b.distance == distance and b.low >= is_power and b.linked * b.pairs >= _MIN_LINKED]
    means = np.array([b.mean for b in used])
    return statistics.slope(np.log(means) if is_power else means, -np.log([b.linked for b in used])), len(used)


def _categorised(pairs: Pairs) -> dict[str, tuple[Array, ...]]:
    """For each semantic form, return the three similarities of the pairs in which both pages have a category."""
    values = pairs.similarities
    return {
        form: tuple(values[name][known] for name in ("content", "link", form))
        for form in SEMANTIC_FORMS
        if form in values and (known := ~np.isnan(values[form])).any()
    }
