"""What a page asks of robots: the rules in its meta tags and X-Robots-Tag, and `rel=nofollow` on a link."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Literal

_TAKES_A_VALUE = ("unavailable_after", "max-snippet", "max-image-preview", "max-video-preview")
_ROBOT_NAMES = ("robots", "squeal")
_WORD_CHARACTERS = "a-z-"  # authors separate the words of a rel with commas and semicolons as well as spaces


def says_nofollow(rel: str | None) -> bool:
    """Return whether a link's `rel` has the word nofollow.

    >>> says_nofollow("noopener,NoFollow"), says_nofollow("x-nofollow"), says_nofollow(None)
    (True, False, False)
    """
    return rel is not None and "nofollow" in re.split(f"[^{_WORD_CHARACTERS}]", rel.lower())


def nofollow_sql(rel: str, dialect: Literal["sqlite", "spark"] = "sqlite", *, or_sponsored: bool = False) -> str:
    """Return `says_nofollow` as a condition on the SQL expression `rel`. The condition is never null."""
    words, edge = ("nofollow", "sponsored") if or_sponsored else ("nofollow",), f"[^{_WORD_CHARACTERS}]"
    operator, anything = ("GLOB", "*") if dialect == "sqlite" else ("RLIKE", "")
    tests = (f"(' ' || lower({rel}) || ' ') {operator} '{anything}{edge}{word}{edge}{anything}'" for word in words)
    return f"({rel} IS NOT NULL AND ({' OR '.join(tests)}))"


def robot_rules(metas: Iterable[tuple[str | None, str | None]]) -> set[str]:
    """Return the rules for all robots or for Squeal, given the name and content of each meta tag."""
    rules: set[str] = set()
    for name, content in metas:
        if (name or "").strip().lower() in _ROBOT_NAMES:
            # The value in `max-image-preview: none` is not a rule of its own.
            rules.update(re.findall(r"[\w-]+(?::\s*[\w-]+)?", (content or "").lower()))
    return _with_none_spelled_out(rules)


def header_rules(header: str) -> set[str]:
    """Return the rules for Squeal in an X-Robots-Tag header. A rule is for everyone, unless it follows `name:`."""
    rules, applies = set(), True
    for part in header.lower().split(","):
        agent, rule = re.findall(r"^\s*(?:([\w-]+)\s*:)?(.*)", part, re.DOTALL)[0]
        if agent and agent not in _TAKES_A_VALUE:
            applies = agent == "squeal"
        if applies:
            rules.update(rule.split())
    return _with_none_spelled_out(rules)


def _with_none_spelled_out(rules: set[str]) -> set[str]:
    return rules | {"noindex", "nofollow"} if "none" in rules else rules
