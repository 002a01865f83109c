"""PageRank over a lake, by the same power iteration as over the store.

The links stay on the executors, as blocks of a matrix. The scores, 8 bytes a page, go round through the driver.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from squeal.apps.rank import RankedPage
from squeal.cluster.lake import Lake
from squeal.document.robots import nofollow_sql
from squeal.errors import NotSupportedError
from squeal.mining.exchanges import exchanges
from squeal.mining.ranks import Vector, link_matrix, pagerank
from squeal.pages.job import Job

MAX_PAGES = 250_000_000  # the scores are one array, and Java's hold 2 GB

# These two bound the memory of the driver and of an executor. They were chosen by judgement, not tuned.
_MAX_CROSSING = 100_000_000  # links between sites, which the driver searches for exchanges
_LINKS_IN_BLOCK = 20_000_000


class _DistributedMatrix:
    """The link matrix, with just the operations that `pagerank` uses. It is only ever multiplied as its transpose."""

    def __init__(self, lake: Lake, edges: str, pages: int, links: int) -> None:
        self._lake, self._edges, self._pages = lake, edges, pages
        blocks = max(lake.spark.sparkContext.defaultParallelism, links // _LINKS_IN_BLOCK)
        ranges = lake.spark.table(edges).repartitionByRange(blocks, "target")
        self.blocks = ranges.rdd.mapPartitions(_block).persist()
        self.T = self

    def sum(self, axis: int) -> Vector:
        degrees = np.zeros(self._pages)
        sources, counts = _arrays(self._lake, f"SELECT source, count(*) FROM {self._edges} GROUP BY source")
        degrees[sources] = counts
        return degrees

    def __matmul__(self, scores: Vector) -> Vector:
        shared, result = self._lake.spark.sparkContext.broadcast(scores), np.zeros(self._pages)
        sums = self.blocks.map(lambda block: (block[0], np.bincount(block[2], shared.value[block[1]])))
        for first, part in sums.collect():
            result[first : first + len(part)] += part
        shared.destroy()
        return result


def _block(rows: Iterable[tuple[int, int]]) -> Iterator[tuple[int, Vector, Vector]]:
    """Pack a partition's links as: the first target, the sources, and the targets counted from the first."""
    pairs: Vector = np.fromiter(map(tuple, rows), np.dtype((np.int32, 2)))
    if len(pairs):
        first = int(pairs[:, 1].min())
        yield first, pairs[:, 0].copy(), pairs[:, 1] - first


def rank(lake: Lake, job: Job, limit: int) -> list[RankedPage]:
    """Replace the lake's `pagerank`, and return the best pages."""
    with lake.opened(may_be_new=False):
        count = _write_scores(lake, job)
        if not count:
            job.notice("the lake holds no pages; squeal cluster import or squeal cluster crawl adds some")
            return []
        sql = f"SELECT url, score FROM {lake.table('pagerank')} ORDER BY score DESC, url LIMIT {min(limit, count)}"
        return [RankedPage(place, url, score) for place, (url, score) in enumerate(lake.rows(sql), 1)]


def _write_scores(lake: Lake, job: Job) -> int:
    """Compute and store the score of every page, and return the number of pages."""
    page = lake.table("page")
    good, count = lake.checkpoint(
        f"SELECT url, is_stuffed, nofollow FROM {page} WHERE verdict = 'ok' AND url = final_url"
    )
    if not count:
        return 0
    if count > MAX_PAGES:
        raise NotSupportedError(f"the lake has {count:,} pages, and at most {MAX_PAGES:,} can be ranked")
    numbered = lake.spark.table(good).rdd.zipWithIndex().map(lambda pair: (*pair[0], pair[1]))
    nodes, _ = lake.checkpoint(
        lake.spark.createDataFrame(numbered, "url string, is_stuffed boolean, nofollow boolean, id long").selectExpr(
            "*", "squeal_sqlite_text('site(?)', url) AS site"
        )
    )
    edges, links = lake.checkpoint(
        f"""SELECT DISTINCT s.id AS source, t.id AS target, NOT s.site <=> t.site AS is_crossing
        FROM {lake.table("link")} l JOIN {nodes} s ON s.url = l.source_url
        JOIN {page} p ON p.url = l.dest_url JOIN {nodes} t ON t.url = p.final_url
        WHERE s.id <> t.id AND NOT s.nofollow AND NOT {nofollow_sql("l.rel", "spark")}"""
    )
    matrix = _DistributedMatrix(lake, lake.view(f"SELECT source, target FROM {edges}"), count, links)
    try:
        scores = pagerank(matrix, np.ones(count, bool), _spam(lake, job, nodes, edges, count), job.check_cancelled)
    finally:
        matrix.blocks.unpersist()
    shared = lake.spark.sparkContext.broadcast(scores)
    scored = lake.spark.table(nodes).rdd.map(lambda node: (node.url, float(shared.value[node.id])))
    with lake.writing() as write:
        write.replace(
            "pagerank", f"SELECT * FROM {lake.view(lake.spark.createDataFrame(scored, 'url string, score double'))}"
        )
    lake.log.sweep(lake.commit, ["pagerank"])
    return count


def _spam(lake: Lake, job: Job, nodes: str, edges: str, count: int) -> Vector:
    """Return which pages are stuffed with hidden words, or are part of a link exchange."""
    spam = np.zeros(count, bool)
    spam[_arrays(lake, f"SELECT id FROM {nodes} WHERE is_stuffed")[0]] = True
    if lake.rows(f"SELECT count_if(is_crossing) FROM {edges}")[0][0] > _MAX_CROSSING:
        job.notice(f"link exchanges are not discounted: more than {_MAX_CROSSING:,} links lead from site to site")
        return spam
    crossing = link_matrix(count, *_arrays(lake, f"SELECT source, target FROM {edges} WHERE is_crossing"))
    ids, sites = _arrays(lake, f"SELECT id, xxhash64(site) FROM {nodes}")
    site_of = np.zeros(count, int)
    site_of[ids] = np.unique(sites, return_inverse=True)[1]
    for exchange in exchanges(crossing, site_of):
        spam[exchange.pages] = True
    return spam


def _arrays(lake: Lake, sql: str) -> list[Any]:
    return [column.to_numpy() for column in lake.spark.sql(sql).toArrow().columns]
