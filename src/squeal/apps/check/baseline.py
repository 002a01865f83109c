"""Known failures. An entry is a source and a link, without a line, so it survives edits around it."""

from __future__ import annotations

import json
import os
from pathlib import Path

from squeal import urls
from squeal.apps.check.disk import read
from squeal.apps.export.destination import replacing
from squeal.errors import DataError


class Baseline:
    def __init__(self, path: Path, may_be_new: bool) -> None:
        self._path = path
        if not (may_be_new or path.exists()):
            raise DataError(f"there is no baseline {path}; add --update-baseline once to make it")
        self._links = _parsed(path) if path.exists() else {}

    def lists(self, source: str, link: str) -> bool:
        return link in self._links.get(self._key(source), ())

    def update(self, source: str, failing: set[str], unchecked: set[str]) -> None:
        """List the failing links of a source. Those that were not checked this time stay as they were."""
        key = self._key(source)
        self._links[key] = failing | (self._links.get(key, set()) & unchecked)

    def write(self, store_path: Path) -> None:
        listed = {source: sorted(links) for source, links in sorted(self._links.items()) if links}
        with replacing(self._path, store_path) as file:
            file.write(json.dumps(listed, indent=2).encode() + b"\n")

    def _key(self, source: str) -> str:
        return source if urls.is_http(source) else os.path.relpath(source, self._path.parent).replace(os.sep, "/")


def _parsed(path: Path) -> dict[str, set[str]]:
    try:
        listed = json.loads(read(path).strip(b" \r\n") or b"{}")
        if all(isinstance(links, list) for links in listed.values()):
            return {source: set(map(str, links)) for source, links in listed.items()}
    except (ValueError, AttributeError):
        pass
    raise DataError(f"{path} is not a baseline: expected a JSON object that gives a list of links for each source")
