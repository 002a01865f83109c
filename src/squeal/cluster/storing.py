"""Write pages and their links into a lake, and compact it."""

from __future__ import annotations

from typing import NamedTuple

from squeal.cluster import responses
from squeal.cluster.lake import Lake, Write
from squeal.cluster.redirects import Outcomes, page_rows
from squeal.cluster.sql.values import quoted
from squeal.formats.lake.layout import LINK, LONGEST_LABEL, NOT_A_WORD, TABLES

TRANSIENT = ("error", "blocked")  # the verdicts that never replace a good page


class Written(NamedTuple):
    pages: int
    links: int


def write_pages(lake: Lake, write: Write, outcomes: Outcomes, followed: bool) -> Written:
    """Write the pages that are newer than the lake's.

    A fetch always is. An imported capture replaces only an older one, or the same one from a WAT file. But a transient
    failure never replaces a good page, since a lake keeps no versions to go back to.
    """
    newer, count = lake.checkpoint(
        f"""SELECT c.*, c.at AS checked_at, if(old.md5 = r.md5, old.fetched_at, c.at) AS fetched_at,
            {followed} OR coalesce(old.followed, false) AS followed, old.batch AS in_batch,
            if(size(c.hops) = 0, coalesce(r.links, 0), 0) AS links
        FROM {outcomes.chains} c JOIN {outcomes.responses} r USING (id)
        LEFT JOIN {lake.table("page")} old ON old.url = c.url
        WHERE r.verdict <> 'refused'
        AND NOT (old.verdict <=> 'ok' AND (c.failure IS NOT NULL OR r.verdict IN {TRANSIENT}))
        AND (old.url IS NULL OR NOT c.imported OR c.at > old.checked_at
            OR c.at = old.checked_at AND r.md5 IS NOT NULL AND old.md5 IS NULL)"""
    )
    if not count:
        return Written(0, 0)
    ((links, hops, replaced),) = lake.rows(f"SELECT sum(links), sum(size(hops)), count(in_batch) FROM {newer}")
    write.add("page", page_rows(outcomes, newer))
    landed = f"{outcomes.responses} r SEMI JOIN {newer} c ON c.id = r.id AND size(c.hops) = 0"
    link_rows = lake.view(
        f"""SELECT url AS source_url, number + 1 AS position, {", ".join(f"link.{name}" for name in responses.ARRAYS)}
        FROM (SELECT url, posexplode(arrays_zip({", ".join(responses.ARRAYS)})) AS (number, link) FROM {landed})"""
    )
    if links:
        write.add("link", f"SELECT source_url, {', '.join(LINK)} FROM {link_rows}", links)
    write.add("_label", _labels(link_rows, f"(SELECT url, title FROM {landed})"), links // 4)
    if hops:
        write.add(
            "redirect", f"SELECT url, n + 1 AS hop, h.* FROM (SELECT url, posexplode(hops) AS (n, h) FROM {newer})"
        )
    if replaced:
        write.add("_replaced", f"SELECT url, in_batch FROM {newer} WHERE in_batch IS NOT NULL")
    return Written(count, links)


def _labels(links: str, pages: str) -> str:
    """Return the SQL for `_label`, the index of anchors and titles by their words."""
    return f"""SELECT key, url, min(text) AS text, count(DISTINCT source_url) AS pages FROM (
        SELECT trim(regexp_replace(lower(text), {quoted(NOT_A_WORD)}, ' ')) AS key, * FROM (
            SELECT dest_url AS url, anchor AS text, source_url FROM {links} WHERE dest_url <> source_url
            UNION ALL SELECT url, title, url FROM {pages}
        ) WHERE length(text) <= {LONGEST_LABEL} AND startswith(url, 'http')
    ) WHERE key <> '' GROUP BY key, url"""


def latest_host_notes(lake: Lake) -> str:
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
        "_host": latest_host_notes(lake),
        "_frontier": f"SELECT * FROM {lake.table('_frontier')} WHERE crawl IN ({unfinished})",
    }
    with lake.writing() as write:
        write.drop("_replaced")
        for name in list(write.commit.tables):
            write.replace(name, rewritten[name], links // 4 if name == "_label" else links)
