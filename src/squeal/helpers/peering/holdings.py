"""The stored pages that match a peer's query, scored so that they compare with any other peer's."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

import numpy as np

from squeal import urls
from squeal.helpers import words
from squeal.helpers.peering.messages import MAX_TERMS, Query, Result
from squeal.helpers.questions import bare
from squeal.mining import terms
from squeal.mining.peer_scores import leading_terms, page_scores
from squeal.mining.vectors import Bag, term_id
from squeal.store import search_index
from squeal.store.database import Store
from squeal.store.derived import GoodPage, Work
from squeal.store.texts import bags
from squeal.store.visits import NOW

_CURRENT = f"v.ended_at > {NOW} AND v.url_id = v.final_url_id AND v.verdict = 'ok'"

# A page's own words only: anchor text could come from a page that is not shared.
_WITH_WORDS = f"""
SELECT s.text, v.url_id, d.id, d.title, d.lang FROM squeal_page_words(?)
CROSS JOIN squeal_document d ON d.id = squeal_page_words.rowid AND NOT d.noindex
CROSS JOIN squeal_visit v ON v.document_id = d.id AND {_CURRENT}
CROSS JOIN squeal_string s ON s.id = v.url_id ORDER BY bm25(squeal_page_words, 5, 1)"""

# Past versions count, as they do for `local`, as long as the page as it is now may be shown.
_WITH_LINK = f"""
SELECT s.text, v.url_id, v.document_id, anchor.text FROM json_each(?) wanted
CROSS JOIN squeal_string dest ON dest.text = wanted.value
CROSS JOIN squeal_link l ON l.dest_id = dest.id
CROSS JOIN squeal_document linking ON linking.id = l.document_id AND NOT linking.noindex
CROSS JOIN squeal_visit v ON v.url_id = linking.url_id AND {_CURRENT}
CROSS JOIN squeal_document d ON d.id = v.document_id AND NOT d.noindex
CROSS JOIN squeal_string s ON s.id = v.url_id
CROSS JOIN squeal_string anchor ON anchor.id = l.anchor_id ORDER BY s.text, l.document_id DESC, l.position"""


class Match(NamedTuple):
    result: Result
    document_id: int
    leading: dict[int, int]


def matches(store: Store, job: Work, query: Query, admits: Callable[[GoodPage], bool], most_read: int) -> list[Match]:
    """Best first. Of a search's matches, only the `most_read` that the full-text index prefers are scored."""
    if query.kind == "backlinks":
        found = _linking(store, query.text, admits)
    else:
        found = _having(store, job, query.text, admits, most_read) if query.kind == "search" else []
    return sorted(found, key=lambda match: (-match.result.score, match.result.url))[: query.wanted]


def _having(store: Store, job: Work, text: str, admits: Callable[[GoodPage], bool], most: int) -> list[Match]:
    if not (wanted := words.terms(text)[:MAX_TERMS]):
        return []
    rows = store.rows(_WITH_WORDS, (" ".join(map(search_index.phrase, wanted)),))
    rows = list(islice((row for row in rows if admits(GoodPage(*row[:3]))), most))
    pages = [GoodPage(*row[:3]) for row in rows]
    return [
        Match(Result(page.url, _score(text, bag, title or "", lang), title), page.document_id, leading_terms(bag))
        for page, bag, (*_, title, lang) in zip(pages, bags(store, job, pages), rows, strict=True)
    ]


def _score(text: str, bag: Bag, title: str, declared: str | None) -> float:
    language = terms.language_of(title, declared)
    if not (wanted := list(dict.fromkeys(terms.terms(text, language)))):
        return 0.0
    counts = [bag.counts[bag.term_ids == term_id(term)].sum() for term in wanted]
    in_title = set(terms.terms(title, language))
    scores = page_scores(np.array([counts]), np.array([[t in in_title for t in wanted]]), np.array([bag.counts.sum()]))
    return round(float(scores[0]), 4)


def _linking(store: Store, target: str, admits: Callable[[GoodPage], bool]) -> list[Match]:
    """Sites take turns, or one site's menus would fill the answer."""
    spellings = [url for url in urls.spellings(target) if bare(url) == bare(target)]
    found: dict[str, Match] = {}
    turns: Counter[str | None] = Counter()
    for url, url_id, document_id, anchor in store.rows(_WITH_LINK, (json.dumps(spellings),)):
        if url not in found and admits(GoodPage(url, url_id, document_id)):
            turns[site := urls.site(url)] += 1
            found[url] = Match(Result(url, round(1 / turns[site], 4), anchor), document_id, {})
    return list(found.values())
