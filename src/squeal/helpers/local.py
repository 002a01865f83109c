"""The `local` helper: what the store itself can say about words and backlinks."""

from __future__ import annotations

import json
import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from squeal import urls
from squeal.helpers.helper import Backlink
from squeal.helpers.words import terms
from squeal.pages.job import Job
from squeal.settings import Settings
from squeal.store import search_index
from squeal.store.database import Store
from squeal.store.visits import Page, pages_where

NAME = "local"

# Conditions on a link `l`, given a table `wanted` of values.
TO_URL = "l.dest_id IN (SELECT s.id FROM wanted CROSS JOIN squeal_string s ON s.text = value)"
WITH_ANCHOR = "l.anchor_id IN (SELECT s.id FROM wanted CROSS JOIN squeal_string s ON s.text = value)"
WITH_ANCHOR_LIKE = "l.anchor_id IN (SELECT s.id FROM squeal_string s CROSS JOIN wanted ON s.text LIKE value)"

_TITLE_WEIGHT = 5.0  # a word in the title counts as this many in the text
_RANK_WEIGHT = 0.05  # a page with 100 times the mean PageRank gains about a fifth
_SPAM_WEIGHT = 0.1
_CURRENT = "v.began_at <= :read_time AND v.ended_at > :read_time AND v.url_id = v.final_url_id"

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
    ON target.url_id = a.dest_id AND target.began_at <= :read_time AND target.ended_at > :read_time
WHERE target.verdict IS NOT 'gone' GROUP BY 1"""

_DESCRIBED = """
SELECT s.id, s.text, d.title, d.id FROM json_each(:ids) found CROSS JOIN squeal_string s ON s.id = found.value
LEFT JOIN squeal_visit v ON v.url_id = s.id AND v.began_at <= :read_time AND v.ended_at > :read_time
LEFT JOIN squeal_document d ON d.id = v.document_id WHERE d.noindex IS NOT 1"""


class Match(NamedTuple):
    url: str
    title: str | None
    document_id: int | None  # None for a page that is known only from links to it


def only(settings: Settings) -> tuple[str, ...]:
    """Return the setting `helpers` without the outside ones."""
    return tuple(name for name in settings.helpers if name == NAME)


def search(store: Store, job: Job, query: str) -> list[Match]:
    """Pages that have every word and phrase in their title, their text or a link to them, best first.

    Of near-duplicates only the best is given, and a page that asks not to be indexed never is.
    """
    update_index(store, job)
    scores: dict[int, float] | None = None
    for term in terms(query):
        found = _scores(store, job, search_index.phrase(term))
        scores = found if scores is None else {key: score + found[key] for key, score in scores.items() if key in found}
    if not scores:
        return []
    rows = store.rows(_DESCRIBED, {"ids": json.dumps(list(scores)), "read_time": job.read_time})
    matches = {url_id: Match(*described) for url_id, *described in rows if urls.is_http(described[0])}
    return _arranged(store, job, matches, scores) if len(matches) > 1 else list(matches.values())


def update_index(store: Store, job: Job) -> None:
    while search_index.unindexed(store) and search_index.index_next_batch(store):
        job.check_cancelled()


def _arranged(store: Store, job: Job, matches: dict[int, Match], scores: dict[int, float]) -> list[Match]:
    from squeal.store.duplicates import cluster_of_url_ids
    from squeal.store.ranks import Graph

    ranks, cluster_of = Graph(store, job).pagerank(), cluster_of_url_ids(store, job)

    def standing(url_id: int) -> float:
        place = bisect_left(ranks.url_ids, url_id)
        if place == len(ranks.url_ids) or ranks.url_ids[place] != url_id:
            return 1
        if ranks.is_spam[place]:
            return _SPAM_WEIGHT
        return 1 + _RANK_WEIGHT * math.log1p(ranks.scores[place] * len(ranks.scores))

    best: dict[int | str, Match] = {}
    for url_id in sorted(matches, key=lambda url_id: (-scores[url_id] * standing(url_id), matches[url_id].url)):
        best.setdefault(cluster_of.get(url_id, matches[url_id].url), matches[url_id])
    return list(best.values())


def _scores(store: Store, job: Job, term: str) -> dict[int, float]:
    """The best BM25 match scores 1. Links add to that, by the logarithm of how many pages use the word."""
    parameters = {"term": term, "read_time": job.read_time}
    in_pages = dict(store.db.execute(_IN_PAGES, parameters))
    best = max(in_pages.values(), default=1)
    scores = Counter({url_id: score / best for url_id, score in in_pages.items()})
    scores.update({url_id: math.log1p(pages) / 4 for url_id, pages in store.db.execute(_IN_ANCHORS, parameters)})
    return dict(scores)


def pages_with_links(store: Store, read_time: int, test: str, values: Collection[str]) -> list[Page]:
    has_link = f"v.document_id IN (SELECT l.document_id FROM squeal_link l WHERE {test})"
    return pages_where(store, read_time, f"v.url_id = v.final_url_id AND {has_link}", values)


def links(store: Store, read_time: int, test: str, values: Collection[str]) -> list[Backlink]:
    """From present and past versions alike: who used to link is worth knowing."""
    rows = store.db.execute(
        f"""WITH wanted AS (SELECT value FROM json_each(?1))
        SELECT DISTINCT source.text, dest.text, anchor.text FROM squeal_link l
        CROSS JOIN squeal_visit v ON v.document_id = l.document_id AND v.url_id = v.final_url_id AND v.began_at <= ?2
        CROSS JOIN squeal_string source ON source.id = v.url_id
        CROSS JOIN squeal_string dest ON dest.id = l.dest_id
        CROSS JOIN squeal_string anchor ON anchor.id = l.anchor_id WHERE {test}""",
        (json.dumps(list(values)), read_time),
    )
    return [Backlink(*row) for row in rows]
