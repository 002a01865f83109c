"""BookmarkFeeder's profile of an interest's content. The weights were chosen with `benchmarks.recommend` in view."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import reduce

import numpy as np

from squeal.mining.dense import unit
from squeal.mining.text_space import TextSpace
from squeal.mining.vectors import Array

_NEGATIVE_WEIGHT = 0.5  # the weight of all that was disliked, where all that was liked has 1
_MODEL_WEIGHT = 0.25  # of embeddings, where words and topics together have 1
_BLOCK = 32  # pages that are compared with all others at a time


def negative_weight(liked: int, disliked: int) -> float:
    """Return the weight of the negative feedback. A few pages that were disliked count for less than many."""
    return _NEGATIVE_WEIGHT * math.sqrt(min(1, disliked / max(1, liked)))


class ContentProfile:
    """Rocchio-style relevance feedback: the words of the rows that were liked, less those of the others."""

    def __init__(self, space: TextSpace, liked: Sequence[int], disliked: Sequence[int]) -> None:
        self._space, self._liked, self._disliked = space, list(liked), list(disliked)
        self._words = unit(space.vector(liked))

    def scores(self) -> Array:
        """Return each row's score, which is at most 1."""
        against = negative_weight(len(self._liked), len(self._disliked))
        return self._similarity(self._liked) - (against * self._similarity(self._disliked) if against else 0)

    def shared_terms(self, row: int, limit: int) -> list[int]:
        return self._space.shared_terms(self._words, row, limit)

    def keywords(self, limit: int) -> list[tuple[int, int]]:
        """Return (term id, a liked row that has it), by the term's weight times the liked pages that have it."""
        space = self._space
        pages, example = np.zeros(len(space.term_ids)), np.zeros(len(space.term_ids), np.intp)
        for row, (columns, _) in zip(self._liked, space.vectors(self._liked).each(), strict=True):
            pages[columns] += 1
            example[columns] = row
        best = np.argsort(-pages * self._words, kind="stable")[:limit]
        return [(int(space.term_ids[column]), int(example[column])) for column in best if pages[column]]

    def _similarity(self, rows: list[int]) -> Array:
        """Score half by words and half by topics."""
        space = self._space
        return np.asarray((space.cosines(space.vector(rows)) + _likeness(space.topics, space.topics[rows])) / 2)


def embedding_scores(pages: Array, liked: Array, disliked: Array) -> Array:
    """Return what embeddings add to the content scores of pages. Each argument has a unit vector in each row."""
    against = negative_weight(len(liked), len(disliked))
    return _MODEL_WEIGHT * (_likeness(pages, liked) - (against * _likeness(pages, disliked) if against else 0))


def _likeness(points: Array, examples: Array) -> Array:
    """Average each point's cosines with the examples' centroid and with the nearest, as a folder may mix subjects."""
    blocks = (examples[start : start + _BLOCK] for start in range(0, len(examples), _BLOCK))
    nearest = reduce(np.maximum, ((points @ block.T).max(axis=1) for block in blocks))
    return np.asarray((points @ unit(examples.sum(axis=0)) + nearest) / 2)
