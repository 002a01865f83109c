"""Score a peer's pages, and make the profile that describes them.

A score depends on the page and the query alone. So scores from different peers compare, and none tells anything about
pages that are not shared, as an IDF over the whole store would.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from squeal.mining.vectors import Array, Bag

# These were chosen by judgement, not tuned.
_SATURATION = 4.0  # BM25's k1: the uses of a term, in a page of average length, that earn half of its score
_AVERAGE_LENGTH = 500  # terms
_TITLE_SHARE = 0.3
_TOP_TERMS = 50  # terms of a page


def page_scores(counts: Array, in_title: Array, lengths: Array) -> Array:
    """Score pages from 0 to 1 by BM25's term weight and the title. Pages are rows, and query terms are columns."""
    half = _SATURATION * (0.5 + 0.5 * lengths[:, None] / _AVERAGE_LENGTH)
    return np.asarray(((1 - _TITLE_SHARE) * counts / (counts + half) + _TITLE_SHARE * in_title).mean(axis=1))


def top_terms(bag: Bag) -> dict[int, int]:
    """Return a page's most frequent terms, with their counts."""
    first = np.argsort(-bag.counts.astype(np.int64), kind="stable")[:_TOP_TERMS]
    return dict(zip(bag.term_ids[first].tolist(), bag.counts[first].tolist(), strict=True))


def profile_of(pages: Iterable[Mapping[int, int]], limit: int) -> dict[int, float]:
    """Weigh the terms that are most often among a page's most frequent: ten pages give 0.5, and none reaches 1."""
    led = Counter(term for leading in pages for term in leading)
    return {term: round(count / (count + 10), 3) for term, count in led.most_common(limit)}


def related_terms(hits: Iterable[Mapping[int, int]], terms: Sequence[int], limit: int) -> tuple[int, ...]:
    """Return the terms that are more frequent in a hit than any of the query's, given each hit's most frequent."""
    related: list[int] = []
    for leading in hits:
        bar = max((leading.get(term, 0) for term in terms), default=0)
        related += [term for term, count in leading.items() if count > bar]
    return tuple(term for term, _ in Counter(related).most_common(limit))
