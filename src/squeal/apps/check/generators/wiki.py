"""Wikis, where a page is linked by its name, whatever folder it is in: GitHub's, and notes such as Obsidian's."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from squeal.apps.check.disk import Disk, files_under
from squeal.apps.check.generators.base import FINE, missing, to_file, unknown
from squeal.apps.check.records import Destination
from squeal.document.occurrences import Scan
from squeal.errors import DataError
from squeal.formats.markup.slugs import github_slug

_SIGNS = {"Home.md", "_Sidebar.md", "_Footer.md", ".obsidian", ".foam"}
_PAGE_SUFFIX = re.compile(r"\.(?:md|markdown|rst|adoc|asciidoc|org|textile|creole|mediawiki|wiki|rdoc|pod)$")
_IS_NOT_A_NAME = re.compile(r"://|^_?TOC_?$|^toc$|^#").search


class Wikis:
    def __init__(self, disk: Disk, scanned: Callable[[Path], Scan]) -> None:
        self._disk, self._scanned = disk, scanned
        self._pages: dict[Path, dict[str, Path]] = {}
        self._links_by_name: dict[Path, bool] = {}

    def resolve(self, page: Path, reference: str) -> Destination:
        """Resolve `[[Page]]`. GitHub puts other words before a `|`, and Obsidian after it, so either side will do."""
        top = self._top(page) or (page.parent if self._has_links_by_name(page.parent) else None)
        if _IS_NOT_A_NAME(reference):
            return FINE
        if top is None:
            return unknown("double brackets are a link only in a wiki, and nothing shows that this is one")
        sides = [side.strip(" \\").partition("#") for side in reference.split("|")]
        for name, _, heading in sides:
            if found := self._named(top, name):
                return to_file(found, "" if heading.startswith("^") else github_slug(heading))
        name = sides[-1][0].replace(" ", "-")
        return missing(top / (name if Path(name).suffix else f"{name}.md"), reason="the wiki has no such page")

    def page_at(self, page: Path, path: str) -> Path | None:
        """Find the page that an ordinary link such as `[x](Page-Name)` means in a wiki."""
        top = self._top(page)
        return self._named(top, path) if top and not Path(path).suffix else None

    def spell(self, reference: str, target: Path) -> str | None:
        if "|" in reference:
            return None
        name = _PAGE_SUFFIX.sub("", target.name)
        return name if "-" in reference.partition("#")[0] else name.replace("-", " ")

    def _top(self, page: Path) -> Path | None:
        for folder in page.parents:
            names = self._disk.names_in(folder)
            if folder.name.rpartition(".")[2] == "wiki" or _SIGNS & names:
                return folder
            if ".git" in names:
                break
        return None

    def _has_links_by_name(self, folder: Path) -> bool:
        """Tell whether any `[[...]]` in a folder names another of its pages. Elsewhere, those are only brackets."""
        if folder not in self._links_by_name:
            pages = {_key(name): folder / name for name in self._disk.names_in(folder) if name.endswith(".md")}
            named: set[str] = set()
            for key, page in pages.items():
                with suppress(DataError):
                    named |= {_key(link.reference) for link in self._scanned(page).links if link.kind == "wiki"} - {key}
            self._links_by_name[folder] = not named.isdisjoint(pages)
        return self._links_by_name[folder]

    def _named(self, top: Path, name: str) -> Path | None:
        if top not in self._pages:
            self._pages[top] = {_key(file.name): file for file in files_under(top)}
        return self._pages[top].get(_key(name.rpartition("/")[2])) or self._pages[top].get(_key(name.replace("/", "-")))


def _key(name: str) -> str:
    return _PAGE_SUFFIX.sub("", name.strip().lower()).replace(" ", "-")
