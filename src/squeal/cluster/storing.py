"""Write pages and their links into a lake, and compact it."""

from __future__ import annotations

from typing import NamedTuple

from squeal.cluster.lake import Lake, Write
from squeal.cluster.redirects import TRANSIENT, link_rows, redirect_rows
from squeal.cluster.sql.values import quoted
from squeal.formats.lake.layout import LONGEST_LABEL, NOT_A_WORD, TABLES


class Written(NamedTuple):
    view: str  # of all the pages that were offered, with `is_newer` for those that were written
    pages: int
    links: int
    # These count the pages that were asked for, and not those on which they landed.
    failed: int
    landed_on_stored: int
    left_out: int


def write_pages(lake: Lake, write: Write, pages: str, followed: bool) -> Written:
    """Write those of the pages that are newer than the lake's. `pages` is SQL from `redirects`.

    A fetch always is. An imported capture replaces only an older one, or the same one from a WAT file. But a transient
    failure never replaces a good page, since a lake keeps no versions to go back to.
    """
    offered, (count, links, hops, replaced, *asked) = lake.checkpoint_with(
        f"""SELECT new.*, at AS checked_at, if(old.md5 = new.md5, old.fetched_at, at) AS fetched_at,
            {followed} OR coalesce(old.followed, false) AS followed, old.batch AS in_batch,
            new.verdict <> 'refused' AND NOT (old.verdict <=> 'ok' AND new.verdict IN {TRANSIENT})
            AND (old.url IS NULL OR NOT new.imported OR at > old.checked_at
                OR at = old.checked_at AND new.md5 IS NOT NULL AND old.md5 IS NULL) AS is_newer
        FROM ({pages}) new LEFT JOIN {lake.table("page")} old ON old.url = new.url""",
        "count_if(is_newer)",
        "sum(if(is_newer, links, 0))",
        "count_if(is_newer AND size(hops) > 0)",
        "count_if(is_newer AND in_batch IS NOT NULL)",
        "count_if(is_asked AND verdict <> 'ok')",
        "count_if(is_asked AND is_stored)",
        "count_if(is_asked AND NOT is_newer)",
    )
    newer = f"(SELECT * FROM {offered} WHERE is_newer)"
    if count:
        write.add("page", newer)
        titles = f"(SELECT url, title FROM {newer} WHERE size(hops) = 0)"
        write.add("_label", _labels(f"({link_rows(newer)})", titles), links // 4)
    if links:
        write.add("link", link_rows(newer), links)
    if hops:
        write.add("redirect", redirect_rows(newer))
    if replaced:
        write.add("_replaced", f"SELECT url, in_batch FROM {newer} WHERE in_batch IS NOT NULL")
    return Written(offered, count, links, *asked)


def _labels(links: str, pages: str) -> str:
    """Return the SQL for `_label`, the index of anchors and titles by their words."""
    return f"""SELECT key, url, min(text) AS text, count(DISTINCT source_url) AS pages FROM (
        SELECT trim(regexp_replace(lower(text), {quoted(NOT_A_WORD)}, ' ')) AS key, * FROM (
            SELECT dest_url AS url, anchor AS text, source_url FROM {links} WHERE dest_url <> source_url
            UNION ALL SELECT url, title, url FROM {pages}
        ) WHERE length(text) <= {LONGEST_LABEL} AND startswith(url, 'http')
    ) WHERE key <> '' GROUP BY key, url"""


def _latest_host_notes(lake: Lake) -> str:
    """Return the SQL for the latest robots.txt and pause of each origin."""
    latest = ", ".join(f"max_by({name}, noted_at) AS {name}" for name in TABLES["_host"] if name != "origin")
    return f"SELECT origin, {latest} FROM {lake.table('_host')} GROUP BY origin"


def compact(lake: Lake) -> None:
    """Rewrite each table as one batch, without the rows that no longer count."""
    with lake.opened(may_be_new=False):
        _rewrite_tables(lake)
        lake.log.sweep(lake.commit, TABLES)


def _rewrite_tables(lake: Lake) -> None:
    ((links,),) = lake.rows(f"SELECT count(*) FROM {lake.table('link')}")
    unfinished = ", ".join(map(quoted, lake.commit.crawls.values())) or "NULL"
    landed = f"(SELECT url, title FROM {lake.table('page')} WHERE url = final_url)"
    rewritten = {name: f"SELECT * FROM {lake.table(name)}" for name in TABLES} | {
        "_label": _labels(lake.table("link"), landed),
        "_host": _latest_host_notes(lake),
        "_frontier": f"SELECT * FROM {lake.table('_frontier')} WHERE crawl IN ({unfinished})",
    }
    with lake.writing() as write:
        write.drop("_replaced")
        for name in list(write.commit.tables):
            write.replace(name, rewritten[name], links // 4 if name == "_label" else links)
