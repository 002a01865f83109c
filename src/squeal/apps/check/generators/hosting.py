"""The redirects that a project asks its host to make: `_redirects`, `netlify.toml` and `vercel.json`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from squeal.apps.check.generators.base import text_of
from squeal.apps.check.generators.config import read_config
from squeal.errors import DataError

_RULE = re.compile(r"^[ \t]*(/\S*)[ \t]+\S+(?![^\n]*\s404\b)", re.MULTILINE)
_VARIABLE = re.compile(r"/?(?::\w+(?:\(.*?\))?[*+?]|\*|\(.*?\))|(:\w+(?:\(.*?\))?)")


def host_redirects(site: Path, redirects_file: Path | None) -> Iterator[tuple[str, str]]:
    """Yield a regular expression for each rule's addresses, and its file's name. A rule for all of them is left out."""
    for source, name in _sources(site, redirects_file):
        if source.startswith("/") and _VARIABLE.sub("", source).strip("/"):
            yield _pattern(source.rstrip("/")), name


def _sources(site: Path, redirects_file: Path | None) -> Iterator[tuple[str, str]]:
    with suppress(DataError):
        yield from ((source, "_redirects") for source in _RULE.findall(text_of(redirects_file or site / "_redirects")))
    for folder in (site,) if (site / ".git").exists() else (site, site.parent):
        for name, key in (("netlify.toml", "from"), ("vercel.json", "source")):
            with suppress(DataError):
                config = read_config(folder / name)
                for rules in (config.get("redirects"), config.get("rewrites")):
                    for rule in rules if isinstance(rules, list) else ():
                        if isinstance(rule, dict) and rule.get("status") != 404:
                            yield str(rule.get(key)), name


def _pattern(source: str) -> str:
    pattern, copied = "", 0
    for found in _VARIABLE.finditer(source):
        rest = "(?:/.*)?" if found[0].startswith("/") else ".*"
        pattern += re.escape(source[copied : found.start()]) + ("[^/]+" if found[1] else rest)
        copied = found.end()
    return f"{pattern}{re.escape(source[copied:])}/?"
