"""Run the study, and sum it up."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from squeal.apps.export.destination import replacing
from squeal.apps.studies.locality import pairs, paths
from squeal.apps.studies.locality.chart import chart
from squeal.apps.studies.locality.records import Figure, Locality
from squeal.apps.studies.locality.survey import MOST_STEPS, Meanings, Survey
from squeal.apps.studies.sample import pages_with_words, rounded
from squeal.errors import DataError, OperationalError, ProgrammingError
from squeal.formats import plots
from squeal.formats.categories import Directory
from squeal.mining import statistics
from squeal.mining.vectors import Array
from squeal.relations.relation import Context
from squeal.relations.similarities import USUAL_TABLE, has_usual_table, stored_directory
from squeal.store import categories
from squeal.store.corpus import Corpus

_MOST_SAMPLED = 5000
_DEEPEST = 100


def study_locality(
    context: Context,
    directory: Directory | None,
    *,
    sample: int,
    depth: int,
    random_seed: int,
    plot: Path | None,
    progress: Callable[[str], None],
) -> Locality:
    if sample > _MOST_SAMPLED or depth > _DEEPEST:
        raise ProgrammingError(f"a study samples at most {_MOST_SAMPLED:,} pages, to a depth of {_DEEPEST} at most")
    image_format = plots.format_of(plot) if plot else ""
    progress("reading the pages")
    corpus, random = Corpus(context.store, context.job), np.random.default_rng(random_seed)
    rows = random.permutation(pages_with_words(context, corpus))
    meanings = _meanings(context, corpus, rows, directory)
    survey = Survey(corpus, rows, meanings, depth, random)
    sampled = survey.take(sample, progress)
    progress("making the tables")
    study = Locality(
        [Figure("pages", len(rows), len(corpus.pages), "stored pages that have words")],
        pairs.correlations(sampled),
        pairs.distributions(sampled),
        pairs.maps(sampled),
        pairs.rankings(sampled),
        paths.distance_points(survey.reaches),
        pairs.link_chances(sampled),
        paths.navigation(survey.walks),
    )
    points = paths.growing(survey.reaches)
    study.summary.extend(_figures(study, sampled, points, "category" if meanings else "content"))
    tables: list[Any] = [list(map(rounded, table)) for table in study]
    study = Locality(*tables)
    if plot:
        with replacing(plot, context.store.path) as file:
            plots.draw_curves(file, image_format, chart(study, points, survey.walks))
    return study


def _meanings(context: Context, corpus: Corpus, rows: Array, given: Directory | None) -> Meanings | None:
    notice = context.job.notice
    if not (directory := given or _stored(context)):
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
        _keep(context, given)
    return Meanings(directory, filed, len(rows))


def _stored(context: Context) -> Directory | None:
    try:
        directory = stored_directory(context.store)
    except DataError as error:  # the table may be about something else
        context.job.notice(str(error))
        return None
    if directory:
        source = f"your table `{USUAL_TABLE}`" if has_usual_table(context.store) else "the last study that had some"
        context.job.notice(f"the categories are those of {source}")
    return directory


def _keep(context: Context, directory: Directory) -> None:
    try:
        categories.keep(context.store, directory.filings, directory.cross_links)
    except OperationalError as error:
        context.job.notice(f"the categories are not kept for semantic_similarity: {error}")
    if has_usual_table(context.store):
        context.job.notice(f"semantic_similarity goes on using your table `{USUAL_TABLE}`")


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
        meaning = f"the share of greedy walks that reach their target in {MOST_STEPS} steps"
        yield Figure(f"arrived_by_{walker.guide}", walker.arrived, walker.walks, meaning)
