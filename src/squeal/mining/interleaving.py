"""Merge several ranked lists into one."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from itertools import zip_longest
from typing import TypeVar

Item = TypeVar("Item", bound=Hashable)


def interleave(lists: Iterable[Iterable[Item]]) -> list[Item]:
    """Merge the lists round-robin: each one's first item comes before any second, and nothing comes twice.

    >>> interleave([["a", "b", "c"], ["x", "a"]])
    ['a', 'x', 'b', 'c']
    """
    return list(dict.fromkeys(item for turn in zip_longest(*lists) for item in turn if item))
