"""The links between stored pages, read in bulk."""

from __future__ import annotations

import json
from collections.abc import Sequence

import numpy as np

from squeal.mining.ranks import Matrix, Vector, link_matrix
from squeal.store.database import Store
from squeal.store.derived import GoodPage, Work

_BATCH = 2000  # pages

# One text for each page, since making a Python row of each link would take most of the time.
_DESTINATIONS = """
SELECT key, (
    SELECT group_concat(dest_id) FROM squeal_link WHERE document_id = d.id
    AND (rel IS NULL OR ' ' || lower(rel) || ' ' NOT GLOB '*[^a-z-]nofollow[^a-z-]*')
) FROM json_each(?) CROSS JOIN squeal_document d ON d.id = value WHERE NOT d.nofollow"""

_REDIRECTS = """
SELECT url_id, final_url_id FROM squeal_visit WHERE url_id <> final_url_id AND began_at <= ?1 AND ended_at > ?1"""


def read_links(store: Store, job: Work, pages: Sequence[GoodPage], to_any_url: bool = False) -> Matrix:
    """Through redirects, and without nofollow links.

    Those that lead to none of `pages` are left out, unless `to_any_url`: then their URLs are numbered after the pages.
    """
    landing = _landing_pages(store, job, pages)
    sources, targets = [np.empty(0, np.int32)], [np.empty(0, np.int32)]
    for start in range(0, len(pages), _BATCH):
        job.check_cancelled()
        document_ids = [page.document_id for page in pages[start : start + _BATCH]]
        if rows := [row for row in store.rows(_DESTINATIONS, (json.dumps(document_ids),)) if row[1]]:
            places, lists = zip(*rows, strict=True)
            source = np.repeat(np.array(places, np.int32) + start, [ids.count(",") + 1 for ids in lists])
            url_ids = np.fromstring(",".join(lists), np.int64, sep=",")
            target = landing.take(url_ids, mode="clip")
            if to_any_url:
                target = np.where(target >= 0, target, len(pages) + url_ids)
            sources.append(source[target >= 0])
            targets.append(target[target >= 0])
    target, size = np.concatenate(targets), len(pages)
    if to_any_url:
        elsewhere = target >= size
        others, numbers = np.unique(target[elsewhere], return_inverse=True)
        target[elsewhere], size = size + numbers, size + len(others)
    return link_matrix(size, np.concatenate(sources), target)


def _landing_pages(store: Store, job: Work, pages: Sequence[GoodPage]) -> Vector:
    """For each URL id, the position of the page that it leads to, or -1. The last entry stands for all later ids."""
    url_ids = np.array([page.url_id for page in pages], np.int64)
    redirects = np.array(store.rows(_REDIRECTS, (job.read_time,)), np.int64).reshape(-1, 2)
    landing = np.full(max(url_ids.max(initial=0), redirects.max(initial=0)) + 2, -1, np.int32)
    landing[url_ids] = np.arange(len(pages))
    landing[redirects[:, 0]] = landing[redirects[:, 1]]
    return landing
