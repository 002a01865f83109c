"""Resolve a link as it is written to the file or URL that it means, spell a new one, and judge its fragment."""

from __future__ import annotations

import os
import re
from collections.abc import Container
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote, unquote

from squeal import urls
from squeal.apps.check.records import Source, Target
from squeal.apps.health import Diagnosis
from squeal.document.occurrences import has_fragment
from squeal.document.pdf.fragments import Destinations

_PADDING = "".join(map(chr, range(0x21)))
_HAS_HOST_OR_SCHEME = re.compile(r"//|[a-z][a-z0-9+.-]*:", re.IGNORECASE).match
_IS_FOR_HTTP = re.compile(r"//|https?:", re.IGNORECASE).match
_HAS_PLACEHOLDER = re.compile(r"\{[{%]|\$\{|<[%?]|\{\w+\}|/\$[A-Z_]{2,}\b").search  # of a template
_IS_FOR_A_SCRIPT = re.compile(r"[!/]|L\d+(?:-L\d+)?$").match  # a route, or lines of a source file
_GITHUB_PREFIX = "user-content-"

Destination = Target | Diagnosis | None  # None for what is not checked, such as mailto:


class Resolver:
    """The resolver of one source's links."""

    def __init__(self, source: Source, root: Path | None) -> None:
        self._root = root and os.path.abspath(root)  # noqa: PTH100 (`resolve` would follow symlinks)
        self._base = Target(os.path.abspath(source.name) if source.is_file else source.name, "", source.is_file)  # noqa: PTH100
        self._in_file = source.is_file
        self._routed = source.scan.routed
        self._folder = self._base.address.rpartition(os.sep)[0]
        if source.scan.base and isinstance(base := self.resolve(source.scan.base), Target):
            self._base = base
            is_folder = source.scan.base.endswith(("/", "."))
            self._folder = base.address if is_folder else base.address.rpartition(os.sep)[0]

    def resolve(self, reference: str) -> Destination:
        if routed := self._routed.get(reference):
            return Target(routed[0], routed[1] or "", False)
        reference = reference.strip(_PADDING)
        if self._in_file and _HAS_PLACEHOLDER(reference):
            return None
        if not self._base.is_file:
            return _on_the_web(self._base.address, reference)
        if _HAS_HOST_OR_SCHEME(reference):
            return _on_the_web("about:blank", "https:" * reference.startswith("//") + reference)
        path, _, fragment = reference.partition("#")
        if not (path := path.partition("?")[0]):
            return Target(self._base.address, fragment, True)
        folder = self._root if path[0] == "/" else self._folder
        if folder is None:
            return Diagnosis("unknown", "an absolute path can be checked only with --root")
        return Target(_joined(folder, path), fragment, True)

    def reference_to(self, new_address: str, old: str) -> str:
        """Return a reference without a fragment, in the manner of the `old` one."""
        if urls.is_http(new_address):
            return new_address
        path, mark, query = old.strip(_PADDING).partition("#")[0].partition("?")
        start, prefix = (self._root, "/") if path.startswith("/") else (self._folder, "./" * path.startswith("./"))
        relative = quote(os.fsencode(os.path.relpath(new_address, start).replace(os.sep, "/")))
        return prefix + relative + mark + query


def fragment_problem(targets: Container[str] | None, fragment: str, any_case: bool = False) -> Diagnosis | None:
    """Report a missing fragment, unless a script or a code host would answer it."""
    if isinstance(targets, Destinations):
        reason = targets.why_missing(fragment)
        return Diagnosis("missing_fragment", reason) if reason else None
    if targets is None or has_fragment(targets, fragment) or _IS_FOR_A_SCRIPT(fragment):
        return None
    if has_fragment(targets, _GITHUB_PREFIX + fragment) or (
        any_case and unquote(fragment).lower().removeprefix(_GITHUB_PREFIX) in targets
    ):
        return None
    return Diagnosis("missing_fragment", f"nothing there is named #{fragment}")


@lru_cache(maxsize=65536)
def _joined(folder: str, path: str) -> str:
    decoded = unquote(re.sub(r"[\t\n\r]", "", path).replace("\\", "/"), errors="surrogateescape")
    return os.path.normpath(f"{folder}/{decoded.lstrip('/')}")


def _on_the_web(base: str, reference: str) -> Destination:
    if resolved := urls.resolve(base, reference):
        return Target(resolved[0], resolved[1] or "", False) if urls.is_http(resolved[0]) else None
    return Diagnosis("malformed", "a browser cannot read this URL") if _IS_FOR_HTTP(reference) else None
