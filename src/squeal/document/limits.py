"""Limits on how much one page may yield.

Nesting, spans and reopened elements all repeat what a page wrote once, so a small page can spell out
terabytes.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

MAX_ROWS = 2_000_000
MAX_CHARACTERS = 100_000_000
CUT_SHORT = "it gives more than the limit for one page, so the rest is left out"

_Row = TypeVar("_Row", bound=tuple[object, ...])


def within_limits(rows: Iterable[_Row], warn: Callable[[str], None]) -> list[_Row]:
    """Return the first of `rows`, as many as the limits allow, and warn if that is not all."""
    kept: list[_Row] = []
    characters_left = MAX_CHARACTERS
    for row in rows:
        characters_left -= sum([len(value) for value in row if isinstance(value, str)])
        if characters_left < 0 or len(kept) == MAX_ROWS:
            warn(CUT_SHORT)
            break
        kept.append(row)
    return kept
