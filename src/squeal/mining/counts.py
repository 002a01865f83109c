"""How often each of many ids occurs, counted a batch at a time, so that memory follows only the distinct ones."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from squeal.mining.vectors import Array

_BUFFER = 1_000_000  # ids that wait to be counted together


class Counts(NamedTuple):
    ids: Array  # ascending
    counts: Array

    def of(self, ids: Array) -> Array:
        """Return the count of each of these ids, which is 0 for an unknown one."""
        places, is_known = find(self.ids, ids)
        counts = np.zeros(len(ids), self.counts.dtype)
        counts[is_known] = self.counts[places[is_known]]
        return counts

    def at_least(self, count: int) -> Counts:
        kept = self.counts >= count
        return Counts(self.ids[kept], self.counts[kept])

    def including(self, more: Array) -> Counts:
        """Return these counts with one more for each of the ids in `more`."""
        ids, counts = np.unique(more, return_counts=True)
        places, is_known = find(self.ids, ids)
        totals, new = self.counts.copy(), ~is_known
        totals[places[is_known]] += counts[is_known]
        return Counts(np.insert(self.ids, places[new], ids[new]), np.insert(totals, places[new], counts[new]))


class Tally:
    def __init__(self, id_type: DTypeLike) -> None:
        self._counted = Counts(np.empty(0, id_type), np.empty(0, np.int32))
        self._waiting: list[Array] = []

    def add(self, ids: Array) -> None:
        self._waiting.append(ids)
        if sum(map(len, self._waiting)) >= _BUFFER:
            self.counts()

    def counts(self) -> Counts:
        if self._waiting:
            self._counted, self._waiting = self._counted.including(np.concatenate(self._waiting)), []
        return self._counted


def look_up(keys: Array, sought: Array) -> Array:
    """Return the place in `keys`, which need not be sorted, of each value that is sought, or -1."""
    order = keys.argsort(kind="stable")
    places, is_found = find(keys[order], sought)
    return np.where(is_found, np.append(order, -1)[places], -1)


def find(ascending: Array, ids: Array) -> tuple[Array, Array]:
    """Return where each of the ids is, or would be, in a sorted array, and whether it is there."""
    places = ascending.searchsorted(ids)
    return places, ascending.take(places, mode="clip") == ids if len(ascending) else np.zeros(len(ids), bool)
