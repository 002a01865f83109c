"""Tell which references intersphinx may resolve in other projects."""

from __future__ import annotations

import re
import zlib
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from squeal.apps.check.disk import exists, read
from squeal.apps.check.generators.sphinx.manual import Manual, reference_key
from squeal.errors import DataError

_MAX_INVENTORY_BYTES = 100_000_000


class Intersphinx:
    def __init__(self, manual: Manual) -> None:
        self._manual, self._conf = manual, manual.conf

    @cached_property
    def is_used(self) -> bool:
        has_projects = self._conf.get("intersphinx_mapping") or self._conf.is_computed("intersphinx_mapping")
        return self._manual.may_use("sphinx.ext.intersphinx") and bool(has_projects)

    def names_a_project(self, target: str) -> bool:
        """Tell whether a target is `project:name`. The part before the colon may instead be a document's name."""
        prefix, colon, _ = target.partition(":")
        if not colon:
            return False
        if prefix.lower() in map(str.lower, self._conf.strings("intersphinx_mapping")):
            return True
        is_open = not self._conf.strings("intersphinx_mapping") or self._conf.is_computed("intersphinx_mapping")
        is_document = self._manual.root / prefix in self._manual.documents
        return self._manual.may_use("sphinx.ext.intersphinx") and is_open and not is_document

    def may_have(self, type: str, name: str) -> bool:
        """Tell whether intersphinx could resolve a `label`, `doc` or `term` that names no project."""
        setting = "intersphinx_disabled_reftypes"
        disabled = self._conf.strings(setting) if setting in self._conf else ["std:doc"]
        if not self.is_used or {"*", "std:*", f"std:{type}"} & set(disabled):
            return False
        return self._inventories is None or (type, reference_key(name)) in self._inventories

    def is_in_an_inventory(self, type: str, name: str) -> bool:
        return self._inventories is not None and self.may_have(type, name)

    @cached_property
    def _inventories(self) -> set[tuple[str, str]] | None:
        """The other projects' names, if the inventory of every one is kept among the sources."""
        if self._conf.is_computed("intersphinx_mapping") or not self.is_used:
            return None
        names: set[tuple[str, str]] = set()
        for project in self._conf.strings("intersphinx_mapping"):
            places = self._conf.strings_within("intersphinx_mapping", project)
            file = next(filter(exists, (self._manual.root / place for place in places[1:])), None)
            if not file or (listed := _inventory(file)) is None:
                return None
            names |= listed
        return names


def _inventory(file: Path) -> set[tuple[str, str]] | None:
    """Read the types and names in an objects.inv, which is four lines and then a compressed table."""
    with suppress(DataError, zlib.error, ValueError):
        _, _, _, _, table = read(file).split(b"\n", 4)
        text = zlib.decompressobj().decompress(table, _MAX_INVENTORY_BYTES).decode()
        return {(type, reference_key(name)) for name, type in re.findall(r"(?m)^(.+?) std:(\w+) -?\d+ ", text)}
    return None
