"""Pages whose words are like the seeds'."""

from __future__ import annotations

import numpy as np

from squeal.apps.similar import ROWS
from squeal.apps.similar.candidates import TERMS_TO_NAME_FROM, Candidate, shared_words
from squeal.apps.similar.evidence import Evidence, Seeds
from squeal.mining.vectors import Array

_NEIGHBOURS = 10


class Comparison:
    """Of the seeds' text with that of every stored page."""

    def __init__(self, evidence: Evidence, seeds: Seeds) -> None:
        self._texts = texts = evidence.texts
        self._rows = [texts.row_of[url] for url in seeds.stored if url in texts.row_of]
        self._vector = texts.space.vector(self._rows)
        self._words = {term: word for row in self._rows for term, word in texts.words(row).items()}
        self.cosines = texts.space.cosines(self._vector)

    def on_topic(self) -> Array:
        """Topics find pages that say the same in other words. Words keep apart what a hundred topics run together."""
        topics = self._texts.space.topic_cosines(self._rows, _NEIGHBOURS)
        return np.asarray(topics.clip(0) * self.cosines.clip(0) ** 0.1)

    def best(self, scores: Array, most: int) -> list[str]:
        return [self._texts.pages[row].url for row in np.argsort(-scores, kind="stable")[:most] if scores[row] > 1e-6]

    def candidate(self, url: str, scores: Array) -> Candidate:
        row = self._texts.row_of[url]
        shared = [self._words[term] for term in self._texts.space.shared_terms(self._vector, row, TERMS_TO_NAME_FROM)]
        return Candidate(url, float(scores[row]), remark=shared_words(shared) if shared else "")


def text(evidence: Evidence, seeds: Seeds) -> list[Candidate]:
    if not seeds.stored:
        return []
    comparison = Comparison(evidence, seeds)
    return [comparison.candidate(url, comparison.cosines) for url in comparison.best(comparison.cosines, 2 * ROWS)]
