"""Limits on how much one page may yield.

Nesting, spans and reopened elements all repeat what a page wrote once, so a small page can spell out
terabytes.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

MAX_ROWS = 2_000_000
MAX_CHARACTERS = 100_000_000
CUT_SHORT = "it gives more than the limit for one page, so the rest is left out"

_Row = TypeVar("_Row", bound=tuple[object, ...])


class Limits(NamedTuple):
    rows: int
    characters: int


# A data file takes as little as a byte for a cell, and each row that it gives repeats the headings.
DATA_FILE_LIMITS = Limits(rows=10_000_000, characters=1_000_000_000)


def within_limits(rows: Iterable[_Row], warn: Callable[[str], None], limits: Limits | None = None) -> list[_Row]:
    """Return the first of `rows`, as many as the limits allow, and warn if that is not all."""
    kept: list[_Row] = []
    max_rows, characters_left = limits or (MAX_ROWS, MAX_CHARACTERS)
    for row in rows:
        characters_left -= sum([len(value) for value in row if isinstance(value, str)])
        if characters_left < 0 or len(kept) == max_rows:
            warn(CUT_SHORT)
            break
        kept.append(row)
    return kept
