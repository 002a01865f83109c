"""Sparse vectors in compressed rows (CSR), with numpy alone, which loads in a third of the time that scipy takes."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from squeal.mining.vectors import Array


class SparseRows(NamedTuple):
    starts: Array  # where each row begins in `columns` and `weights`, and where the last ends
    columns: Array
    weights: Array

    @classmethod
    def from_bytes(cls, packed: bytes) -> SparseRows:
        numbers = np.frombuffer(packed, "<i4")
        starts, entries = np.split(numbers[1:], numbers[:1])
        columns, weights = entries.reshape(2, -1)
        return cls(starts, columns, weights.view("<f4"))

    def to_bytes(self) -> bytes:
        """Return the number of starts and then the three arrays, all as 32-bit numbers."""
        integers = np.concatenate([[len(self.starts)], self.starts, self.columns], dtype="<i4")
        return integers.tobytes() + self.weights.astype("<f4").tobytes()

    def each(self) -> Iterator[tuple[Array, Array]]:
        """Yield the columns and the weights of each row."""
        for start, end in pairwise(self.starts.tolist()):
            yield self.columns[start:end], self.weights[start:end]

    def times(self, vector: Array) -> Array:
        """Return the dot product of each row with a dense vector."""
        return row_sums(self.starts, self.weights * vector.take(self.columns))

    def at_unit_length(self) -> SparseRows:
        lengths = np.sqrt(row_sums(self.starts, np.square(self.weights)))
        return self._replace(weights=self.weights / lengths.repeat(np.diff(self.starts)))

    def only(self, is_kept: Array) -> SparseRows:
        """Return the same rows with only some of their entries."""
        kept = np.flatnonzero(is_kept)
        return SparseRows(kept.searchsorted(self.starts), self.columns[kept], self.weights[kept])


def row_sums(starts: Array, values: Array) -> Array:
    sums, is_filled = np.zeros(len(starts) - 1, values.dtype), np.diff(starts) > 0
    sums[is_filled] = np.add.reduceat(values, starts[:-1][is_filled])
    return sums
