"""The classifier of blocks: two logistic regressions, on names and on words, that feed gradient-boosted trees.

`benchmarks/train_articles.py` writes its numbers to `model.json`.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import repeat

import numpy as np

from squeal.document.article.blocks import Numbers
from squeal.document.article.features import Features

_BATCH = 64  # blocks sent down the trees at once; so few that their arrays stay in the processor's cache


class Model:
    """The weights of names and words, and complete binary trees whose nodes are listed level by level."""

    def __init__(
        self,
        names: Mapping[str, float],
        words: Mapping[str, float],
        columns: Sequence[Sequence[int]],
        thresholds: Sequence[Sequence[float]],
        leaves: Sequence[Sequence[float]],
    ) -> None:
        self._names, self._words = names, words
        self._columns, self._thresholds, self._leaves = np.array(columns), np.array(thresholds), np.array(leaves)

    def chances(self, features: Features) -> Numbers:
        """Return, for each block with text, the probability that it is content."""
        table = features.table(scores(features.blocks.names, self._names), scores(features.words, self._words))
        odds = np.concatenate([self._log_odds(table[start : start + _BATCH]) for start in range(0, len(table), _BATCH)])
        return np.asarray(1 / (1 + np.exp(-odds)))

    def _log_odds(self, rows: Numbers) -> Numbers:
        trees, forks = self._columns.shape
        cells, tree = rows.ravel(), np.arange(trees)
        row_starts = np.arange(0, rows.size, rows.shape[1])[:, None]
        node = np.zeros((len(rows), trees), np.intp)
        for _ in range(forks.bit_length()):
            fork = tree * forks + node
            node = 2 * node + 1 + (cells.take(row_starts + self._columns.take(fork)) > self._thresholds.take(fork))
        return np.asarray(self._leaves[tree, node - forks].sum(axis=1))


def scores(bags: Iterable[Collection[str]], weights: Mapping[str, float]) -> Numbers:
    """Return the sum of the weights of each bag's members."""
    return np.array([sum(map(weights.get, bag, repeat(0.0))) for bag in bags], float)


@cache
def trained_model() -> Model:
    return Model(**json.loads((files(__package__) / "model.json").read_bytes()))
