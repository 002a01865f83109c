"""Numbers, lists, names and quotations in sentences."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from itertools import count


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def some_of(names: Sequence[str], limit: int) -> str:
    """List the first `limit` names, and count the others.

    >>> some_of(["otter", "seal", "whale", "eel"], 2)
    'otter, seal and 2 more'
    """
    return ", ".join(names[:limit]) + f" and {len(names) - limit:,} more" * (len(names) > limit)


def distinct(names: Sequence[str]) -> list[str]:
    """Return `names` with repeats numbered. A name that appears once never changes.

    >>> distinct(["url", "url", "url_2"])
    ['url', 'url_3', 'url_2']
    """
    given = {name.lower() for name in names}  # readers of Parquet ignore case
    chosen: dict[str, str] = {}
    for name in names:
        numbered = (f"{name.rstrip('_')}_{number}" for number in count(2))
        others = (other for other in numbered if other.lower() not in given and other.lower() not in chosen)
        unique = next(others) if name.lower() in chosen else name
        chosen[unique.lower()] = unique
    return list(chosen.values())


def excerpt(text: str) -> str:
    """Quote the start of `text` for a notice."""
    return repr(text if len(text) <= 80 else text[:79] + "…")


def snake_case(text: str) -> str:
    text = re.sub(r"['’]", "", unicodedata.normalize("NFKC", text))
    if " " not in text:  # finalUrl is two words, but so is "GitHub stars"
        text = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", text)
    # Marks count as letters: Indic and Thai words cannot be spelled without them.
    kept = (char if unicodedata.category(char)[0] in "LMN" else " " for char in text.lower())
    return "_".join("".join(kept).split())
