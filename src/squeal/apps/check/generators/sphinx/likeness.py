"""Tell a slip in one of the manual's own names from a name that another project may have."""

from __future__ import annotations

import re
from collections.abc import Iterable

# A short name is a slip away from many others.
_SHORTEST_WITH_ONE_SLIP, _SHORTEST_WITH_TWO = 5, 12


def meant(name: str, own_names: Iterable[str], only_slips: bool = False) -> str | None:
    """Return the name of which `name` is a misspelling, or a longer or shorter form."""
    ordered = sorted(own_names)
    slips = (own for own in ordered if _is_misspelt(name, own))
    other_forms = (own for own in ordered if _extends(name, own) or _extends(own, name))
    return next(slips, None) or (None if only_slips else next(other_forms, None))


def _is_misspelt(name: str, own: str) -> bool:
    length = max(len(name), len(own))
    allowed = (length >= _SHORTEST_WITH_ONE_SLIP) + (length >= _SHORTEST_WITH_TWO)
    is_another_version = re.sub(r"\d+", "0", name) == re.sub(r"\d+", "0", own)
    return not is_another_version and _is_within(name, own, allowed)


def _is_within(one: str, other: str, slips: int) -> bool:
    """A slip adds, drops or changes a character, or swaps two."""
    if abs(len(one) - len(other)) > slips:
        return False
    start = next((index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), None)
    if start is None or not slips:
        return start is None
    one, other = one[start:], other[start:]
    rests = [(one[1:], other[1:]), (one[1:], other), (one, other[1:])]
    if one[:2] == other[1::-1]:
        rests.append((one[2:], other[2:]))
    return any(_is_within(*rest, slips - 1) for rest in rests)


def _extends(longer: str, shorter: str) -> bool:
    """One word, such as `logging`, begins labels in many projects. Two or more seldom do by chance."""
    return longer.startswith(shorter) and len(re.findall(r"[^\W_]+", shorter)) > 1
