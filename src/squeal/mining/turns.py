"""Several ranked lists as one."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import zip_longest


def in_turns(lists: Iterable[Iterable[str]]) -> list[str]:
    """Each list's first before any list's second, and nothing twice.

    >>> in_turns([["a", "b", "c"], ["x", "a"]])
    ['a', 'x', 'b', 'c']
    """
    return list(dict.fromkeys(item for turn in zip_longest(*lists) for item in turn if item))
