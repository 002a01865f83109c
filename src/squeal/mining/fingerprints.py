"""Find the texts that may be copies of a given one, by short MinHash signatures and locality-sensitive hashing.

A fingerprint is made from terms, so it costs little beside them. It only proposes: mining/duplicates.py decides.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from squeal.mining.duplicates import MAX_GROUP
from squeal.mining.shingles import Hashes, band_keys, distinct, hashed_runs, signature
from squeal.mining.vectors import Array

# Together these propose over 99% of the pairs whose runs have a Jaccard similarity of 0.8.
_BANDS, _BAND_WIDTH = 10, 3
_MIN_AGREEING = 18

_HASHES = _BANDS * _BAND_WIDTH
_TERMS = 3  # in a run, which with its stop words is about as long as a shingle
_NONE = bytes(4 * _HASHES)
_LOW_BITS = np.uint64(0xFFFF_FFFF)


def fingerprint(term_ids: Hashes) -> bytes:
    """Return the fingerprint of a text, given its terms in order. It is empty if there are none."""
    return signature(hashed_runs(term_ids, _TERMS), _HASHES).astype("<u4").tobytes() if len(term_ids) else b""


class Lookalikes:
    """Texts are rows, numbered as their fingerprints were given."""

    def __init__(self, fingerprints: Sequence[bytes]) -> None:
        self._hashes = np.frombuffer(b"".join(one or _NONE for one in fingerprints), "<u4").reshape(-1, _HASHES)
        self._buckets = np.sort(self._entries(np.flatnonzero(self._hashes.any(axis=1))), axis=None)

    def earlier(self, rows: Sequence[int]) -> dict[int, list[int]]:
        """Return, for each of the rows that has any, the earlier ones that look like it, the likest first."""
        entries = self._entries(np.array(rows, np.intp))
        starts, ends = self._buckets.searchsorted(entries & ~_LOW_BITS), self._buckets.searchsorted(entries)
        in_company = np.flatnonzero((starts < ends).any(axis=1)).tolist()
        found = {rows[n]: self._alike(rows[n], starts[n], ends[n]) for n in in_company}
        return {row: others for row, others in found.items() if others}

    def around(self, row: int) -> list[int]:
        """Return the rows that look like this one, itself too, the likest first."""
        (entries,) = self._entries(np.array([row]))
        starts = self._buckets.searchsorted(entries & ~_LOW_BITS)
        return self._alike(row, starts, self._buckets.searchsorted(entries | _LOW_BITS))[:MAX_GROUP]

    def _entries(self, rows: Array) -> Array:
        """Return each row's entry for each band: the band's hash in the high 32 bits, and the row in the low ones."""
        keys = band_keys(self._hashes[rows].reshape(-1, _BAND_WIDTH)).reshape(-1, _BANDS)
        return np.asarray(keys << np.uint64(32) | rows.astype(np.uint64)[:, None])

    def _alike(self, row: int, starts: Array, ends: Array) -> list[int]:
        spans = zip(starts.tolist(), np.minimum(ends, starts + MAX_GROUP).tolist(), strict=True)
        others = distinct(np.concatenate([self._buckets[start:end] for start, end in spans]) & _LOW_BITS)
        agreeing = (self._hashes[others] == self._hashes[row]).sum(axis=1)
        likest = np.argsort(-agreeing, kind="stable")
        return list(others[likest[agreeing[likest] >= _MIN_AGREEING]].tolist())
