"""Grow the store's pages into a graph by each model, and compare it with the real one."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise, product
from numbers import Real
from pathlib import Path
from typing import NamedTuple

import numpy as np

from squeal.apps.export.destination import replacing
from squeal.apps.studies.sample import EDGES, bins_of, pages_with_words, rounded
from squeal.errors import ProgrammingError
from squeal.formats import plots
from squeal.mining import growth, statistics
from squeal.mining.vectors import Array
from squeal.relations.relation import Context
from squeal.store.corpus import Corpus

REAL = "store"
MODELS: dict[str, tuple[Callable[..., growth.Model], tuple[str, ...]]] = {
    "preferential": (growth.Preferential, ()),
    "copying": (growth.Copying, ("beta",)),
    "uniform-mixture": (growth.UniformMixture, ("psi",)),
    "trade-off": (growth.TradeOff, ("phi",)),
    "local-content": (growth.LocalContent, ("rho", "alpha")),
    "degree-similarity": (growth.DegreeSimilarity, ("psi", "alpha")),
}

_BATCH = 500  # pages whose similarities are in memory at once


class ModelFit(NamedTuple):
    """The two distances are Kolmogorov-Smirnov's, from the store's distribution. `rank` goes by the larger."""

    model: str
    parameters: str
    rank: int | None
    degree_distance: float | None
    similarity_distance: float | None
    links: int
    max_in_degree: int
    exponent: float | None
    mean_similarity: float | None


class DegreePoint(NamedTuple):
    model: str
    parameters: str
    in_degree: int
    share_at_least: float


class SimilarityBin(NamedTuple):
    model: str
    parameters: str
    low: float
    high: float
    share: float


class Growth(NamedTuple):
    summary: list[ModelFit]  # the store, then the models from the closest on
    degrees: list[DegreePoint]
    similarities: list[SimilarityBin]


class _Graph(NamedTuple):
    model: str
    parameters: str
    in_degrees: Array
    cosines: Array  # of each link


def study_growth(
    context: Context,
    parameters: Mapping[str, Sequence[float]],
    *,
    max_pages: int,
    random_seed: int,
    plot: Path | None,
    progress: Callable[[str], None],
) -> Growth:
    _check(parameters)
    image_format = plots.format_of(plot) if plot else ""
    progress("reading the pages")
    corpus = Corpus(context.store, context.job)
    rows = pages_with_words(context, corpus)
    if len(rows) > max_pages:
        context.job.notice(f"{max_pages:,} random pages of {len(rows):,} are used, with the links between them")
    arrivals = np.random.default_rng(random_seed).permutation(rows)[:max_pages]
    graphs = _grow(corpus, arrivals, parameters, random_seed, progress)
    study = Growth(
        _fits(graphs),
        [point for graph in graphs for point in _degrees(graph)],
        [share for graph in graphs for share in _similarities(graph)],
    )
    if plot:
        with replacing(plot, context.store.path) as file:
            plots.draw_curves(file, image_format, _chart(study, len(arrivals)))
    return study


def _check(parameters: Mapping[str, Sequence[float]]) -> None:
    limits = {"psi": (0, 1), "beta": (0, 1), "alpha": (0, 20), "phi": (0, 10**6), "rho": (0.001, 10**6)}
    for name, values in parameters.items():
        low, high = limits[name]
        if not values or not all(isinstance(value, Real) and low <= float(value) <= high for value in values):
            raise ProgrammingError(f"{name} must be one or more numbers from {low} to {high:,}")


def _grow(
    corpus: Corpus,
    arrivals: Array,
    parameters: Mapping[str, Sequence[float]],
    random_seed: int,
    progress: Callable[[str], None],
) -> list[_Graph]:
    """The real graph first. In the others each page has its real text, and makes as many links as it really has."""
    links = corpus.links[arrivals][:, arrivals]
    models = {}
    for name, (kind, own) in MODELS.items() if links.nnz else ():
        for values in product(*(parameters[parameter] for parameter in own)):
            chosen = dict(zip(own, values, strict=True))
            label = " ".join(f"{parameter}={value:g}" for parameter, value in chosen.items())
            # A stream of its own, so that a row does not depend on which others were asked for.
            random = np.random.default_rng([random_seed, zlib.crc32(f"{name} {label}".encode())])
            models[name, label] = kind(len(arrivals), links.nnz / len(arrivals), random, **chosen)
    found = {key: [np.empty(0, np.float32)] for key in [(REAL, ""), *models]}
    for start in range(0, len(arrivals), _BATCH):
        progress(f"growing: {start:,} of {len(arrivals):,} pages")
        for page, cosines in enumerate(corpus.cosines.between(arrivals[start : start + _BATCH], arrivals), start):
            corpus.job.check_cancelled()
            targets = links.indices[links.indptr[page] : links.indptr[page + 1]]
            found[REAL, ""].append(cosines[targets])
            for key, model in models.items():
                found[key].append(cosines[model.add(len(targets), cosines[:page])])
    in_degrees = [np.bincount(links.indices, minlength=len(arrivals)), *(m.in_degrees for m in models.values())]
    return [_Graph(*key, degrees, np.concatenate(found[key])) for key, degrees in zip(found, in_degrees, strict=True)]


def _fits(graphs: Sequence[_Graph]) -> list[ModelFit]:
    real, *grown = (
        ModelFit(
            graph.model,
            graph.parameters,
            None,
            None if graph.model == REAL else statistics.ks_distance(graph.in_degrees, graphs[0].in_degrees),
            None if graph.model == REAL else statistics.ks_distance(graph.cosines, graphs[0].cosines),
            len(graph.cosines),
            int(graph.in_degrees.max(initial=0)),
            statistics.tail_exponent(graph.in_degrees),
            statistics.mean(graph.cosines),
        )
        for graph in graphs
    )
    grown.sort(key=lambda fit: max(fit.degree_distance or 0, fit.similarity_distance or 0))
    return [rounded(real), *(rounded(fit._replace(rank=rank)) for rank, fit in enumerate(grown, 1))]


def _degrees(graph: _Graph) -> list[DegreePoint]:
    degrees = np.unique(graph.in_degrees)
    points = zip(degrees, statistics.shares_from(graph.in_degrees, degrees), strict=True)
    return [rounded(DegreePoint(graph.model, graph.parameters, *point)) for point in points]


def _similarities(graph: _Graph) -> list[SimilarityBin]:
    if not len(graph.cosines):
        return []
    shares = np.bincount(bins_of(graph.cosines), minlength=len(EDGES) - 1) / len(graph.cosines)
    return [
        rounded(SimilarityBin(graph.model, graph.parameters, float(low), float(high), share))
        for (low, high), share in zip(pairwise(EDGES), shares, strict=True)
    ]


def _chart(study: Growth, pages: int) -> plots.Chart:
    """Of each model, only the closest parameters."""
    best = {fit.model: fit.parameters for fit in reversed(study.summary)}
    degrees, similarities = {}, {}
    for key in ((model, best[model]) for model in (REAL, *MODELS) if model in best):
        name = " ".join(key).strip()
        points = [point for point in study.degrees if point[:2] == key]
        degrees[name] = [point.in_degree for point in points], [point.share_at_least for point in points]
        bins = [share for share in study.similarities if share[:2] == key]
        similarities[name] = [(share.low + share.high) / 2 for share in bins], [share.share for share in bins]
    return plots.Chart(
        f"Growth models: {pages:,} pages, {study.summary[0].links:,} links",
        [
            plots.Panel("In-degree", "Share of pages with at least that", degrees, logarithmic="xy", reference=REAL),
            plots.Panel("Content similarity", "Share of links in the bin", similarities, "", "x", reference=REAL),
        ],
    )
