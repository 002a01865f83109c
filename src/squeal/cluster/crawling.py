"""Crawl in rounds. The frontier is a table of the lake, so the same command goes on after any kind of stop."""

from __future__ import annotations

import sys
import uuid
from typing import NamedTuple

from squeal.cluster.lake import Lake
from squeal.cluster.pages import LakePages, authority
from squeal.cluster.sql.values import quoted
from squeal.cluster.storing import latest_host_notes
from squeal.crawl.scope import Rules, Scope
from squeal.crawl.traps import trap_in
from squeal.document.robots import nofollow_sql
from squeal.net.pace import LONGEST_WAIT
from squeal.pages.job import Job
from squeal.store.database import now

# Both were chosen by judgement, not tuned.
DEPTH = 50  # by default. An endless series of pages would otherwise take a round for each, for ever.
PER_HOST = 200  # URLs in a round; the round lasts as long as its slowest host takes


class LakeCrawl(NamedTuple):
    resumed: bool
    rounds: int
    pages: int  # of this run
    waiting: int


def crawl(lake: Lake, job: Job, rules: Rules, max_pages: int | None, restart: bool) -> LakeCrawl:
    job = job.using(max_fetches=sys.maxsize, refetch_imports=True)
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
            waiting, count = lake.checkpoint(
                f"""SELECT url, min(depth) AS depth FROM {lake.table("_frontier")} WHERE crawl = {quoted(name)}
                GROUP BY url HAVING NOT bool_or(is_done)"""
            )
            if not count:
                with lake.writing() as write:
                    del write.commit.crawls[rules.identity]
            most = max_pages - pages if max_pages else None
            if not count or most == 0 or not (taken := _round(lake, job, rules, scope, waiting, most)):
                return LakeCrawl(resumed, rounds, pages, count)
            pages += taken
            rounds += 1


def _without_paused_hosts(lake: Lake, urls: str) -> str:
    """Leave out the URLs of hosts that asked for a long pause. They keep waiting, instead of ending as `blocked`."""
    paused = f"SELECT origin FROM ({latest_host_notes(lake)}) WHERE paused_until > {now() + LONGEST_WAIT * 500_000:.0f}"
    return f"(SELECT * FROM {urls} ANTI JOIN ({paused}) ON {authority('url')} = {authority('origin')})"


def _round(lake: Lake, job: Job, rules: Rules, scope: Scope, waiting: str, most: int | None) -> int:
    """Fetch one batch of the frontier, add the links that it leads to, and return the size of the batch."""
    from pyspark.sql.functions import udf

    name = lake.commit.crawls[rules.identity]
    batch, count = lake.checkpoint(
        f"""SELECT url, depth FROM (
            SELECT *, row_number() OVER (PARTITION BY {authority("url")} ORDER BY depth, url) AS turn
            FROM {_without_paused_hosts(lake, waiting)}
        ) WHERE turn <= {PER_HOST}"""
        + (f" ORDER BY turn, depth, url LIMIT {min(most, 2**30)}" if most else "")
    )
    if not count:
        job.notice("the remaining hosts have asked to be left alone for now")
        return 0
    LakePages(lake, job).get(lake.view(f"SELECT url FROM {batch}"), followed=True)
    frontier = f"(SELECT * FROM {lake.table('_frontier')} WHERE crawl = {quoted(name)})"
    seeds = f"SELECT final_url FROM {lake.table('page')} p SEMI JOIN {frontier} f ON f.url = p.url AND f.depth = 0"
    scope.add_roots([*rules.seeds, *(url for (url,) in lake.rows(seeds))])

    def is_wanted(source: str, url: str, depth: int) -> bool:
        return scope.contains(source) and not (scope.why_left_out(url, depth) or (rules.traps and trap_in(url)))

    lake.spark.udf.register("squeal_is_wanted", udf(is_wanted, "boolean", useArrow=False))
    allowed = f"AND NOT p.nofollow AND NOT {nofollow_sql('l.rel', 'spark')}" if rules.nofollow else ""
    with lake.writing() as write:
        write.add(
            "_frontier",
            f"""SELECT {quoted(name)} AS crawl, * FROM (
                SELECT url, depth, true AS is_done FROM {_without_paused_hosts(lake, batch)}
                UNION ALL
                SELECT url, min(depth), false FROM (
                    SELECT l.source_url, l.dest_url AS url, b.depth + 1 AS depth FROM {batch} b
                    JOIN {lake.table("page")} p USING (url) JOIN {lake.table("link")} l ON l.source_url = p.final_url
                    ANTI JOIN {frontier} f ON f.url = l.dest_url WHERE p.verdict = 'ok' {allowed}
                ) WHERE squeal_is_wanted(source_url, url, depth) GROUP BY url)""",
        )
    return count
