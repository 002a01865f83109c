"""Learn URL rewrite rules: pages move in batches, so one solved move predicts others (FABLE: Zhu et al., 2023)."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

_ENDING = re.compile(r"(?:/index)?\.[a-z]{2,5}$|/$|$")


class Rewrite(NamedTuple):
    old_start: str
    new_start: str
    old_ending: str
    new_ending: str


class Guess(NamedTuple):
    url: str
    example: tuple[str, str]  # a solved move of the same form


class Rewrites:
    """The rules that explain some solved moves.

    >>> rewrites = Rewrites([("http://a.test/doc/tea.html", "http://a.test/guide/tea/")])
    >>> [guess.url for guess in rewrites.guesses("http://a.test/doc/milk.html")]
    ['http://a.test/guide/milk/']
    """

    def __init__(self, solved: Iterable[tuple[str, str]]) -> None:
        self._by_start: defaultdict[str, dict[Rewrite, list[tuple[str, str]]]] = defaultdict(dict)
        for pair in sorted(set(solved)):
            rewrite = _rewrite(*pair)
            self._by_start[rewrite.old_start].setdefault(rewrite, []).append(pair)

    def guesses(self, url: str) -> list[Guess]:
        """Apply the rules, the longest prefix first and then the best attested. A URL is no example for itself."""
        stem, ending = _split(url)
        found: dict[str, Guess] = {}
        for cut in reversed([slash.start() for slash in re.finditer("/", stem + "/")]):
            for rewrite, pairs in sorted(self._by_start.get(stem[:cut], {}).items(), key=lambda item: -len(item[1])):
                if example := next((pair for pair in pairs if pair[0] != url), None):
                    new = rewrite.new_start + stem[cut:]
                    new += rewrite.new_ending if ending == rewrite.old_ending else ending
                    found.setdefault(new, Guess(new, example))
        return [guess for guess in found.values() if guess.url != url]


def shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    """Return the length of the common prefix."""
    return next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def _split(url: str) -> tuple[str, str]:
    cut = next(_ENDING.finditer(url, url.find("/", len("https://")))).start()
    return url[:cut], url[cut:]


def _rewrite(old: str, new: str) -> Rewrite:
    (old_stem, old_ending), (new_stem, new_ending) = _split(old), _split(new)
    old_parts, new_parts = old_stem.split("/"), new_stem.split("/")
    kept = shared_start(old_parts[:2:-1], new_parts[:2:-1])  # the scheme and host are never part of it
    old_start, new_start = ("/".join(parts[: len(parts) - kept]) for parts in (old_parts, new_parts))
    return Rewrite(old_start, new_start, old_ending, new_ending)
