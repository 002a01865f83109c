"""From responses to pages: join redirects into chains, and write what is newer than the lake's."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from squeal.cluster import responses
from squeal.cluster.lake import Lake, Write
from squeal.cluster.sql.values import quoted
from squeal.formats.lake.layout import LANDING, LINK, LONGEST_LABEL, NOT_A_WORD, TABLES
from squeal.pages.visitor import MAX_REDIRECTS

_HOPS = "array<struct<from_url: string, status: long, to_url: string>>"
_HOP = "array(named_struct('from_url', r.url, 'status', r.status, 'to_url', r.next_url))"


class Outcomes(NamedTuple):
    responses: str  # a view
    chains: str  # a view: url, at, imported, hops, the `id` of the last response, and the `failure` of the chain


class Written(NamedTuple):
    pages: int
    links: int


def filled(columns: dict[str, str], given: dict[str, str]) -> str:
    """A select list with nulls for the columns that are not given."""
    return ", ".join(f"CAST({given.get(name, 'NULL')} AS {kind}) AS {name}" for name, kind in columns.items())


def follow_redirects(lake: Lake, found: str, is_usable: str, get: Callable[[str], str]) -> Outcomes:
    """Targets that `found` lacks come from the lake's usable pages `p`, or else from `get`, given their view."""
    for _ in range(MAX_REDIRECTS):
        targets, count = lake.keep(
            f"SELECT DISTINCT next_url AS url FROM {found} r ANTI JOIN {found} t ON t.url = r.next_url "
            "WHERE next_url IS NOT NULL"
        )
        if not count:
            break
        stored, _ = lake.keep(_as_responses(lake, targets, is_usable))
        rest = get(lake.view(f"SELECT url FROM {targets} ANTI JOIN {stored} USING (url)"))
        found = lake.view(f"SELECT * FROM {found} UNION ALL SELECT * FROM {stored} UNION ALL SELECT * FROM {rest}")
    return Outcomes(found, _chains(lake, found))


def page_rows(outcomes: Outcomes, chains: str) -> str:
    """The columns of the chains, and those that a page has from where it lands."""
    own = {
        "final_url": "if(size(c.hops) > 0 AND r.verdict = 'refused', r.url, r.final_url)",
        "verdict": "if(c.failure IS NULL, r.verdict, 'error')",
        "error": "coalesce(c.failure, r.error)",
    }
    landing = filled(LANDING, {name: f"r.{name}" for name in LANDING} | own)
    return f"SELECT c.*, {landing} FROM {chains} c JOIN {outcomes.responses} r USING (id)"


def write_pages(lake: Lake, write: Write, outcomes: Outcomes, followed: bool) -> Written:
    """An imported capture replaces only an older one, or the same one from a WAT file; a fetch always does."""
    newer, count = lake.keep(
        f"""SELECT c.*, c.at AS checked_at, if(old.md5 = r.md5, old.fetched_at, c.at) AS fetched_at,
            {followed} OR coalesce(old.followed, false) AS followed, old.batch AS in_batch,
            if(size(c.hops) = 0, coalesce(r.links, 0), 0) AS links
        FROM {outcomes.chains} c JOIN {outcomes.responses} r USING (id)
        LEFT JOIN {lake.table("page")} old ON old.url = c.url
        WHERE r.verdict <> 'refused' AND (old.url IS NULL OR NOT c.imported OR c.at > old.checked_at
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
    write.add("_label", labels(link_rows, f"(SELECT url, title FROM {landed})"), links // 4)
    if hops:
        write.add(
            "redirect", f"SELECT url, n + 1 AS hop, h.* FROM (SELECT url, posexplode(hops) AS (n, h) FROM {newer})"
        )
    if replaced:
        write.add("_replaced", f"SELECT url, in_batch FROM {newer} WHERE in_batch IS NOT NULL")
    return Written(count, links)


def labels(links: str, pages: str) -> str:
    return f"""SELECT key, url, min(text) AS text, count(DISTINCT source_url) AS pages FROM (
        SELECT trim(regexp_replace(lower(text), {quoted(NOT_A_WORD)}, ' ')) AS key, * FROM (
            SELECT dest_url AS url, anchor AS text, source_url FROM {links} WHERE dest_url <> source_url
            UNION ALL SELECT url, title, url FROM {pages}
        ) WHERE length(text) <= {LONGEST_LABEL} AND startswith(url, 'http')
    ) WHERE key <> '' GROUP BY key, url"""


def compact(lake: Lake) -> None:
    """Rewrite each table as one batch, without the rows that no longer count."""
    ((links,),) = lake.rows(f"SELECT count(*) FROM {lake.table('link')}")
    unfinished = ", ".join(map(quoted, lake.commit.crawls.values())) or "NULL"
    landed = f"(SELECT url, title FROM {lake.table('page')} WHERE url = final_url)"
    rewritten = {name: f"SELECT * FROM {lake.table(name)}" for name in TABLES} | {
        "_label": labels(lake.table("link"), landed),
        "_host": latest_host_notes(lake),
        "_frontier": f"SELECT * FROM {lake.table('_frontier')} WHERE crawl IN ({unfinished})",
    }
    with lake.writing() as write:
        write.drop("_replaced")
        for name in list(write.commit.tables):
            write.replace(name, rewritten[name], links // 4 if name == "_label" else links)


def latest_host_notes(lake: Lake) -> str:
    latest = ", ".join(f"max_by({name}, noted_at) AS {name}" for name in TABLES["_host"] if name != "origin")
    return f"SELECT origin, {latest} FROM {lake.table('_host')} GROUP BY origin"


def _as_responses(lake: Lake, wanted: str, is_usable: str) -> str:
    """A page that was redirected stands for its first hop."""
    given = {name: f"p.{name}" for name in (*LANDING, "url", "imported")} | {
        "id": "concat('stored ', p.url)",
        "at": "p.checked_at",
        "next_url": "h.to_url",
        "status": "coalesce(h.status, p.status)",
        "is_asked": "false",
        "is_stored": "true",
    }
    return f"""SELECT {filled(responses.COLUMNS, given)} FROM {lake.table("page")} p
        SEMI JOIN {wanted} w ON w.url = p.url
        LEFT JOIN {lake.table("redirect")} h ON h.url = p.url AND h.hop = 1 WHERE {is_usable}"""


def _chains(lake: Lake, found: str) -> str:
    """For each URL that was asked for or landed on, by its latest response."""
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
    latest, _ = lake.keep(f"SELECT * FROM {latest}")
    is_loop = "exists(hops, hop -> hop.from_url = target)"
    redirected, _ = lake.keep(
        f"""WITH RECURSIVE chain AS (
            SELECT url, at, imported, CAST({_HOP} AS {_HOPS}) AS hops, id, next_url AS target
            FROM {latest} r WHERE is_asked AND next_url IS NOT NULL
            UNION ALL
            SELECT c.url, c.at, c.imported, if(r.next_url IS NULL, hops, concat(hops, {_HOP})), r.id, r.next_url
            FROM chain c JOIN {latest} r ON r.url = c.target WHERE size(hops) <= {MAX_REDIRECTS} AND NOT {is_loop}
        ) SELECT url, at, imported, hops, id, CASE WHEN target IS NULL THEN NULL WHEN {is_loop} THEN 'redirect loop'
            ELSE 'more than {MAX_REDIRECTS} redirects' END AS failure
        FROM (SELECT *, row_number() OVER (PARTITION BY url ORDER BY size(hops) DESC, target) AS place FROM chain)
        WHERE place = 1"""
    )
    return lake.view(f"{direct} UNION ALL SELECT * FROM {redirected}")
