"""The `local` helper: the store's own backlinks, and its search by BM25, anchor text and PageRank."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable

from squeal import urls
from squeal.helpers.helper import Backlink
from squeal.helpers.words import quoted, terms
from squeal.mining.function_words import FUNCTION_WORDS
from squeal.mining.soft_404 import is_probe
from squeal.mining.terms import language_of
from squeal.pages.job import Job
from squeal.settings import Settings
from squeal.store import backlinks, search_index
from squeal.store.database import Store
from squeal.store.search_index import IndexablePage
from squeal.store.visits import GoodPage

NAME = "local"


# These weights were chosen by judgement, not tuned.
_ANCHOR_WEIGHT = 0.25  # against 1 for the best BM25 score
_RANK_WEIGHT = 0.05  # a page with 100 times the mean PageRank gains about a fifth
_SPAM_WEIGHT = 0.1
_ANY_WORD = 1  # added to the IDF, so that having more of the words comes first


def only(settings: Settings) -> tuple[str, ...]:
    """Return the setting `helpers` without the outside ones."""
    return tuple(name for name in settings.helpers if name == NAME)


def links(store: Store, read_time: int, by: backlinks.LinkKey, values: Collection[str] = ()) -> list[Backlink]:
    """Return the stored links with these destinations or anchors, from present and past versions of pages."""
    return [Backlink(*link) for link in backlinks.links_by(store, read_time, by, values)]


def search(
    store: Store, job: Job, query: str, limit: int | None = None, *, with_frames: bool = True
) -> list[IndexablePage]:
    """Return the best `matches`. Of near-duplicates only the best is given."""
    return _without_copies(store, job, matches(store, job, query, with_frames=with_frames), limit)


def matches(store: Store, job: Job, query: str, *, with_frames: bool = True) -> list[IndexablePage]:
    """Return the pages that have every word and phrase in their title, their text or a link to them, best first.

    A page that asks not to be indexed is left out. Without `with_frames`, what stands in menus and footers does not
    count.
    """
    search_index.update(store, job)
    scores: dict[int, float] | None = None
    for term in terms(query):
        found = _scores(store, job, term, with_frames)
        scores = found if scores is None else {key: score + found[key] for key, score in scores.items() if key in found}
    return _ranked(store, job, scores or {})


def search_most(store: Store, job: Job, query: str, limit: int) -> list[IndexablePage]:
    """Return the pages that have all that is quoted and at least half of the terms, outside their frames, best first.

    Function words do not count, and a rare word counts for more than a common one.
    """
    from squeal.mining.vectors import idf

    search_index.update(store, job)
    # `site:x` is only text here, but whoever writes it does not want the pages that lack it.
    required = [*quoted(query), *(term for term in terms(query) if ":" in term)]
    common = FUNCTION_WORDS[language_of(query)]
    wanted = {term for term in terms(query) if term in required or term.lower() not in common}
    found = {term: _scores(store, job, term, with_frames=False) for term in sorted(wanted)}
    times = Counter(url_id for scores in found.values() for url_id in scores)
    totals = {
        url_id: 0.0
        for url_id, count in times.items()
        if 2 * count >= len(wanted) and all(url_id in found[term] for term in required)
    }
    for scores in found.values():
        weight = float(idf(len(times), len(scores), "bm25"))
        for url_id in totals.keys() & scores.keys():
            totals[url_id] += (_ANY_WORD + weight) * (1 + scores[url_id])
    return _without_copies(store, job, _ranked(store, job, totals), limit)


def _scores(store: Store, job: Job, term: str, with_frames: bool) -> dict[int, float]:
    """Score URL ids for one term: the best BM25 match gets 1, and anchors add the logarithm of their pages' number."""
    phrase = search_index.phrase(term)
    bm25 = search_index.bm25_scores(store, job.read_time, phrase, with_frames=with_frames)
    best = max(bm25.values(), default=1)
    scores = Counter({url_id: score / best for url_id, score in bm25.items()})
    anchors = search_index.anchor_counts(store, job.read_time, phrase, with_frames=with_frames)
    scores.update({url_id: _ANCHOR_WEIGHT * math.log1p(pages) for url_id, pages in anchors.items()})
    return dict(scores)


def _ranked(store: Store, job: Job, scores: dict[int, float]) -> list[IndexablePage]:
    from squeal.store.corpus import Corpus

    indexable = search_index.indexable_pages(store, job.read_time, scores)
    pages = [page for page in indexable if urls.is_http(page.url) and not is_probe(page.url)]
    if len(pages) < 2:
        return pages
    corpus = Corpus(store, job)
    ranks = corpus.recent_ranks()
    stuffed = {page.url_id for page in corpus.stuffed(_stored(pages))}

    def boost(url_id: int) -> float:
        place = bisect_left(ranks.url_ids, url_id)
        is_ranked = place < len(ranks.url_ids) and ranks.url_ids[place] == url_id
        if url_id in stuffed or (is_ranked and ranks.is_in_exchange[place]):
            return _SPAM_WEIGHT
        return 1 + _RANK_WEIGHT * math.log1p(ranks.scores[place] * len(ranks.scores)) if is_ranked else 1

    return sorted(pages, key=lambda page: (-scores[page.url_id] * boost(page.url_id), page.url))


def _without_copies(store: Store, job: Job, pages: list[IndexablePage], limit: int | None) -> list[IndexablePage]:
    """Return the first pages that are not near-duplicates of a better one. Few more than those are compared."""
    if len(pages) < 2:
        return pages[:limit]
    from squeal.store.copies import Copies
    from squeal.store.corpus import Corpus

    corpus, count = Corpus(store, job), limit or len(pages)
    while True:
        stored = _stored(pages[:count])
        originals = Copies(corpus, stored).originals(corpus, range(len(stored)))
        copies = {stored[row].url_id for row, original in originals.items() if original != row}
        kept = [page for page in pages[:count] if page.url_id not in copies]
        if count >= len(pages) or len(kept) >= (limit or 0):
            return kept[:limit]
        count *= 2


def _stored(pages: Iterable[IndexablePage]) -> list[GoodPage]:
    return [GoodPage(page.url, page.url_id, page.document_id) for page in pages if page.document_id]
