"""Where a crawl that has no frontier of its own can go next: the store says what is left to fetch."""

from __future__ import annotations

import json
from collections.abc import Collection
from typing import NamedTuple

from squeal.store.content_links import CONTENT
from squeal.store.database import Store

_LEADS = f"""
WITH cited AS (
    SELECT l.dest_id, count(DISTINCT d.id) AS citers, min(l.position) AS position FROM json_each(?1)
    CROSS JOIN squeal_document d ON d.id = value CROSS JOIN squeal_link l ON l.document_id = d.id
    CROSS JOIN squeal_place place ON place.id = l.place_id
    WHERE NOT d.nofollow AND place.region IN {CONTENT}
    AND (l.rel IS NULL OR l.rel NOT LIKE '%nofollow%' AND l.rel NOT LIKE '%sponsored%') GROUP BY 1
)
SELECT s.text, v.verdict, v.document_id FROM cited CROSS JOIN squeal_string s ON s.id = dest_id
LEFT JOIN squeal_visit v ON v.url_id = dest_id AND v.began_at <= ?2 AND v.ended_at > ?2
WHERE s.text GLOB 'http*://*' ORDER BY citers DESC, position, s.id"""


class Lead(NamedTuple):
    url: str
    verdict: str | None  # None if it was never tried
    document_id: int | None


def leads(store: Store, read_time: int, document_ids: Collection[int]) -> list[Lead]:
    """What the content of these documents links to, the most cited first."""
    return list(map(Lead._make, store.rows(_LEADS, (json.dumps(list(document_ids)), read_time))))
