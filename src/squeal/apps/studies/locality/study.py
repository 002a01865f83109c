"""Run the locality study, sum it up and plot it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from squeal.apps.studies.common import EDGES, check_plot, curves, pages_with_words, rounded, save_plot
from squeal.apps.studies.locality import pairs, paths
from squeal.apps.studies.locality.paths import MAX_STEPS
from squeal.apps.studies.locality.sampling import PageCategories, Sampler
from squeal.errors import DataError, OperationalError, ProgrammingError
from squeal.formats.categories import Directory
from squeal.formats.plots import Chart, Map, Panel
from squeal.mining import statistics
from squeal.mining.vectors import Array
from squeal.relations.relation import Context
from squeal.relations.similarities import DEFAULT_TABLE, has_default_table, stored_directory
from squeal.store import categories
from squeal.store.corpus import Corpus

_MAX_SAMPLE = 5000
_MAX_DEPTH = 100


class Figure(NamedTuple):
    measure: str
    value: float | None
    cases: int  # what it rests on: pairs, pages, points, bins or walks
    meaning: str


class Locality(NamedTuple):
    summary: list[Figure]
    correlations: list[pairs.Correlation]
    distributions: list[pairs.Share]
    maps: list[pairs.MapCell]
    rankings: list[pairs.RankingPoint]
    distance: list[paths.DistancePoint]
    links: list[pairs.LinkProbability]
    navigation: list[paths.Navigation]


def study_locality(
    context: Context,
    directory: Directory | None,
    *,
    sample: int,
    depth: int,
    random_seed: int,
    plot: Path | None,
) -> Locality:
    if sample > _MAX_SAMPLE or depth > _MAX_DEPTH:
        raise ProgrammingError(f"a study samples at most {_MAX_SAMPLE:,} pages, to a depth of {_MAX_DEPTH} at most")
    check_plot(plot)
    context.job.on_status("reading the pages")
    corpus, random = context.corpus, np.random.default_rng(random_seed)
    rows = random.permutation(pages_with_words(context, corpus))
    categorised = _page_categories(context, corpus, rows, directory)
    sampler = Sampler(corpus, rows, categorised, depth, random)
    sampled = sampler.measure(context.job, sample)
    context.job.on_status("making the tables")
    study = Locality(
        [Figure("pages", len(rows), len(corpus.pages), "stored pages that have words")],
        pairs.correlations(sampled),
        pairs.distributions(sampled),
        pairs.maps(sampled),
        pairs.rankings(sampled),
        paths.distance_points(sampler.balls),
        pairs.link_probabilities(sampled),
        paths.navigation(sampler.walks),
    )
    points = paths.scatter_points(sampler.balls)
    study.summary.extend(_figures(study, sampled, points, "category" if categorised else "content"))
    tables: list[Any] = [list(map(rounded, table)) for table in study]
    study = Locality(*tables)
    if plot:
        save_plot(context, plot, _chart(study, points, sampler.walks))
    return study


def _page_categories(context: Context, corpus: Corpus, rows: Array, given: Directory | None) -> PageCategories | None:
    notice = context.job.notice
    if not (directory := given or _stored_categories(context)):
        notice("with no categories there is no semantic similarity, and `related` means the most alike in content")
        return None
    for text in directory.notices:
        notice(text)
    by_row = corpus.filed(directory.filings)
    filed = {page: by_row[row] for page, row in enumerate(rows.tolist()) if row in by_row}
    if not filed:
        notice(f"the categories are not used: none of their pages is stored, such as {directory.filings[0][0]}")
        return None
    names = {category for _, category in directory.filings}
    notice(
        f"pages with a category: {len(filed):,} of {len(rows):,}; categories: {len(names):,}; "
        f"levels: {max(map(len, names))}; cross-links: {len(directory.cross_links):,}"
        + ("" if directory.cross_links else ", so the graph form equals the tree form")
    )
    if given:
        _save_categories(context, given)
    return PageCategories(directory, filed, len(rows))


def _stored_categories(context: Context) -> Directory | None:
    try:
        directory = stored_directory(context.store)
    except DataError as error:  # the table may be about something else
        context.job.notice(str(error))
        return None
    if directory:
        source = f"your table `{DEFAULT_TABLE}`" if has_default_table(context.store) else "the last study that had some"
        context.job.notice(f"the categories are those of {source}")
    return directory


def _save_categories(context: Context, directory: Directory) -> None:
    try:
        categories.save(context.store, directory.filings, directory.cross_links)
    except OperationalError as error:
        context.job.notice(f"the categories are not kept for semantic_similarity: {error}")
    if has_default_table(context.store):
        context.job.notice(f"semantic_similarity goes on using your table `{DEFAULT_TABLE}`")


def _figures(study: Locality, sampled: pairs.Pairs, points: Array, related_by: str) -> Iterator[Figure]:
    for name, values in sampled.similarities.items():
        known = values[~np.isnan(values)]
        yield Figure(f"mean_{name}_similarity", statistics.mean(known), len(known), "of a pair of pages")
    for found in study.correlations:
        yield Figure(f"{found.one}_{found.other}_correlation", found.pearson, found.pairs, "Pearson's, over pairs")
    meaning = "of mean link distance and mean content similarity around a page; published: -0.76"
    yield Figure("distance_similarity_correlation", statistics.pearson(*points), points.shape[1], meaning)
    for near in study.distance[:1]:
        meaning = f"how many times likelier a linked page is to be related by {related_by} than any page"
        yield Figure("link_cluster_ratio", near.cluster_ratio, near.starts, meaning)
    meaning = "a in P(link) ~ r^-a, for lexical distance r"
    yield Figure("lexical_exponent", *pairs.decay(study.links, "lexical"), meaning)
    if "tree" in sampled.similarities:
        meaning = "a in P(link) ~ exp(-a h), for semantic distance h"
        yield Figure("semantic_decay", *pairs.decay(study.links, "semantic"), meaning)
    for walker in study.navigation:
        meaning = f"the share of greedy walks that reach their target in {MAX_STEPS} steps"
        yield Figure(f"arrived_by_{walker.guide}", walker.arrived, walker.walks, meaning)


def _chart(study: Locality, points: Array, walks: Sequence[paths.Walk]) -> Chart:
    correlations = ", ".join(
        f"{found.one}–{found.other} {found.pearson:.2f}" for found in study.correlations if found.pearson is not None
    )
    title = f"Locality: {study.summary[0].value:,} pages" + (correlations and f". Correlations: {correlations}")
    return Chart(title, list(_panels(study, points, walks)))


def _panels(study: Locality, points: Array, walks: Sequence[paths.Walk]) -> Iterator[Panel | Map]:
    lines = curves((b.similarity, (b.low + b.high) / 2, b.share / (b.high - b.low)) for b in study.distributions)
    yield Panel("Similarity", "Density of pairs", lines, "The similarities", "xy")

    dots, means = "one start and depth", "mean at each depth"
    lines = {dots: (points[0].tolist(), points[1].tolist())}
    lines |= curves((means, point.mean_distance, point.similarity) for point in study.distance)
    (found,) = (figure.value for figure in study.summary if figure.measure == "distance_similarity_correlation")
    title = "Content and link distance" + ("" if found is None else f": ρ = {found:.2f}")
    yield Panel("Mean link distance", "Mean content similarity", lines, title, scattered=[dots], reference=means)

    lines = curves(("ratio", point.mean_distance, point.cluster_ratio) for point in study.distance)
    yield Panel("Mean link distance", "Related nearby / related anywhere", lines, "Link-cluster ratio", "y")

    lines = curves(_arrivals(walks))
    yield Panel("Steps", "Share of walks that arrived", lines, "Greedy navigation", "x", reference="shortest path")

    for distance, logarithmic in (("lexical", "xy"), ("semantic", "y")):
        if bins := [b for b in study.links if b.distance == distance]:
            lines = curves(("a link", b.mean, b.linked) for b in bins)
            lines |= curves((f"link similarity over {pairs.NEIGHBOURS}", b.mean, b.neighbours) for b in bins)
            yield Panel(f"{distance.title()} distance", "Probability", lines, "Link probability", logarithmic)

    forms = dict.fromkeys(cell.form for cell in study.maps)
    for form in forms:
        lines = curves((p.ranked_by, p.recall, p.precision) for p in study.rankings if p.form == form)
        yield Panel("Recall", "Precision", lines, f"Ranking pairs ({form})", "x")
    axes = "Content similarity", "Link similarity", EDGES
    for form in forms:
        cells = [cell for cell in study.maps if cell.form == form]
        yield Map(*axes, {(c.content, c.link): c.precision for c in cells}, f"Precision ({form})")
        yield Map(*axes, {(c.content, c.link): c.recall or 0 for c in cells}, f"Recall ({form})", is_logarithmic=True)


def _arrivals(walks: Sequence[paths.Walk]) -> Iterator[tuple[str, int, float]]:
    """Yield the share of walks that arrived within each number of steps, for each guide and for the shortest paths."""
    lengths = defaultdict(list)
    for walk in walks:
        lengths[f"by {walk.guide}"].append(walk.steps or MAX_STEPS + 1)
    lengths["shortest path"] = [walk.shortest for walk in walks if walk.guide == "random"]
    for name, own in lengths.items():
        for most in range(1, MAX_STEPS + 1) if own else ():
            yield name, most, sum(steps <= most for steps in own) / len(own)
