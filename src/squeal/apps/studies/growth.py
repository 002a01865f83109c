"""Grow the store's pages into a graph by each model, and compare it with the real one."""

from __future__ import annotations

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import fields
from itertools import product
from numbers import Real
from pathlib import Path
from typing import NamedTuple

import numpy as np

from squeal.apps.studies.common import check_plot, histogram, pages_with_words, rounded, save_plot
from squeal.errors import ProgrammingError
from squeal.formats import plots
from squeal.mining import growth, statistics
from squeal.mining.vectors import Array
from squeal.pages.job import Job
from squeal.relations.relation import Context
from squeal.store.corpus import Corpus

REAL = "store"
MODELS: dict[str, type[growth.Model]] = {
    "preferential": growth.Preferential,
    "copying": growth.Copying,
    "uniform-mixture": growth.UniformMixture,
    "trade-off": growth.TradeOff,
    "local-content": growth.LocalContent,
    "degree-similarity": growth.DegreeSimilarity,
}

_RANGES = {"psi": (0, 1), "beta": (0, 1), "alpha": (0, 20), "phi": (0, 10**6), "rho": (0.001, 10**6)}
_BATCH = 500  # pages whose similarities are in memory at once


class ModelFit(NamedTuple):
    """A model's Kolmogorov-Smirnov distances from the store's two distributions. `rank` goes by the larger."""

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
) -> Growth:
    for name, values in parameters.items():
        low, high = _RANGES[name]
        if not values or not all(isinstance(value, Real) and low <= float(value) <= high for value in values):
            raise ProgrammingError(f"{name} must be one or more numbers from {low} to {high:,}")
    check_plot(plot)
    context.job.on_status("reading the pages")
    corpus = context.corpus
    rows = pages_with_words(context, corpus)
    if len(rows) > max_pages:
        context.job.notice(f"{max_pages:,} random pages of {len(rows):,} are used, with the links between them")
    arrivals = np.random.default_rng(random_seed).permutation(rows)[:max_pages]
    graphs = _grow(context.job, corpus, arrivals, parameters, random_seed)
    study = Growth(_fits(graphs), [], [])
    for model, label, in_degrees, cosines in graphs:
        degrees = np.unique(in_degrees)
        for point in zip(degrees, statistics.shares_at_least(in_degrees, degrees), strict=True):
            study.degrees.append(rounded(DegreePoint(model, label, *point)))
        for low_edge, high_edge, _, share in histogram(cosines):
            study.similarities.append(rounded(SimilarityBin(model, label, low_edge, high_edge, share)))
    if plot:
        save_plot(context, plot, _chart(study, len(arrivals)))
    return study


def _grow(
    job: Job, corpus: Corpus, arrivals: Array, parameters: Mapping[str, Sequence[float]], random_seed: int
) -> list[_Graph]:
    """Return the real graph, then the grown ones, in which each page has its real text and number of links."""
    links = corpus.links[arrivals][:, arrivals]
    models = {}
    for name, kind in MODELS.items() if links.nnz else ():
        own = [field.name for field in fields(kind) if field.name in _RANGES]
        for values in product(*(parameters[parameter] for parameter in own)):
            label = " ".join(f"{parameter}={value:g}" for parameter, value in zip(own, values, strict=True))
            # A stream of its own, so that a row does not depend on which others were asked for.
            random = np.random.default_rng([random_seed, zlib.crc32(f"{name} {label}".encode())])
            models[name, label] = kind(len(arrivals), links.nnz / len(arrivals), random, *values)
    found = {key: [np.empty(0, np.float32)] for key in [(REAL, ""), *models]}
    for start in range(0, len(arrivals), _BATCH):
        job.on_status(f"growing: {start:,} of {len(arrivals):,} pages")
        for page, cosines in enumerate(corpus.cosines.between(arrivals[start : start + _BATCH], arrivals), start):
            job.check_cancelled()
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


def _chart(study: Growth, pages: int) -> plots.Chart:
    """Plot the store's distributions, and those of each model with its closest parameters."""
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
