"""What the studies share: the pages that they are about, and how they give numbers and plots."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from squeal.apps.export.destination import replacing
from squeal.formats import plots
from squeal.mining.vectors import Array
from squeal.relations.relation import Context
from squeal.store.corpus import Corpus

# The edges of the bins of a similarity, chosen by judgement. Most pairs are barely alike, so even bins would not do.
EDGES = (0, 0.005, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1)

_Row = TypeVar("_Row", bound=NamedTuple)
_Curves = dict[str, tuple[list[float | None], list[float | None]]]


def pages_with_words(context: Context, corpus: Corpus) -> Array:
    """Return the corpus's rows that can be compared, with a notice if there is little to study."""
    rows = np.flatnonzero(corpus.cosines.has_words)
    if left_out := len(corpus.pages) - len(rows):
        context.job.notice(f"pages without words are left out: {left_out:,}")
    if len(rows) < 2:
        context.job.notice("the store has no two pages to compare; crawl or import some first")
    elif not corpus.links[rows][:, rows].nnz:
        context.job.notice("no stored page links to another")
    return rows


def bins_of(values: Array, edges: tuple[float, ...] = EDGES) -> Array:
    """Return each value's bin. A value on an edge, or a rounding error below it, goes in the bin above, if any."""
    return np.asarray(np.searchsorted(np.array(edges[1:-1]) * (1 - 1e-6), values, "right"), np.int16)


def histogram(similarities: Array) -> list[tuple[float, float, int, float]]:
    """Return the lower edge, upper edge, count and share of every bin, or no bins if there are no values."""
    if not len(similarities):
        return []
    counts = np.bincount(bins_of(similarities), minlength=len(EDGES) - 1)
    return [(*edges, n, n / len(similarities)) for edges, n in zip(pairwise(map(float, EDGES)), counts, strict=True)]


def rounded(row: _Row) -> _Row:
    """Round a row to four significant digits, and turn numpy's numbers into Python's."""
    values: list[Any] = [value.item() if isinstance(value, np.generic) else value for value in row]
    return row._make(float(f"{value:.4g}") + 0 if isinstance(value, float) else value for value in values)


def curves(points: Iterable[tuple[str, float | None, float | None]]) -> _Curves:
    """Group points of the form (curve's name, x, y) into the curves of a plot."""
    found: _Curves = defaultdict(lambda: ([], []))
    for name, x, y in points:
        found[name][0].append(x)
        found[name][1].append(y)
    return found


def check_plot(path: Path | None) -> None:
    """Refuse a plot that cannot be written, so that no long study ends in that error."""
    if path:
        plots.format_of(path)


def save_plot(context: Context, path: Path, chart: plots.Chart) -> None:
    with replacing(path, context.store.path) as file:
        plots.draw_curves(file, plots.format_of(path), chart)
