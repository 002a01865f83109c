"""Look up references in the inventories of the other projects that intersphinx is told of."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterable
from functools import cache, cached_property

from squeal.apps.check.disk import read
from squeal.apps.check.generators.base import FINE, Download, unknown
from squeal.apps.check.generators.sphinx.manual import Manual, reference_key
from squeal.apps.health import Diagnosis
from squeal.errors import DataError

ANY_TYPE = "*"
_MAX_INVENTORY_BYTES = 100_000_000
_ENTRY = re.compile(r"^(.+?) +(\w+:\S+) +-?\d+ ", re.MULTILINE)

Inventory = set[tuple[str, str]]  # types, such as `label`, and names


class Intersphinx:
    """Its answers are FINE for a listed name, `unknown` if an inventory is lacking, and otherwise None."""

    def __init__(self, manual: Manual, download: Download) -> None:
        self._manual, self._conf, self._download = manual, manual.conf, download
        self._projects = {name.lower(): name for name in self._conf.strings("intersphinx_mapping")}
        self._inventory = cache(self._load)

    @cached_property
    def is_used(self) -> bool:
        return self._manual.may_use("sphinx.ext.intersphinx") and bool(self._projects or self._may_have_more_projects)

    @cached_property
    def _may_have_more_projects(self) -> bool:
        is_changed_later = re.search(r"""[."']intersphinx_mapping|intersphinx_mapping\.setdefault""", self._conf.code)
        return self._conf.is_computed("intersphinx_mapping") or bool(is_changed_later)

    def names_a_project(self, target: str) -> bool:
        """Tell whether a target is `project:name`. The part before the colon may instead be a document's name."""
        prefix, colon, _ = target.partition(":")
        if not colon:
            return False
        if prefix.lower() in self._projects or prefix == self._conf.get("intersphinx_resolve_self"):
            return True
        is_open = not self._projects or self._may_have_more_projects
        is_document = self._manual.root / prefix in self._manual.documents
        return self._manual.may_use("sphinx.ext.intersphinx") and is_open and not is_document

    def find(self, type: str, target: str) -> Diagnosis | None:
        """Look for a `label`, `doc` or `term`: in the project that it names, or else wherever Sphinx would."""
        if self.names_a_project(target):
            project, _, name = target.partition(":")
            return self.find_in(project, type, name)
        setting = "intersphinx_disabled_reftypes"
        disabled = self._conf.strings(setting) if setting in self._conf else ["std:doc"]
        if not self.is_used or {"*", "std:*", f"std:{type}"} & set(disabled):
            return None
        return self.find_in(None, type, target)

    def find_in(self, project: str | None, type: str, name: str) -> Diagnosis | None:
        """Look in one project, or in all of them."""
        if project is None:
            found = self._search(self._projects.values(), type, name)
            if not found and (self._may_have_more_projects or not self._projects):
                return unknown("it may be in a project that conf.py does not list for intersphinx")
            return found
        if project.lower() not in self._projects:
            return unknown("it refers to a project that conf.py does not list for intersphinx")
        return self._search([self._projects[project.lower()]], type, name)

    def _search(self, projects: Iterable[str], type: str, name: str) -> Diagnosis | None:
        doubt = None
        for inventory in map(self._inventory, projects):  # lazily, so that no more are fetched than are needed
            if isinstance(inventory, Diagnosis):
                doubt = doubt or inventory
            elif (type, reference_key(name)) in inventory:
                return FINE
        return doubt

    def _load(self, project: str) -> Inventory | Diagnosis:
        """Read the first of a project's inventories that can be had, as Sphinx does."""
        cause = "conf.py computes its address"
        for place in self._places(project):
            try:
                return _parse(self._download(place) if "://" in place else read(self._manual.root / place))
            except DataError as error:
                cause = str(error)
        return unknown(f"intersphinx may find it in {project}, whose inventory was not read: {cause}")

    def _places(self, project: str) -> Iterable[str]:
        match self._conf.get("intersphinx_mapping")[project]:
            case [base, places]:
                for place in places if isinstance(places, list) else [places]:
                    if not place and isinstance(base, str):
                        yield f"{base.rstrip('/')}/objects.inv"
                    elif place and isinstance(place, str):
                        yield place


def _parse(data: bytes) -> Inventory:
    """Read an objects.inv, which is four lines and then a compressed table. A part of one would give false alarms."""
    decompressor = zlib.decompressobj()
    try:
        _, _, _, _, table = data.split(b"\n", 4)
        text = decompressor.decompress(table, _MAX_INVENTORY_BYTES).decode()
    except (zlib.error, ValueError):
        raise DataError("it is not a Sphinx inventory") from None
    if not decompressor.eof:
        raise DataError(f"it is cut short, or has more than {_MAX_INVENTORY_BYTES:,} bytes")
    entries = [(type.removeprefix("std:"), reference_key(name)) for name, type in _ENTRY.findall(text)]
    return {*entries, *((ANY_TYPE, name) for _, name in entries)}
