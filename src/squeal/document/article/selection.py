"""Choosing the blocks to keep, given each one's chance of being content."""

from __future__ import annotations

import numpy as np

from squeal.document.article.blocks import Blocks, Numbers

# Both are in bytes, and were chosen by cross-validation.
SWITCH_COST = 5  # of treating a block otherwise than its parent
BLOCK_WEIGHT = 20  # added to each block's size


def select_blocks(blocks: Blocks, chances: Numbers) -> list[bool]:
    """Return whether each block is kept. `chances` has a value for each block with text."""
    sizes = blocks.sizes[blocks.with_text]
    gains = np.zeros(len(blocks))
    gains[blocks.with_text] = (chances - _threshold(chances, sizes)) * (sizes + BLOCK_WEIGHT)
    return _smooth(blocks.parents, gains.tolist(), np.where(_is_inseparable(blocks), np.inf, SWITCH_COST).tolist())


def _threshold(chances: Numbers, sizes: Numbers) -> float:
    """Return the cut that maximises the expected F1, which is half of that maximum (Lipton et al., 2014)."""
    order = np.argsort(-chances)
    return float(np.max(np.cumsum((chances * sizes)[order]) / (np.cumsum(sizes[order]) + chances @ sizes)))


def _is_inseparable(blocks: Blocks) -> Numbers:
    """Return whether each block is part of a listing of code or a table of data, which go or stay whole."""
    tables = blocks.tagged("table")
    wholes = blocks.tagged("pre") + tables * (blocks.within(tables) == 1) * (blocks.within(blocks.tagged("th")) > 0)
    return blocks.along_path(wholes) - wholes


def _smooth(parents: list[int], gains: list[float], costs: list[float]) -> list[bool]:
    """Return the choice with the highest total gain, less a cost for each block that differs from its parent.

    This is the Viterbi algorithm on a tree. Pictures, and short lines of which little is known, follow their parent.
    """
    for at in range(len(parents) - 1, 0, -1):
        gains[parents[at]] += max(-costs[at], min(costs[at], gains[at]))
    kept = [gains[0] > 0]
    for at in range(1, len(parents)):
        kept.append(gains[at] > 0 if abs(gains[at]) > costs[at] else kept[parents[at]])
    return kept
