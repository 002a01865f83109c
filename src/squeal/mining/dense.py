"""Dense vectors, kept at one byte a dimension, and exact search among them by cosine."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.int8]  # one in each row. Only its direction counts; a row of zeros stands for no vector.

_BLOCK = 2048  # rows that are widened at a time, so that they stay in the processor's cache


def quantized(rows: np.ndarray) -> Vectors:
    """Scale each row to fill the range of a byte, and round it (scalar quantization)."""
    largest = np.abs(rows).max(axis=1, keepdims=True, initial=1e-12)
    return np.asarray(np.rint(rows * (127 / largest)), np.int8)


def unit(rows: np.ndarray) -> NDArray[np.float32]:
    """Return the rows at length 1, so that their dot products are cosines."""
    wide = rows.astype(np.float32)
    return np.asarray(wide / np.maximum(np.linalg.norm(wide, axis=-1, keepdims=True), 1e-12), np.float32)


def cosines(rows: Vectors, vector: np.ndarray) -> NDArray[np.float32]:
    """Return the cosine of each row with the vector."""
    direction, found = unit(vector), np.empty(len(rows), np.float32)
    for start in range(0, len(rows), _BLOCK):
        block = rows[start : start + _BLOCK].astype(np.float32)
        lengths = np.sqrt(np.einsum("ij,ij->i", block, block))
        found[start : start + _BLOCK] = block @ direction / np.maximum(lengths, 1)
    return found
