"""Small statistics. Each is None where the data do not define it."""

from __future__ import annotations

import numpy as np

from squeal.mining.vectors import Array

_SMALLEST_TAIL = 10  # degrees that an exponent is fitted to; chosen by judgement


def mean(values: Array) -> float | None:
    return float(values.mean(dtype=np.float64)) if len(values) else None


def ratio(above: float | None, below: float | None) -> float | None:
    return float(above / below) if above is not None and below else None


def pearson(xs: Array, ys: Array) -> float | None:
    """Return Pearson's correlation coefficient.

    >>> pearson(np.array([1, 2, 3]), np.array([1, 3, 2]))
    0.5
    """
    return float(np.corrcoef(xs, ys)[0, 1]) if len(xs) > 2 and np.ptp(xs) > 1e-6 and np.ptp(ys) > 1e-6 else None


def slope(xs: Array, ys: Array) -> float | None:
    """Return the slope of the least-squares line through three points or more."""
    return float(np.polyfit(xs, ys, 1)[0]) if len(xs) > 2 else None


def ks_distance(ones: Array, others: Array) -> float | None:
    """Return the Kolmogorov-Smirnov distance: the largest gap between two cumulative distributions."""
    if not len(ones) or not len(others):
        return None
    values = np.unique(np.concatenate([ones, others]))
    return float(np.abs(shares_at_least(ones, values) - shares_at_least(others, values)).max())


def shares_at_least(values: Array, bounds: Array) -> Array:
    """Return the share of the values that are at least each bound."""
    return np.asarray(1 - np.sort(values).searchsorted(bounds) / len(values))


def tail_exponent(degrees: Array) -> float | None:
    """Fit g in P(k) ∝ k ** -g to the top tenth of the degrees by maximum likelihood, without testing the fit."""
    least = max(1, int(np.quantile(degrees, 0.9))) if len(degrees) else 1
    tail = degrees[degrees >= least]
    if len(tail) < _SMALLEST_TAIL or not np.ptp(tail):
        return None
    return 1 + 1 / float(np.log(tail / (least - 0.5)).mean())
