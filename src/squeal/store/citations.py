"""Who links to a page, and what stands beside those links."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from squeal.store.database import Store

_CURRENT = """CROSS JOIN squeal_visit v ON v.document_id = l.document_id AND v.url_id = v.final_url_id
AND v.verdict = 'ok' AND v.began_at <= :read_time AND v.ended_at > :read_time"""
_TO_URLS = "json_each({}) CROSS JOIN squeal_string s ON s.text = value CROSS JOIN squeal_link l ON l.dest_id = s.id"
_SAMPLE = 40  # links whose neighbours are compared

_MENTIONS = f"""
SELECT source.text, l.document_id, l.position, s.text, place.region FROM {_TO_URLS.format(":urls")} {_CURRENT}
CROSS JOIN squeal_string source ON source.id = v.url_id CROSS JOIN squeal_place place ON place.id = l.place_id
ORDER BY 1, 3"""

_LINKS = """
SELECT l.document_id, dest.text, l.position, anchor.text, heading.text, place.region, place.hstruct, place.lstruct
FROM json_each(?) span CROSS JOIN squeal_link l
    ON l.document_id = span.value ->> 0 AND l.position BETWEEN span.value ->> 1 AND span.value ->> 2
CROSS JOIN squeal_string dest ON dest.id = l.dest_id CROSS JOIN squeal_string anchor ON anchor.id = l.anchor_id
CROSS JOIN squeal_place place ON place.id = l.place_id LEFT JOIN squeal_string heading ON heading.id = l.heading_id
WHERE dest.text GLOB 'http*://*' AND (l.rel IS NULL OR l.rel NOT LIKE '%sponsored%')"""

_NEIGHBOUR = """count(DISTINCT coalesce(
    (SELECT dest_id FROM squeal_link WHERE document_id = c.document_id AND position = c.position {}), 0))"""
_STANDING = f"""
WITH citing AS MATERIALIZED (
    SELECT l.document_id, l.position FROM {_TO_URLS.format(":urls")} {_CURRENT} LIMIT 1000
)
SELECT (SELECT count(DISTINCT document_id) FROM citing), min({_NEIGHBOUR.format("- 1")}, {_NEIGHBOUR.format("+ 1")})
FROM (SELECT document_id, min(position) AS position FROM citing GROUP BY 1 LIMIT {_SAMPLE}) c"""


class Mention(NamedTuple):
    source_url: str
    document_id: int
    position: int
    dest_url: str
    region: str


def mentions(store: Store, read_time: int, dest_urls: Collection[str]) -> list[Mention]:
    """By source, and then in order."""
    return list(
        map(Mention._make, store.rows(_MENTIONS, {"urls": json.dumps(list(dest_urls)), "read_time": read_time}))
    )


def links_between(store: Store, spans: Iterable[tuple[int, int, int]]) -> Mapping[int, list[tuple[Any, ...]]]:
    """For each (document id, first position, last position), the links to web pages that are not paid for.

    By document id, in order: (url, position, anchor, heading, region, hstruct, lstruct).
    """
    found: dict[int, dict[int, tuple[Any, ...]]] = {}
    for row in store.db.execute(_LINKS, (json.dumps(sorted(spans)),)):
        found.setdefault(row[0], {})[row[2]] = row[1:]
    return {document_id: list(links.values()) for document_id, links in found.items()}


def standing(store: Store, read_time: int, dest_urls: Collection[str]) -> tuple[int, int]:
    """How many pages link to these URLs, up to 1,000, and how many different neighbours a sample of those links has."""
    ((citers, settings),) = store.rows(_STANDING, {"urls": json.dumps(list(dest_urls)), "read_time": read_time})
    return citers, max(1, settings)


def count_pages(store: Store, read_time: int) -> int:
    sql = """SELECT count(*) FROM squeal_visit
        WHERE url_id = final_url_id AND verdict = 'ok' AND began_at <= ?1 AND ended_at > ?1"""
    return int(store.value(sql, (read_time,)))
