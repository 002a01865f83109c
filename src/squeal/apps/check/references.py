"""Take a link apart, spell a new one, and judge its fragment."""

from __future__ import annotations

import os
import re
from collections.abc import Container
from functools import lru_cache
from urllib.parse import quote, unquote

from squeal import urls
from squeal.apps.check.disk import is_file
from squeal.apps.check.records import Destination, Source, Target
from squeal.apps.health import Diagnosis
from squeal.document.occurrences import has_fragment
from squeal.document.pdf.fragments import Destinations

PADDING = "".join(map(chr, range(0x21)))  # which a browser strips
has_host_or_scheme = re.compile(r"//|[a-z][a-z0-9+.-]*:", re.IGNORECASE).match
has_placeholder = re.compile(r"\{[{%]|\$\{|<[%?]|\{\w+\}|/\$[A-Z_]{2,}\b").search  # of a template

_NEEDS_ESCAPE = re.compile(r"[^\w/.~@+,=-]")
_NEEDS_ESCAPE_OR_IS_FOREIGN = re.compile(_NEEDS_ESCAPE.pattern, re.ASCII)
_IS_FOR_HTTP = re.compile(r"//|https?:", re.IGNORECASE).match
_IS_FOR_A_SCRIPT = re.compile(r"[!/]|L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?$").match  # a route, or lines of a source file
_GITHUB_PREFIX = "user-content-"


@lru_cache(maxsize=65536)
def path_and_fragment(reference: str) -> tuple[str, str]:
    """Return the decoded path, without any query, and the fragment as it is written."""
    path, _, fragment = reference.strip(PADDING).partition("#")
    path = re.sub(r"[\t\n\r]", "", path.partition("?")[0]).replace("\\", "/")
    return unquote(path, errors="surrogateescape"), fragment


def relative_reference(target: str, folder: str, old: str) -> str:
    """Return the encoded path from a folder to a file. It keeps the old one's query, slashes and `./`."""
    path, mark, query = old.strip(PADDING).partition("#")[0].partition("?")
    relative = os.path.relpath(target, folder).replace(os.sep, "/")
    relative = (_NEEDS_ESCAPE_OR_IS_FOREIGN if "%" in path else _NEEDS_ESCAPE).sub(_escaped, relative)
    relative += "/" * (path.endswith("/") and not is_file(target))
    if path.startswith("/") and relative in (".", "./"):
        relative = ""
    prefix = "/" if path.startswith("/") else "./" * (path.startswith("./") and not relative.startswith("../"))
    return prefix + relative + mark + query


def _escaped(found: re.Match[str]) -> str:
    return quote(os.fsencode(found[0]))


def in_page(source: Source, reference: str) -> Destination:
    """Resolve a link of a page on the Web."""
    if routed := source.scan.routed.get(reference):
        return Target(routed[0], routed[1] or "", False)
    base = source.scan.base and on_the_web(source.name, source.scan.base)
    return on_the_web(base.address if isinstance(base, Target) else source.name, reference.strip(PADDING))


def absolute_url(reference: str) -> Destination:
    """Resolve a link that has a host or a scheme."""
    return on_the_web("about:blank", "https:" * reference.startswith("//") + reference)


def fragment_problem(targets: Container[str] | None, fragment: str) -> Diagnosis | None:
    """Report a missing fragment, unless a script or a code host would answer it."""
    if isinstance(targets, Destinations):
        reason = targets.why_missing(fragment)
        return Diagnosis("missing_fragment", reason) if reason else None
    if targets is None or has_fragment(targets, fragment) or _IS_FOR_A_SCRIPT(fragment):
        return None
    if has_fragment(targets, _GITHUB_PREFIX + fragment):
        return None
    return Diagnosis("missing_fragment", f"nothing there is named #{fragment}")


def on_the_web(base: str, reference: str) -> Destination:
    """Resolve a link against a URL. One that is not for HTTP is skipped."""
    if resolved := urls.resolve(base, reference):
        return Target(resolved[0], resolved[1] or "", False) if urls.is_http(resolved[0]) else None
    return Diagnosis("malformed", "a browser cannot read this URL") if _IS_FOR_HTTP(reference) else None
