"""Decide which URLs belong to a crawl."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields

from squeal import urls
from squeal.crawl.topical.strategies import DEFAULT
from squeal.errors import ProgrammingError, one_of

# A scope is the URLs that share this with a seed. http and https count as the same.
_ROOT_OF: dict[str, Callable[[str], str]] = {
    "dir": lambda url: urls.authority(url) + urls.path(urls.directory(url)),
    "host": urls.authority,
    "site": lambda url: urls.site(url) or "",
    "any": lambda url: "",
}
SCOPES = tuple(_ROOT_OF)


@dataclass(frozen=True)
class Rules:
    """What a crawl covers. Two commands with equal rules are the same crawl, so the second resumes the first."""

    seeds: tuple[str, ...]
    scope: str = "host"
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    depth: int | None = None
    pages_per_site: int | None = None
    sitemaps: bool = True
    nofollow: bool = True  # whether to obey it
    traps: bool = True  # whether to look for them
    topic: str = ""  # its words. The rest is for topical crawls, whose `seeds` may be empty
    strategy: str = DEFAULT
    batch: int | None = None  # pages in a round; by default that grows with the crawl
    random_seed: int = 0
    is_trial: bool = False  # it begins anew, and leaves only pages behind
    is_offline: bool = False  # it cannot visit what waits in the same crawl of the Web, so it must not resume that
    denied: tuple[str, ...] = ()  # permissions. An agent must neither see nor finish a crawl of the user's

    @property
    def identity(self) -> str:
        """A digest of the rules. Defaults are left out, so that a release with one more rule can resume a crawl."""
        chosen = {rule.name: value for rule in fields(self) if (value := getattr(self, rule.name)) != rule.default}
        return hashlib.sha256(json.dumps(chosen | {"seeds": sorted(self.seeds)}, sort_keys=True).encode()).hexdigest()


class Scope:
    """Applies the rules to URLs. `roots` holds what a URL must share with a seed: a folder, a host or a site."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._root_of = _ROOT_OF[one_of("scope", rules.scope, SCOPES)]
        self._include = [url_pattern(pattern) for pattern in rules.include]
        self._exclude = [url_pattern(pattern) for pattern in rules.exclude]
        self.roots: set[str] = set()

    def add_roots(self, seeds: Iterable[str]) -> None:
        self.roots.update(self._root_of(url) for url in seeds if urls.is_http(url))

    def contains(self, url: str) -> bool:
        root = self._root_of(url)
        while self._rules.scope == "dir" and root not in self.roots and root.count("/") > 1:
            root = root[: root.rindex("/", 0, -1) + 1]
        return root in self.roots

    def excludes(self, url: str) -> bool:
        return any(pattern.search(url) for pattern in self._exclude)

    def why_left_out(self, url: str, depth: int) -> str | None:
        if not urls.is_http(url):
            return "not HTTP"
        if not self.contains(url):
            return "out of scope"
        if self.excludes(url):
            return "excluded"
        if self._include and not any(pattern.search(url) for pattern in self._include):
            return "not included"
        if self._rules.depth is not None and depth > self._rules.depth:
            return "too deep"
        return None


def url_pattern(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except re.error as error:
        hint = "; for any characters, write .* instead of *" if "*" in pattern else ""
        raise ProgrammingError(f"{pattern} is not a regular expression: {error}{hint}") from None
