"""Find the stored pages that match a peer's query, and score them so that they compare with any other peer's."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

import numpy as np

from squeal import urls
from squeal.helpers import words
from squeal.helpers.peering.messages import MAX_TERMS, Query, Result
from squeal.mining import terms
from squeal.mining.peer_scores import page_scores, top_terms
from squeal.mining.vectors import Bag, term_id
from squeal.pages.job import Job
from squeal.store import backlinks, search_index
from squeal.store.corpus import Corpus
from squeal.store.database import Store
from squeal.store.visits import GoodPage

Filter = Callable[[str, int], bool]  # given a page's URL and its id


class Match(NamedTuple):
    result: Result
    document_id: int
    top_terms: dict[int, int]


def matches(store: Store, job: Job, query: Query, admits: Filter, max_scored: int) -> list[Match]:
    """Return the best matches. Of a search's, only the `max_scored` that the full-text index prefers are scored."""
    if query.kind == "backlinks":
        found = _with_link(store, query.text, admits)
    else:
        found = _with_words(store, job, query.text, admits, max_scored) if query.kind == "search" else []
    return sorted(found, key=lambda match: (-match.result.score, match.result.url))[: query.wanted]


def _with_words(store: Store, job: Job, text: str, admits: Filter, limit: int) -> list[Match]:
    """Match a page's own words only, because anchor text could come from a page that is not shared."""
    if not (wanted := words.terms(text)[:MAX_TERMS]):
        return []
    found = search_index.indexable_matches(store, " ".join(map(search_index.phrase, wanted)))
    found = list(islice((page for page in found if admits(page.url, page.url_id)), limit))
    pages = [GoodPage._make(page[:3]) for page in found]
    return [
        Match(Result(page.url, _score(text, bag, title or "", lang), title), page.document_id, top_terms(bag))
        for page, bag, (*_, title, lang) in zip(pages, Corpus(store, job).bags_of(pages), found, strict=True)
    ]


def _score(text: str, bag: Bag, title: str, declared: str | None) -> float:
    language = terms.language_of(title, declared)
    if not (wanted := list(dict.fromkeys(terms.terms(text, language)))):
        return 0.0
    counts = [bag.counts[bag.term_ids == term_id(term)].sum() for term in wanted]
    in_title = set(terms.terms(title, language))
    scores = page_scores(np.array([counts]), np.array([[t in in_title for t in wanted]]), np.array([bag.counts.sum()]))
    return round(float(scores[0]), 4)


def _with_link(store: Store, target: str, admits: Filter) -> list[Match]:
    """Score backlinks by their reciprocal rank within each site, or one site's menus would fill the answer."""
    spellings = [url for url in urls.spellings(target) if urls.as_cited(url) == urls.as_cited(target)]
    found: dict[str, Match] = {}
    turns: Counter[str | None] = Counter()
    for url, url_id, document_id, anchor in backlinks.indexable_pages_linking(store, spellings):
        if url not in found and admits(url, url_id):
            turns[site := urls.site(url)] += 1
            found[url] = Match(Result(url, round(1 / turns[site], 4), anchor), document_id, {})
    return list(found.values())
