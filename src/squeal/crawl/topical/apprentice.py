"""A link scorer that is trained during the crawl, after the apprentice of Chakrabarti, Punera and Subramanyam (2002).

The pages that were fetched show which features of a link promise a good one.
"""

from __future__ import annotations

import numpy as np

from squeal.crawl.topical.graph import GrowingArray, Outcomes, sums
from squeal.crawl.topical.page_terms import Floats, Integers

# No tuning of these is on record.
_BUCKETS = 2**17  # features are hashed, so that they need no vocabulary
_PRIOR = 2  # imagined visits with no gain, which keep a feature from being trusted after one


class Apprentice:
    def __init__(self) -> None:
        self._urls, self._features = GrowingArray(np.int32), GrowingArray(np.int32)

    def describe(self, urls: Integers, terms: Integers, spans: Integers) -> None:
        """Give each URL the terms of its span as features."""
        lengths = spans[:, 1] - spans[:, 0]
        places = np.arange(lengths.sum()) + np.repeat(spans[:, 1] - lengths.cumsum(), lengths)
        self._urls.extend(np.repeat(urls, lengths))
        self._features.extend(terms[places] % _BUCKETS)

    def predictions(self, outcomes: Outcomes) -> Floats:
        """Return a score for each URL. A feature is worth the mean gain of the visited URLs that have it."""
        urls, features, size = self._urls.values, self._features.values, len(outcomes.gains)
        gains, visits = (sums(features, of_urls[urls], _BUCKETS)[features] for of_urls in outcomes)
        return sums(urls, gains / (visits + _PRIOR), size) / np.sqrt(np.bincount(urls, minlength=size) + 1)
