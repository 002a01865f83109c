"""Limits on how much one page may yield.

Nesting, spans and reopened elements all repeat what a page wrote once, so a small page can spell out
terabytes.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import TypeVar

MAX_ROWS = 2_000_000
MAX_CHARACTERS = 100_000_000

_Row = TypeVar("_Row", bound=tuple[object, ...])


def within_limits(rows: Iterable[_Row]) -> list[_Row]:
    """Return the first of `rows`, as many as the limits allow."""
    kept = []
    characters_left = MAX_CHARACTERS
    for row in islice(rows, MAX_ROWS):
        characters_left -= sum([len(value) for value in row if isinstance(value, str)])
        if characters_left < 0:
            break
        kept.append(row)
    return kept
