"""The `local` helper: what the store itself can say about words and backlinks."""

from __future__ import annotations

import json
import math
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from squeal import urls
from squeal.helpers.helper import Backlink
from squeal.helpers.words import terms
from squeal.pages.job import Job
from squeal.store import search_index
from squeal.store.database import Store
from squeal.store.visits import Page, pages_where

NAME = "local"

# Conditions on a link `l`, given a table `wanted` of values.
TO_URL = "l.dest_id IN (SELECT s.id FROM wanted CROSS JOIN squeal_string s ON s.text = value)"
WITH_ANCHOR = "l.anchor_id IN (SELECT s.id FROM wanted CROSS JOIN squeal_string s ON s.text = value)"
WITH_ANCHOR_LIKE = "l.anchor_id IN (SELECT s.id FROM squeal_string s CROSS JOIN wanted ON s.text LIKE value)"

_TITLE_WEIGHT = 5.0  # a word in the title counts as this many in the text
_CURRENT = "v.began_at <= :horizon AND v.ended_at > :horizon AND v.url_id = v.final_url_id"

_IN_PAGES = f"""
SELECT v.url_id, -bm25(squeal_page_words, {_TITLE_WEIGHT}, 1) FROM squeal_page_words(:term)
CROSS JOIN squeal_visit v ON v.document_id = squeal_page_words.rowid WHERE {_CURRENT}"""

# Anchor text counts for the page that its link lands on.
_IN_ANCHORS = f"""
SELECT coalesce(target.final_url_id, a.dest_id), count(DISTINCT v.url_id) FROM squeal_anchor_words(:term)
CROSS JOIN squeal_anchor a ON a.id = squeal_anchor_words.rowid
CROSS JOIN squeal_link l ON l.dest_id = a.dest_id AND l.anchor_id = a.anchor_id
CROSS JOIN squeal_visit v ON v.document_id = l.document_id AND {_CURRENT} AND v.url_id <> a.dest_id
LEFT JOIN squeal_visit target
    ON target.url_id = a.dest_id AND target.began_at <= :horizon AND target.ended_at > :horizon
WHERE target.verdict IS NOT 'gone' GROUP BY 1"""

_DESCRIBED = """
SELECT s.id, s.text, d.title, d.id FROM json_each(:ids) found CROSS JOIN squeal_string s ON s.id = found.value
LEFT JOIN squeal_visit v ON v.url_id = s.id AND v.began_at <= :horizon AND v.ended_at > :horizon
LEFT JOIN squeal_document d ON d.id = v.document_id"""


class Match(NamedTuple):
    url: str
    title: str | None
    document_id: int | None  # None for a page that is known only from links to it


def search(store: Store, job: Job, query: str) -> list[Match]:
    """Pages that have every word and phrase in their title, their text or a link to them, best first."""
    while search_index.unindexed(store) and search_index.index_next_batch(store):
        job.check_cancelled()
    scores: dict[int, float] | None = None
    for term in terms(query):
        found = _scores(store, job, search_index.phrase(term))
        scores = found if scores is None else {key: score + found[key] for key, score in scores.items() if key in found}
    if not scores:
        return []
    rows = store.rows(_DESCRIBED, {"ids": json.dumps(list(scores)), "horizon": job.horizon})
    rows.sort(key=lambda row: (-scores[row[0]], row[1]))
    return [Match(*row[1:]) for row in rows if urls.is_http(row[1])]


def _scores(store: Store, job: Job, term: str) -> dict[int, float]:
    """The best BM25 match scores 1. Links add to that, by the logarithm of how many pages use the word."""
    parameters = {"term": term, "horizon": job.horizon}
    in_pages = dict(store.db.execute(_IN_PAGES, parameters))
    best = max(in_pages.values(), default=1)
    scores = Counter({url_id: score / best for url_id, score in in_pages.items()})
    scores.update({url_id: math.log1p(pages) / 4 for url_id, pages in store.db.execute(_IN_ANCHORS, parameters)})
    return dict(scores)


def pages_with_links(store: Store, horizon: int, test: str, values: Collection[str]) -> list[Page]:
    has_link = f"v.document_id IN (SELECT l.document_id FROM squeal_link l WHERE {test})"
    return pages_where(store, horizon, f"v.url_id = v.final_url_id AND {has_link}", values)


def links(store: Store, horizon: int, test: str, values: Collection[str]) -> list[Backlink]:
    """From present and past versions alike: who used to link is worth knowing."""
    rows = store.db.execute(
        f"""WITH wanted AS (SELECT value FROM json_each(?1))
        SELECT DISTINCT source.text, dest.text, anchor.text FROM squeal_link l
        CROSS JOIN squeal_visit v ON v.document_id = l.document_id AND v.url_id = v.final_url_id AND v.began_at <= ?2
        CROSS JOIN squeal_string source ON source.id = v.url_id
        CROSS JOIN squeal_string dest ON dest.id = l.dest_id
        CROSS JOIN squeal_string anchor ON anchor.id = l.anchor_id WHERE {test}""",
        (json.dumps(list(values)), horizon),
    )
    return [Backlink(*row) for row in rows]
