"""Join responses into chains of redirects, and those into pages. This is `net.redirects.follow` for whole tables.

A page here has `url`, `at`, `imported`, `is_asked` and `hops`, and from its last response `id`, `is_stored` and the
columns of `LANDING`. One that was not redirected has that response's links too.
"""

from __future__ import annotations

from collections.abc import Callable

from squeal.cluster import responses
from squeal.cluster.lake import Lake, select_list
from squeal.formats.lake.layout import LANDING
from squeal.net.redirects import LOOP, MAX_REDIRECTS, too_many

_FROM_RESPONSE = {name: responses.COLUMNS[name] for name in ("id", "is_stored", *LANDING, "links", *responses.ARRAYS)}
_HOPS = "array<struct<from_url: string, status: long, to_url: string>>"

TRANSIENT = ("error", "blocked")  # the verdicts that never replace a good page


def follow_redirects(lake: Lake, found: str, is_usable: str, get: Callable[[str], str]) -> str:
    """Return the SQL for the pages that the responses in the view `found` make.

    The target of a redirect may be missing. It comes from a page `p` of the lake that meets the condition `is_usable`,
    or else from `get`, which takes a view of URLs and returns a view of responses.
    """
    for stage in range(MAX_REDIRECTS + 1):
        chains, (count, dangling, unfinished) = lake.checkpoint_with(
            _first_hops(found), "count(*)", "count_if(next_id IS NULL)", "count_if(goes_on)"
        )
        if not dangling or stage == MAX_REDIRECTS:
            break
        targets = f"(SELECT DISTINCT next_url AS url FROM {chains} WHERE next_id IS NULL)"
        stored, known = lake.checkpoint(_as_responses(lake, targets, is_usable))
        parts = [found, stored]
        if known < dangling:
            parts.append(get(lake.view(f"SELECT url FROM {targets} ANTI JOIN {stored} USING (url)")))
        found = lake.view(" UNION ALL ".join(f"SELECT * FROM {part}" for part in parts))
    while unfinished:
        chains, (unfinished,) = lake.checkpoint_with(_doubled(chains), "count_if(goes_on)")
    direct = direct_pages(_latest(found))
    return f"{direct} UNION ALL {_redirected_pages(found, _ended(chains))}" if count else direct


def direct_pages(found: str) -> str:
    """Return the SQL for the pages that were not redirected, given at most one response for each URL."""
    chain = f"url, at, imported, is_asked, CAST(array() AS {_HOPS}) AS hops"
    rest = ", ".join(_FROM_RESPONSE)
    return f"SELECT {chain}, {rest} FROM {found} WHERE id IS NOT NULL AND next_url IS NULL AND NOT is_stored"


def link_rows(pages: str) -> str:
    """Return the SQL for the rows of `link`, given a table of pages."""
    links = f"SELECT url, posexplode(arrays_zip({', '.join(responses.ARRAYS)})) AS (number, link) FROM {pages}"
    return f"SELECT url AS source_url, number + 1 AS position, link.* FROM ({links})"


def redirect_rows(pages: str) -> str:
    """Return the SQL for the rows of `redirect`, given a table of pages."""
    return f"SELECT url, n + 1 AS hop, h.* FROM (SELECT url, posexplode(hops) AS (n, h) FROM {pages})"


def _redirected_pages(found: str, chains: str) -> str:
    """Return the SQL for the pages that were redirected. Their links belong to the pages that they land on."""
    given = {name: f"r.{name}" for name in ("id", "is_stored", *LANDING)} | {
        "final_url": "if(r.verdict = 'refused', r.url, r.final_url)",
        "verdict": "if(c.failure IS NULL, r.verdict, 'error')",
        "error": "coalesce(c.failure, r.error)",
    }
    return f"""SELECT c.url, c.at, c.imported, true, c.hops, {select_list(_FROM_RESPONSE, given)}
        FROM ({chains}) c JOIN {found} r USING (id)"""


def _latest(found: str) -> str:
    """Return the SQL for the latest response of each URL, passing over errors and refusals if there is another."""
    return f"""(SELECT * FROM (
        SELECT * EXCEPT (is_asked), bool_or(is_asked) OVER (PARTITION BY url) AS is_asked,
            row_number() OVER (PARTITION BY url ORDER BY verdict IN {TRANSIENT}, at DESC, md5 IS NULL, id DESC) AS place
        FROM {found} WHERE id IS NOT NULL) WHERE place = 1)"""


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


def _first_hops(found: str) -> str:
    """Return the SQL for a chain of one hop for each redirect.

    A chain has its `hops` and the `ids` of their responses. It leads to `next_url`, whose response is `next_id`, and
    it `goes_on` if that is a redirect too.
    """
    return f"""SELECT r.url, r.is_asked, r.at, r.imported, array(r.id) AS ids,
            array(named_struct('from_url', r.url, 'status', r.status, 'to_url', r.next_url)) AS hops,
            r.next_url, t.id AS next_id, t.next_url IS NOT NULL AS goes_on
        FROM {_latest(found)} r LEFT JOIN {_latest(found)} t ON t.url = r.next_url WHERE r.next_url IS NOT NULL"""


def _doubled(chains: str) -> str:
    """Return the SQL that adds to each chain the one that it goes on to. Five such steps pass the limit on hops."""
    return f"""SELECT * FROM {chains} WHERE NOT goes_on UNION ALL
        SELECT c.url, c.is_asked, c.at, c.imported, concat(c.ids, n.ids), concat(c.hops, n.hops), n.next_url, n.next_id,
            n.goes_on AND size(c.ids) + size(n.ids) <= {MAX_REDIRECTS} AND NOT arrays_overlap(c.ids, n.ids)
        FROM {chains} c JOIN {chains} n ON n.url = c.next_url WHERE c.goes_on"""


def _ended(chains: str) -> str:
    """Return the SQL for the chains that were asked for, cut at any `failure`, with the `id` of the last response."""
    leads_back = "transform(hops, (hop, n) -> array_contains(slice(hops.from_url, 1, n + 1), hop.to_url))"
    return f"""SELECT url, at, imported, slice(hops, 1, length) AS hops,
            CASE WHEN length = loop_at THEN '{LOOP}' WHEN length > {MAX_REDIRECTS} OR next_id IS NULL
                THEN '{too_many()}' END AS failure,
            if(failure IS NULL, next_id, ids[length - 1]) AS id
        FROM (
            SELECT *, int(nullif(array_position({leads_back}, true), 0)) AS loop_at,
                least(size(hops), loop_at, {MAX_REDIRECTS + 1}) AS length
            FROM {chains} WHERE is_asked)"""
