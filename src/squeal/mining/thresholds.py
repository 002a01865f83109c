"""How good a page has to be to be recommended, after what became of earlier ones."""

from __future__ import annotations

import statistics
from collections.abc import Iterable, Sequence

_JUDGED = 3  # pages of a cycle, before its accuracy means anything
_POOR = 0.2
_EASING = 0.8

Cycle = Sequence[tuple[float, bool | None]]  # each page's score, and whether it was liked; None if that is unknown


def adapted(cycles: Iterable[Cycle]) -> float:
    """A poor cycle raises it to the middle of what was turned down. Any other eases it, so no folder stays silent.

    >>> adapted([[(0.3, False), (0.5, False), (0.6, False)], []])
    0.4
    """
    threshold = 0.0
    for cycle in cycles:
        judged = [liked for _, liked in cycle if liked is not None]
        if len(judged) >= _JUDGED and sum(judged) < _POOR * len(judged):
            threshold = max(threshold, statistics.median(score for score, liked in cycle if liked is False))
        else:
            threshold *= _EASING
    return threshold
