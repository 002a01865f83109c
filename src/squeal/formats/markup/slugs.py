"""Turn the words of headings into ids, in the ways that several tools share."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator


def github_slug(words: str) -> str:
    return "".join(c for c in words.lower() if c in " -_" or unicodedata.category(c)[0] in "LMN").replace(" ", "-")


def hyphenated(words: str) -> str:
    """Join the runs of letters and digits with hyphens, in lower case."""
    return "-".join(re.findall(r"[^\W_]+", words.lower()))


def numbered(slugs: Iterable[str]) -> Iterator[str]:
    """Yield the slugs, with a number from 1 after any that is taken."""
    repeats: Counter[str] = Counter()
    taken = set()
    for slug in slugs:
        unique = slug
        while unique in taken:
            repeats[slug] += 1
            unique = f"{slug}-{repeats[slug]}"
        taken.add(unique)
        yield unique
