"""Dense vectors, kept at one byte a dimension, and the arithmetic of an exact search among them."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.int8]  # one in each row. Only its direction counts; a row of zeros stands for no vector.

_BLOCK = 256  # rows that are widened at a time, so that they stay in the processor's cache


def quantized(rows: np.ndarray) -> Vectors:
    """Scale each row to fill the range of a byte, and round it (scalar quantization)."""
    largest = np.abs(rows).max(axis=1, keepdims=True, initial=1e-12)
    return np.asarray(np.rint(rows * (127 / largest)), np.int8)


def unit(rows: np.ndarray) -> NDArray[np.float32]:
    """Return the rows at length 1, so that their dot products are cosines. One of next to no length gives zeros."""
    wide = rows.astype(np.float32, copy=False)
    norms = np.linalg.norm(wide, axis=-1, keepdims=True)
    return np.asarray(wide / np.where(norms > 1e-6, norms, np.inf), np.float32)


def lengths(rows: Vectors) -> NDArray[np.float32]:
    """Return the length of each row, and 1 for a row of zeros."""
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=np.float32)).clip(1))


def dot_products(rows: Vectors | NDArray[np.float32], vector: NDArray[np.float32]) -> NDArray[np.float32]:
    """Multiply each row with the vector. It avoids BLAS, whose threads are ten times slower on a busy machine."""
    found = np.empty(len(rows), np.float32)
    for start in range(0, len(rows), _BLOCK):
        block = np.s_[start : start + _BLOCK]
        np.einsum("ij,j->i", rows[block].astype(np.float32, copy=False), vector, out=found[block])
    return found


def cosines(rows: Vectors, vector: np.ndarray) -> NDArray[np.float32]:
    return dot_products(rows, unit(vector)) / lengths(rows)
