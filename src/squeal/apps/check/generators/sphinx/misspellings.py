"""Tell a typo in one of the manual's own names from a name that another project may have."""

from __future__ import annotations

import re
from collections.abc import Iterable

# A short name is a typo away from many others.
_SHORTEST_WITH_ONE_TYPO, _SHORTEST_WITH_TWO_TYPOS = 5, 12


def intended_name(name: str, own_names: Iterable[str], only_typos: bool = False) -> str | None:
    """Return the name of which `name` is a misspelling, or a longer or shorter form."""
    ordered = sorted(own_names)
    typos = (own for own in ordered if _is_misspelt(name, own))
    other_forms = (own for own in ordered if _extends(name, own) or _extends(own, name))
    return next(typos, None) or (None if only_typos else next(other_forms, None))


def _is_misspelt(name: str, own: str) -> bool:
    length = max(len(name), len(own))
    allowed = (length >= _SHORTEST_WITH_ONE_TYPO) + (length >= _SHORTEST_WITH_TWO_TYPOS)
    is_another_version = re.sub(r"\d+", "0", name) == re.sub(r"\d+", "0", own)
    return not is_another_version and _is_within(name, own, allowed)


def _is_within(one: str, other: str, typos: int) -> bool:
    """Tell whether so many typos turn one into the other. A typo adds, drops, changes or swaps characters."""
    if abs(len(one) - len(other)) > typos:
        return False
    start = next((index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), None)
    if start is None or not typos:
        return start is None
    one, other = one[start:], other[start:]
    rests = [(one[1:], other[1:]), (one[1:], other), (one, other[1:])]
    if one[:2] == other[1::-1]:
        rests.append((one[2:], other[2:]))
    return any(_is_within(*rest, typos - 1) for rest in rests)


def _extends(longer: str, shorter: str) -> bool:
    """One word, such as `logging`, begins labels in many projects. Two or more seldom do by chance."""
    return longer.startswith(shorter) and len(re.findall(r"[^\W_]+", shorter)) > 1
