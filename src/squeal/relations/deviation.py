"""The aggregate `stddev`. SQLite has its own `median`."""

from __future__ import annotations

import math
from decimal import Decimal
from fractions import Fraction

from squeal.errors import DataError


class StandardDeviation:
    """The sample standard deviation. The sums are exact, so a window can drop values without losing precision."""

    def __init__(self) -> None:
        self._count, self._sum, self._squares = 0, Fraction(), Fraction()

    def step(self, value: object) -> None:
        self._add(value, 1)

    def inverse(self, value: object) -> None:
        self._add(value, -1)

    def value(self) -> float | None:
        if self._count < 2:
            return None
        variance = (self._squares - self._sum**2 / self._count) / (self._count - 1)
        return float((Decimal(variance.numerator) / variance.denominator).sqrt())  # it may be too large for a float

    final = value

    def _add(self, value: object, times: int) -> None:
        if value is None:
            return
        if not isinstance(value, int | float) or not math.isfinite(value):
            raise DataError(f"stddev needs numbers, not {value!r:.60}; number(text) reads one from text")
        exact = Fraction(value)
        self._count += times
        self._sum += times * exact
        self._squares += times * exact * exact
