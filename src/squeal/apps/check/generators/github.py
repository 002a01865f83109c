"""Files that no generator builds: Markdown as GitHub shows it, and HTML as a static host serves it."""

from __future__ import annotations

from pathlib import Path

from squeal.apps.check import references
from squeal.apps.check.disk import read
from squeal.apps.check.generators.base import Generator, to_file, unknown
from squeal.apps.check.records import Destination
from squeal.apps.health import Diagnosis
from squeal.document.occurrences import Occurrence, Scan
from squeal.formats.files import errors_naming
from squeal.formats.markup.files import format_of, scan_file


class GitHub(Generator):
    title = "GitHub"

    def __init__(self, root: Path | None, for_repair: bool) -> None:
        super().__init__(Path())
        self._root, self._for_repair = root, for_repair

    def owns(self, path: Path) -> bool:
        return format_of(path.name) in ("html", "markdown", "pdf")

    def scanned(self, path: Path) -> Scan:
        if path not in self._scans:
            data = read(path)
            with errors_naming(path):
                self._scans[path] = scan_file(data, format_of(path.name), self._for_repair)
        return self._scans[path]

    def resolve(self, page: Path, link: Occurrence) -> Destination:
        if base := self.scanned(page).base:
            if references.has_host_or_scheme(base):
                return references.on_the_web("https:" * base.startswith("//") + base, link.reference)
            if base.startswith("/") and not self._root and not references.has_host_or_scheme(link.reference):
                return unknown("an absolute path can be checked only with --root")
        return super().resolve(self._base(page), link)

    def resolve_path(self, page: Path, link: Occurrence, path: str, fragment: str) -> Destination:
        if not path.startswith("/"):
            return to_file(page.parent / path, fragment)
        if not self._root:
            return unknown("an absolute path can be checked only with --root")
        return to_file(self._root / path.lstrip("/"), fragment)

    def fragment_problem(self, path: Path, fragment: str) -> Diagnosis | None:
        targets = self.scanned(path).targets if self.owns(path) else None
        return references.fragment_problem(targets, fragment, any_case=format_of(path.name) == "markdown")

    def spell(self, page: Path, link: Occurrence, target: Path) -> str | None:
        start = self._root if link.reference.strip().startswith("/") else self._base(page).parent
        return references.relative_reference(str(target), str(start), link.reference)

    def _base(self, page: Path) -> Path:
        """The file from which a page's links start, which `<base>` may change."""
        if not (base := references.path_and_fragment(self.scanned(page).base or "")[0]):
            return page
        start = self._root if base.startswith("/") and self._root else page.parent
        return Path(to_file(start / base.lstrip("/") / ("index.html" * base.endswith(("/", ".")))).address)
