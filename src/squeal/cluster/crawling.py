"""Crawl in rounds. The frontier is a table of the lake, so the same command goes on after any kind of stop."""

from __future__ import annotations

import sys
import uuid
from typing import NamedTuple

from squeal.cluster.hosts import authority
from squeal.cluster.lake import Lake
from squeal.cluster.pages import LakePages
from squeal.cluster.sql.values import quoted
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
            _begin(lake, rules)
    rounds = pages = 0
    while True:
        job.check_cancelled()
        with lake.opened(may_be_new=False):
            frontier = _frontier(lake, rules)
            turns, (waiting, size, seeds) = lake.checkpoint_with(
                _turns(lake, frontier), "count(*)", f"count_if(turn <= {PER_HOST})", "count_if(depth = 0)"
            )
            if not waiting:
                with lake.writing() as write:
                    del write.commit.crawls[rules.identity]
                break
            if max_pages and pages == max_pages:
                break
            if not size:
                job.notice("the remaining hosts have asked to be left alone for now")
                break
            batch = f"(SELECT * FROM {turns} WHERE turn <= {PER_HOST})"
            if max_pages and size > max_pages - pages:
                batch, size = lake.checkpoint(f"{batch} ORDER BY turn, depth, url LIMIT {max_pages - pages}")
            LakePages(lake, job).get(f"(SELECT url FROM {batch})", followed=True)
            if seeds or not rounds:
                scope.add_roots([*rules.seeds, *_landings_of_seeds(lake, frontier)])
            _advance(lake, rules, scope, batch)
        pages += size
        rounds += 1
    return LakeCrawl(resumed, rounds, pages, waiting)


def _begin(lake: Lake, rules: Rules) -> None:
    seeds = lake.view_of(zip(rules.seeds), {"url": "string"})
    with lake.writing() as write:
        name = write.commit.crawls[rules.identity] = uuid.uuid4().hex
        write.add("_frontier", f"SELECT '{name}' AS crawl, url, 0 AS depth, false AS is_done FROM {seeds}")


def _advance(lake: Lake, rules: Rules, scope: Scope, batch: str) -> None:
    """Mark the batch as done in the frontier, and add the new URLs that it leads to."""
    done = f"SELECT url, depth, true AS is_done FROM {batch} ANTI JOIN {_paused_hosts(lake)}"
    new = f"SELECT *, false FROM {_links_out(lake, rules, scope, batch)} ANTI JOIN {_frontier(lake, rules)} USING (url)"
    with lake.writing() as write:
        write.add("_frontier", f"SELECT {_name(lake, rules)} AS crawl, * FROM ({done} UNION ALL {new})")


def _name(lake: Lake, rules: Rules) -> str:
    return quoted(lake.commit.crawls[rules.identity])


def _frontier(lake: Lake, rules: Rules) -> str:
    return f"(SELECT * FROM {lake.table('_frontier')} WHERE crawl = {_name(lake, rules)})"


def _turns(lake: Lake, frontier: str) -> str:
    """Return the SQL for the waiting URLs, each with its `turn` at its host, which is null if the host is paused."""
    turn = f"row_number() OVER (PARTITION BY {authority('url')} ORDER BY depth, url)"
    return f"""SELECT url, depth, if(paused IS NULL, {turn}, NULL) AS turn
        FROM (SELECT url, min(depth) AS depth FROM {frontier} GROUP BY url HAVING NOT bool_or(is_done))
        LEFT JOIN {_paused_hosts(lake)}"""


def _paused_hosts(lake: Lake) -> str:
    """Return a join to the hosts that asked for a long pause. Their URLs keep waiting, and do not end as `blocked`."""
    return f"""(SELECT DISTINCT {authority("origin")} AS paused FROM {lake.table("_host")}
        WHERE paused_until > {now() + LONGEST_WAIT * 500_000:.0f}) ON paused = {authority("url")}"""


def _landings_of_seeds(lake: Lake, frontier: str) -> list[str]:
    sql = f"SELECT final_url FROM {lake.table('page')} p SEMI JOIN {frontier} f ON f.url = p.url AND f.depth = 0"
    return [url for (url,) in lake.rows(sql)]


def _links_out(lake: Lake, rules: Rules, scope: Scope, batch: str) -> str:
    """Return the SQL for the URLs in scope that the batch's pages lead to, each with its depth."""
    from pyspark.sql.functions import udf

    def is_wanted(source: str, url: str, depth: int) -> bool:
        return scope.contains(source) and not (scope.why_left_out(url, depth) or (rules.traps and trap_in(url)))

    lake.spark.udf.register("squeal_is_wanted", udf(is_wanted, "boolean", useArrow=False))
    allowed = f"AND NOT p.nofollow AND NOT {nofollow_sql('l.rel', 'spark')}" if rules.nofollow else ""
    return f"""(SELECT l.dest_url AS url, min(b.depth) + 1 AS depth FROM {batch} b
        JOIN {lake.table("page")} p USING (url) JOIN {lake.table("link")} l ON l.source_url = p.final_url
        WHERE p.verdict = 'ok' {allowed} AND squeal_is_wanted(l.source_url, l.dest_url, b.depth + 1)
        GROUP BY l.dest_url)"""
