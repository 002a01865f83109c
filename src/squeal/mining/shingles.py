"""A text as hashed runs of words, and the MinHash signature of those."""

from __future__ import annotations

import hashlib
import re
from typing import Any, TypeAlias
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

# These, and the threshold of 0.8, are from the lecture "Web Search" (University of Maryland, LBSC 796, 2011).
WORDS = 5
HASHES = 200

Hashes: TypeAlias = NDArray[Any]  # of 32 bits each

_CHUNK = 1024  # shingles hashed at once, so that the work stays in the processor's cache
_MIX = np.uint64(0x9E37_79B9_7F4A_7C15)
# Signatures are stored, so these must be the same in every release of numpy. Odd multipliers permute the hashes.
_MULTIPLIERS = np.frombuffer(hashlib.shake_128(b"MinHash").digest(4 * HASHES), "<u4")[:, None] | np.uint32(1)


def words_in(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def shingles(text: str) -> Hashes:
    """Hash each run of `WORDS` words, in order. A shorter text is one shingle, and one without words is none."""
    return hashed_runs(np.fromiter(map(crc32, map(str.encode, words_in(text))), np.uint64), WORDS)


def hashed_runs(words: NDArray[Any], length: int) -> Hashes:
    """Hash each run of `length` numbers, or all of them if there are fewer."""
    width = min(length, len(words))
    mixed = np.zeros(len(words) and len(words) - width + 1, np.uint64)
    for offset in range(width):
        mixed = (mixed ^ (mixed >> 29) ^ words[offset : offset + len(mixed)]) * _MIX
    return (mixed >> 32).astype(np.uint32)


def distinct(values: NDArray[Any]) -> NDArray[Any]:
    """Return the distinct values, sorted. This is several times as fast as `np.unique`, which hashes first."""
    ordered = np.sort(values)
    return np.concatenate((ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]))


def signature(hashes: Hashes, length: int = HASHES) -> Hashes:
    """Return the MinHash signature. Two agree at any one place with a chance of their sets' Jaccard similarity."""
    least = np.full(length, 2**32 - 1, np.uint32)
    for start in range(0, len(hashes), _CHUNK):
        np.minimum(least, (_MULTIPLIERS[:length] * hashes[start : start + _CHUNK]).min(axis=1), out=least)
    return least


def band_keys(bands: Hashes) -> NDArray[np.uint64]:
    """Hash each row, which is a few places of a signature."""
    keys = np.zeros(len(bands), np.uint64)
    for column in bands.T:
        keys = keys * np.uint64(0x100_0000_01B3) + column
    return keys


def jaccard(one: Hashes, other: Hashes) -> float:
    """Return the Jaccard similarity of two sorted sets of hashes."""
    shared = int(np.count_nonzero(is_among(one, other)))
    return shared / (len(one) + len(other) - shared)


def is_among(hashes: Hashes, ordered: Hashes) -> NDArray[np.bool_]:
    return np.asarray(ordered.take(ordered.searchsorted(hashes), mode="clip") == hashes)
