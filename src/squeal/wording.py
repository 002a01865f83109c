"""Numbers and lists in sentences."""

from __future__ import annotations

from collections.abc import Sequence


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def some_of(names: Sequence[str], limit: int) -> str:
    """List the first `limit` names, and count the others.

    >>> some_of(["otter", "seal", "whale", "eel"], 2)
    'otter, seal and 2 more'
    """
    return ", ".join(names[:limit]) + f" and {len(names) - limit:,} more" * (len(names) > limit)
