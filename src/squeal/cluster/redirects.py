"""Join responses into chains of redirects, and those into pages. This is `net.redirects.follow` for whole tables."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from squeal.cluster import responses
from squeal.cluster.lake import Lake, select_list
from squeal.formats.lake.layout import LANDING
from squeal.net.redirects import LOOP, MAX_REDIRECTS, too_many

_HOPS = "array<struct<from_url: string, status: long, to_url: string>>"
_HOP = "array(named_struct('from_url', r.url, 'status', r.status, 'to_url', r.next_url))"


class Outcomes(NamedTuple):
    responses: str  # a view
    chains: str  # a view: url, at, imported, hops, the `id` of the last response, and the `failure` of the chain


def follow_redirects(lake: Lake, found: str, is_usable: str, get: Callable[[str], str]) -> Outcomes:
    """Add the targets of the redirects in the view `found`, until none is missing.

    A target comes from a page `p` of the lake that meets the condition `is_usable`, or else from `get`, which takes
    a view of URLs and returns a view of responses.
    """
    for _ in range(MAX_REDIRECTS):
        targets, count = lake.checkpoint(
            f"SELECT DISTINCT next_url AS url FROM {found} r ANTI JOIN {found} t ON t.url = r.next_url "
            "WHERE next_url IS NOT NULL"
        )
        if not count:
            break
        stored, _ = lake.checkpoint(_as_responses(lake, targets, is_usable))
        rest = get(lake.view(f"SELECT url FROM {targets} ANTI JOIN {stored} USING (url)"))
        found = lake.view(f"SELECT * FROM {found} UNION ALL SELECT * FROM {stored} UNION ALL SELECT * FROM {rest}")
    return Outcomes(found, _chains(lake, found))


def page_rows(outcomes: Outcomes, chains: str) -> str:
    """Return the SQL for the columns of the chains, and for those that a page takes from where it lands."""
    own = {
        "final_url": "if(size(c.hops) > 0 AND r.verdict = 'refused', r.url, r.final_url)",
        "verdict": "if(c.failure IS NULL, r.verdict, 'error')",
        "error": "coalesce(c.failure, r.error)",
    }
    landing = select_list(LANDING, {name: f"r.{name}" for name in LANDING} | own)
    return f"SELECT c.*, {landing} FROM {chains} c JOIN {outcomes.responses} r USING (id)"


def _as_responses(lake: Lake, wanted: str, is_usable: str) -> str:
    """Return the SQL for stored pages in the form of responses. One that was redirected stands for its first hop."""
    given = {name: f"p.{name}" for name in (*LANDING, "url", "imported")} | {
        "id": "concat('stored ', p.url)",
        "at": "p.checked_at",
        "next_url": "h.to_url",
        "status": "coalesce(h.status, p.status)",
        "is_asked": "false",
        "is_stored": "true",
    }
    return f"""SELECT {select_list(responses.COLUMNS, given)} FROM {lake.table("page")} p
        SEMI JOIN {wanted} w ON w.url = p.url
        LEFT JOIN {lake.table("redirect")} h ON h.url = p.url AND h.hop = 1 WHERE {is_usable}"""


def _chains(lake: Lake, found: str) -> str:
    """Return a view of the chain of each URL that was asked for or landed on, going by its latest response."""
    latest = lake.view(
        f"""SELECT url, is_asked, last.* FROM (
            SELECT url, bool_or(is_asked) AS is_asked,
                max_by(struct(id, at, imported, is_stored, status, next_url), struct(at, md5 IS NOT NULL, id)) AS last
            FROM {found} WHERE id IS NOT NULL GROUP BY url)"""
    )
    direct = f"""SELECT url, at, imported, CAST(array() AS {_HOPS}) AS hops, id, CAST(NULL AS STRING) AS failure
        FROM {latest} WHERE next_url IS NULL AND NOT is_stored"""
    if not lake.rows(f"SELECT 1 FROM {found} WHERE next_url IS NOT NULL LIMIT 1"):
        return lake.view(direct)
    latest, _ = lake.checkpoint(f"SELECT * FROM {latest}")
    is_loop = "exists(hops, hop -> hop.from_url = target)"
    redirected, _ = lake.checkpoint(
        f"""WITH RECURSIVE chain AS (
            SELECT url, at, imported, CAST({_HOP} AS {_HOPS}) AS hops, id, next_url AS target
            FROM {latest} r WHERE is_asked AND next_url IS NOT NULL
            UNION ALL
            SELECT c.url, c.at, c.imported, if(r.next_url IS NULL, hops, concat(hops, {_HOP})), r.id, r.next_url
            FROM chain c JOIN {latest} r ON r.url = c.target WHERE size(hops) <= {MAX_REDIRECTS} AND NOT {is_loop}
        ) SELECT url, at, imported, hops, id, CASE WHEN target IS NULL THEN NULL WHEN {is_loop} THEN '{LOOP}'
            ELSE '{too_many()}' END AS failure
        FROM (SELECT *, row_number() OVER (PARTITION BY url ORDER BY size(hops) DESC, target) AS place FROM chain)
        WHERE place = 1"""
    )
    return lake.view(f"{direct} UNION ALL SELECT * FROM {redirected}")
