"""Learn URL rewrite rules: pages move in batches, so one solved move predicts others (FABLE: Zhu et al., 2023)."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

# Only these are endings: the last part of `Array.map` or `os.path` belongs to the name.
_ENDING = re.compile(r"(?:/index)?\.(?:[sx]?html?|php\d?|aspx?|jsp|cfm|cgi|md|rst|txt|pdf)$|/$|$")
_SHORTEST_STEM = 3  # characters that a name keeps when it is changed by a rule


class Rewrite(NamedTuple):
    old_start: str
    new_start: str
    old_ending: str
    new_ending: str


class Rewritten(NamedTuple):
    url: str
    example: tuple[str, str]  # a solved move of the same form


class Rewrites:
    """The rules that explain some solved moves.

    >>> rewrites = Rewrites([("http://a.test/doc/tea.html", "http://a.test/guide/tea/")])
    >>> [one.url for one in rewrites.apply("http://a.test/doc/milk.html")]
    ['http://a.test/guide/milk/']
    """

    def __init__(self, solved: Iterable[tuple[str, str]]) -> None:
        self._by_start: defaultdict[str, dict[Rewrite, list[tuple[str, str]]]] = defaultdict(dict)
        for pair in sorted(set(solved)):
            rewrite = rewrite_between(*pair)
            self._by_start[rewrite.old_start].setdefault(rewrite, []).append(pair)

    def apply(self, url: str) -> list[Rewritten]:
        """Apply the rules, the longest prefix first and then the best attested. A URL is no example for itself."""
        stem, ending = _split(url)
        found: dict[str, Rewritten] = {}
        for cut in reversed([slash.start() for slash in re.finditer("/", stem + "/")]):
            for rewrite, pairs in sorted(self._by_start.get(stem[:cut], {}).items(), key=lambda item: -len(item[1])):
                if example := next((pair for pair in pairs if pair[0] != url), None):
                    new = rewrite.new_start + stem[cut:]
                    new += rewrite.new_ending if ending == rewrite.old_ending else ending
                    found.setdefault(new, Rewritten(new, example))
        return [one for one in found.values() if one.url != url]


def shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    """Return the length of the common prefix."""
    return next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def _split(url: str) -> tuple[str, str]:
    cut = next(_ENDING.finditer(url, url.find("/", len("https://")))).start()
    return url[:cut], url[cut:]


def rewrite_between(old: str, new: str) -> Rewrite:
    """Return the most general rule that leads from one URL to the other."""
    (old_stem, old_ending), (new_stem, new_ending) = _split(old), _split(new)
    old_parts, new_parts = old_stem.split("/"), new_stem.split("/")
    kept = shared_start(old_parts[:2:-1], new_parts[:2:-1])  # the scheme and host are never part of it
    old_start, new_start = ("/".join(parts[: len(parts) - kept]) for parts in (old_parts, new_parts))
    return Rewrite(old_start, new_start, old_ending, new_ending)


class Renames:
    """The changes to a page's name, the last part of its path, that several solved moves share.

    >>> renames = Renames([(f"http://a.test/x/{tea}", f"http://a.test/y/{tea}-tea") for tea in ("green", "black")])
    >>> renames.names("http://a.test/z/white.html")
    {'white-tea'}
    """

    def __init__(self, solved: Iterable[tuple[str, str]]) -> None:
        self._examples: defaultdict[tuple[str, str, str, str], set[str]] = defaultdict(set)
        for old_url, new_url in set(solved):
            old, new = name_of(old_url), name_of(new_url)
            start, new_start, length = SequenceMatcher(None, old, new).find_longest_match()
            if old != new and length >= _SHORTEST_STEM:
                affixes = old[:start], old[start + length :], new[:new_start], new[new_start + length :]
                self._examples[affixes].add(old)

    def names(self, url: str) -> set[str]:
        """Apply each rule that two other names followed."""
        name = name_of(url)
        return {
            new_prefix + stem + new_suffix
            for (prefix, suffix, new_prefix, new_suffix), examples in self._examples.items()
            if name.startswith(prefix) and name.endswith(suffix) and len(examples) - (name in examples) >= 2
            if (stem := name[len(prefix) : len(name) - len(suffix)])
        }


def name_of(url: str) -> str:
    """Return the last part of a URL's path in lower case, without an ending such as `.html` or `/`."""
    return stem_of(url).rpartition("/")[2].lower()


def stem_of(url: str) -> str:
    """Return a URL without an ending such as `.html`, `/index.html` or `/`."""
    return _split(url)[0]
