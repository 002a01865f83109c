"""The redirects that a project asks its host to make: `_redirects`, `netlify.toml` and `vercel.json`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from squeal.apps.check.disk import text_if_any
from squeal.apps.check.generators.common.config import listed, read_config, table
from squeal.errors import DataError

_DEAD_STATUSES = {"404", "410"}
# The group is a placeholder for one segment of the path, and any other match stands for all the rest.
_NETLIFY_VARIABLE = re.compile(r"/?\*|(:\w+)")
_VERCEL_VARIABLE = re.compile(r"/?(?::\w+(?:\(.*?\))?[*+?]|\*|\(.*?\))|(:\w+(?:\(.*?\))?)")
_CONFIGS = (("netlify.toml", "from", _NETLIFY_VARIABLE), ("vercel.json", "source", _VERCEL_VARIABLE))


class Rule(NamedTuple):
    pattern: str  # a regular expression for the addresses that it answers
    file: str
    is_catch_all: bool


def host_rules(site: Path, redirects_file: Path | None) -> Iterator[Rule]:
    """Yield the rules of a project's `_redirects`, and of the hosts' files in its folder or the one above."""
    yield from redirects_in(redirects_file or site / "_redirects")
    for folder in (site,) if (site / ".git").exists() else (site, site.parent):
        for name, key, variable in _CONFIGS:
            with suppress(DataError):
                config = read_config(folder / name)
                for rule in map(table, listed(config.get("redirects")) + listed(config.get("rewrites"))):
                    source = str(rule.get(key))
                    if source.startswith("/") and str(rule.get("status")) not in _DEAD_STATUSES:
                        yield _rule(source, name, variable)


def redirects_in(file: Path) -> Iterator[Rule]:
    """Read the `_redirects` of Netlify and Cloudflare Pages, where a line is a source, a target and a status."""
    for words in map(str.split, text_if_any(file).splitlines()):
        is_dead = any(word.rstrip("!") in _DEAD_STATUSES for word in words)
        if len(words) > 1 and words[0].startswith("/") and not is_dead:
            yield _rule(words[0], "_redirects", _NETLIFY_VARIABLE)


def _rule(source: str, file: str, variable: re.Pattern[str]) -> Rule:
    source, pattern, copied = source.rstrip("/"), "", 0
    for found in variable.finditer(source):
        rest = "(?:/.*)?" if found[0].startswith("/") else ".*"
        pattern += re.escape(source[copied : found.start()]) + ("[^/]+" if found[1] else rest)
        copied = found.end()
    return Rule(f"{pattern}{re.escape(source[copied:])}/?", file, not variable.sub("", source).strip("/"))
