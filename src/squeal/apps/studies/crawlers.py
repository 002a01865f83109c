"""Menczer's evaluation of topical crawlers: each gets a topic's words and seeds, and is judged by hidden targets."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from squeal import urls
from squeal.apps.studies.common import check_plot, save_plot
from squeal.apps.studies.topics import Topic
from squeal.crawl.scope import Rules
from squeal.crawl.summary import TopicalSummary
from squeal.crawl.topical.crawler import TermReader, crawl_topic
from squeal.crawl.topical.page_terms import Floats, Integers, PageTerms, term_ids_in
from squeal.crawl.topical.strategies import strategy_named
from squeal.crawl.topical.topic import Vector, total
from squeal.errors import DataError, ProgrammingError
from squeal.formats import plots
from squeal.relations.relation import Context
from squeal.store import visits
from squeal.store.database import Store

_MEASURES = ("Target recall", "Target precision", "Mean similarity to the targets")
_CACHED_PAGES = 5000
_MAX_PAGES = 1_000_000  # a curve has a point for each


class CrawlerPoint(NamedTuple):
    """A strategy's means over the topics, after so many pages. The last three fields describe the whole crawl."""

    strategy: str
    pages: int
    recall: float
    recall_error: float | None  # the standard error of that mean; None for one topic
    precision: float
    similarity: float
    cpu_ms_per_page: float
    fetch_ms_per_page: float
    frontier: int  # the most URLs that waited


class _Run(NamedTuple):
    curves: Floats  # a row for each measure, a column for each page
    costs: tuple[float, float, float]


class _CachingReader(TermReader):
    """A reader that caches, because the crawlers of one topic meet many of the same pages."""

    def __init__(self, store: Store, words: str) -> None:
        super().__init__(store, words)
        self._remembered = lru_cache(_CACHED_PAGES)(super().read)

    def read(self, document_id: int) -> PageTerms | None:
        return self._remembered(document_id)


def study_crawlers(
    context: Context,
    topics: Sequence[Topic],
    strategies: Sequence[str],
    *,
    max_pages: int,
    step: int,
    scope: str,
    random_seed: int,
    plot: Path | None,
) -> list[CrawlerPoint]:
    if max_pages > _MAX_PAGES:
        raise ProgrammingError(f"a study takes at most {_MAX_PAGES:,} pages for each crawl")
    common = Rules((), scope, random_seed=random_seed, is_trial=True)
    rules_of = {name: _with_strategy(common, name) for name in strategies}
    check_plot(plot)
    runs: dict[str, list[_Run]] = {name: [] for name in rules_of}
    for number, topic in enumerate(topics, 1):
        reader, found = _CachingReader(context.store, topic.words), {}
        for name, rules in rules_of.items():
            context.job.on_status(f"topic {number} of {len(topics)}, {topic.words}: {name}")
            summary = crawl_topic(
                context, replace(rules, seeds=topic.seeds, topic=topic.words), max_pages, reader=reader
            )
            if not summary.topical or not summary.topical.pages:
                example = "".join(f", such as {page}" for page in list(summary.examples.values())[:1])
                context.job.notice(f"“{topic.words}” is left out: {summary.stopped}{example}")
                break
            found[name] = summary.topical, summary.pages
        else:
            evaluator = _Evaluator(context, topic, reader)
            for name, (findings, visited) in found.items():
                runs[name].append(evaluator.measure(findings, visited, max_pages))
    if not all(runs.values()):
        raise DataError("no topic could be crawled")
    if plot:
        save_plot(context, plot, _chart(runs, max_pages))
    marks = [*range(step, max_pages, step), max_pages]
    return [point for name in runs for point in _points(name, runs[name], marks)]


def _with_strategy(rules: Rules, name: str) -> Rules:
    """Apply a strategy's name to the rules. `best-first:16` takes 16 pages in a round."""
    strategy, colon, batch = name.partition(":")
    strategy_named(strategy)
    if colon and not (batch.isdecimal() and int(batch)):
        raise ProgrammingError(f"{name}: after the colon comes the number of pages in a round, as in best-first:16")
    return replace(rules, strategy=strategy, batch=int(batch) if colon else None)


class _Evaluator:
    """An evaluator scores crawls by a topic's targets. It uses no IDF, so no score depends on other crawls' pages."""

    def __init__(self, context: Context, topic: Topic, reader: TermReader) -> None:
        self._context, self._topic, self._reader = context, topic, reader
        context.job.written_hosts.add(hosts=map(urls.host, topic.targets))
        with context.job.optional():
            pages = context.using(max_fetches=sys.maxsize, refetch_imports=True).fetch(topic.targets)
        self._targets = {urls.page_key(visits.landing_of(context.store, page)) for page in pages}
        if lost := [page for page in pages if page.document_id is None]:
            context.job.notice(
                f"{len(lost):,} of {len(pages):,} targets of “{topic.words}” cannot be fetched, and count as missed, "
                f"such as {lost[0].url} ({lost[0].error})"
            )
        readings = filter(None, (reader.read(page.document_id) for page in pages if page.document_id))
        self._centroid = total(_frequencies(page.terms[: page.own_length]) for page in readings).unit()

    def measure(self, findings: TopicalSummary, visited: int, max_pages: int) -> _Run:
        """Return a crawl's curves and costs. A crawl that ended early keeps its last values."""
        hits, similarities = np.zeros((2, visited))
        stored = self._context.corpus.outcomes([page.url for page in findings.pages])
        missing = set(self._targets)
        for url, _, position in findings.pages:
            hits[position - 1] = urls.page_key(url) in missing
            missing.discard(urls.page_key(url))
            similarities[position - 1] = self._similarity(stored[url].document_id if url in stored else None)
        pages = np.arange(1, visited + 1)
        curves = np.array([hits.cumsum() / len(self._targets), hits.cumsum() / pages, similarities.cumsum() / pages])
        costs = 1000 * findings.strategy_seconds / visited, 1000 * findings.fetching_seconds / visited
        return _Run(np.pad(curves, ((0, 0), (0, max_pages - visited)), "edge"), (*costs, findings.most_waiting))

    def _similarity(self, document_id: int | None) -> float:
        if not document_id or not (page := self._reader.read(document_id)):
            return 0
        description = self._topic.description
        wanted = _frequencies(term_ids_in(description, page.language)) if description else self._centroid
        return _frequencies(page.terms[: page.own_length]).dot(wanted)


def _frequencies(terms: Integers) -> Vector:
    distinct, counts = np.unique(terms, return_counts=True)
    return Vector(distinct, counts.astype(np.float64)).unit()


def _points(name: str, runs: Sequence[_Run], marks: Sequence[int]) -> list[CrawlerPoint]:
    cpu, fetching, frontier = np.mean([run.costs for run in runs], axis=0).tolist()
    costs = round(cpu, 2), round(fetching, 2), round(frontier)
    points = []
    for pages in marks:
        values = np.array([run.curves[:, pages - 1] for run in runs])
        recall, precision, similarity = values.mean(axis=0).round(4).tolist()
        error = round(float(values[:, 0].std(ddof=1)) / len(runs) ** 0.5, 4) if len(runs) > 1 else None
        points.append(CrawlerPoint(name, pages, recall, error, precision, similarity, *costs))
    return points


def _chart(runs: dict[str, list[_Run]], max_pages: int) -> plots.Chart:
    means = {name: np.mean([run.curves for run in own], axis=0) for name, own in runs.items()}
    pages = range(1, max_pages + 1)
    panels = [
        plots.Panel("Pages fetched", measure, {name: (pages, curves[row].tolist()) for name, curves in means.items()})
        for row, measure in enumerate(_MEASURES)
    ]
    topics = len(next(iter(runs.values())))
    return plots.Chart(f"Topical crawlers: {f'mean of {topics} topics' if topics > 1 else 'one topic'}", panels)
