"""What the studies of a store share: the pages that they are about, and how they give numbers."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeVar

import numpy as np

from squeal.mining.vectors import Array
from squeal.relations.relation import Context
from squeal.store.corpus import Corpus

# Of the bins of a similarity. Most pairs are barely alike, so even bins would put them all in the first.
EDGES = (0, 0.005, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1)

_Row = TypeVar("_Row", bound=NamedTuple)


def pages_with_words(context: Context, corpus: Corpus) -> Array:
    rows = np.flatnonzero(corpus.cosines.has_words)
    if left_out := len(corpus.pages) - len(rows):
        context.job.notice(f"pages without words are left out: {left_out:,}")
    if len(rows) < 2:
        context.job.notice("the store has no two pages to compare; crawl or import some first")
    elif not corpus.links[rows][:, rows].nnz:
        context.job.notice("no stored page links to another")
    return rows


def bins_of(values: Array, edges: tuple[float, ...] = EDGES) -> Array:
    """A bin has its lower edge, and the last its upper one too. A rounding error below an edge counts as on it."""
    return np.asarray(np.searchsorted(np.array(edges[1:-1]) * (1 - 1e-6), values, "right"), np.int16)


def rounded(row: _Row) -> _Row:
    """To four significant digits, and as Python's own numbers."""
    values: list[Any] = [value.item() if isinstance(value, np.generic) else value for value in row]
    return row._make(float(f"{value:.4g}") + 0 if isinstance(value, float) else value for value in values)
