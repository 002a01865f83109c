"""Crawl in rounds. The frontier is a table of the lake, so the same command goes on after any kind of stop."""

from __future__ import annotations

import sys
import uuid
from dataclasses import replace
from typing import NamedTuple

from squeal.cluster.lake import Lake
from squeal.cluster.pages import LakePages, authority
from squeal.cluster.relations import NOT_NOFOLLOW
from squeal.crawl.scope import Rules, Scope
from squeal.crawl.traps import trap_in
from squeal.pages.job import Job

DEPTH = 50  # by default. An endless series of pages would otherwise take a round for each, for ever.
PER_HOST = 200  # URLs in a round; the round lasts as long as its slowest host takes


class LakeCrawl(NamedTuple):
    resumed: bool
    rounds: int
    pages: int  # of this run
    waiting: int


def crawl(lake: Lake, job: Job, rules: Rules, max_pages: int | None, restart: bool) -> LakeCrawl:
    job.settings, job.imports_are_old = replace(job.settings, max_fetches=sys.maxsize), True
    scope = Scope(rules)
    with lake.opened(may_be_new=True):
        resumed = rules.identity in lake.commit.crawls and not restart
        if not resumed:
            seeds = lake.view_of(zip(rules.seeds), {"url": "string"})
            with lake.writing() as write:
                name = write.commit.crawls[rules.identity] = uuid.uuid4().hex
                write.add("_frontier", f"SELECT '{name}' AS crawl, url, 0 AS depth, false AS is_done FROM {seeds}")
    rounds = pages = 0
    while True:
        job.check_cancelled()
        with lake.opened(may_be_new=False):
            name = lake.commit.crawls[rules.identity]
            waiting, count = lake.keep(
                f"""SELECT url, min(depth) AS depth FROM {lake.table("_frontier")} WHERE crawl = '{name}'
                GROUP BY url HAVING NOT bool_or(is_done)"""
            )
            if not count:
                with lake.writing() as write:
                    del write.commit.crawls[rules.identity]
            if not count or pages == max_pages:
                return LakeCrawl(resumed, rounds, pages, count)
            pages += _round(lake, job, rules, scope, waiting, max_pages and max_pages - pages)
            rounds += 1


def _round(lake: Lake, job: Job, rules: Rules, scope: Scope, waiting: str, most: int | None) -> int:
    from pyspark.sql.functions import udf

    name = lake.commit.crawls[rules.identity]
    batch, count = lake.keep(
        f"""SELECT url, depth FROM (
            SELECT *, row_number() OVER (PARTITION BY {authority("url")} ORDER BY depth, url) AS turn FROM {waiting}
        ) WHERE turn <= {PER_HOST}"""
        + (f" ORDER BY turn, depth, url LIMIT {min(most, 2**30)}" if most else "")
    )
    LakePages(lake, job).get(lake.view(f"SELECT url FROM {batch}"), followed=True)
    frontier = f"(SELECT * FROM {lake.table('_frontier')} WHERE crawl = '{name}')"
    seeds = f"SELECT final_url FROM {lake.table('page')} p SEMI JOIN {frontier} f ON f.url = p.url AND f.depth = 0"
    scope.add_roots([*rules.seeds, *(url for (url,) in lake.rows(seeds))])

    def is_wanted(source: str, url: str, depth: int) -> bool:
        return scope.contains(source) and not (scope.why_left_out(url, depth) or (rules.traps and trap_in(url)))

    lake.spark.udf.register("squeal_is_wanted", udf(is_wanted, "boolean", useArrow=False))
    allowed = f"AND NOT p.nofollow AND {NOT_NOFOLLOW}" if rules.nofollow else ""
    with lake.writing() as write:
        write.add(
            "_frontier",
            f"""SELECT '{name}' AS crawl, * FROM (
                SELECT url, depth, true AS is_done FROM {batch}
                UNION ALL
                SELECT url, min(depth), false FROM (
                    SELECT l.source_url, l.dest_url AS url, b.depth + 1 AS depth FROM {batch} b
                    JOIN {lake.table("page")} p USING (url) JOIN {lake.table("link")} l ON l.source_url = p.final_url
                    ANTI JOIN {frontier} f ON f.url = l.dest_url WHERE p.verdict = 'ok' {allowed}
                ) WHERE squeal_is_wanted(source_url, url, depth) GROUP BY url)""",
        )
    return count
