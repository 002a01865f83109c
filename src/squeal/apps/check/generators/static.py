"""HTML files, as a static host serves them."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path
from urllib.parse import quote

from squeal.apps.check import references
from squeal.apps.check.disk import Disk, absolute, read
from squeal.apps.check.generators.base import FINE, Generator, to_file, unknown
from squeal.apps.check.generators.common.app_sources import why_unfinished
from squeal.apps.check.generators.common.hosting import Rule, redirects_in
from squeal.apps.check.records import Destination, Target, local_path
from squeal.apps.health import Diagnosis
from squeal.document.occurrences import Occurrence, Scan
from squeal.formats.files import errors_naming
from squeal.formats.markup.files import format_of, scan_file

_NEEDS_ROOT = unknown("an absolute path can be checked only with --root")
_CATCH_ALL = unknown("no such file, but a rule in _redirects answers every path")
_PATHS_THAT_SHOW_THE_ROOT = 2
_DEEPEST_BASE = 3  # folders, as in /en/stable/docs/


class StaticSite(Generator):
    """The files under a folder. If that is not known to be the root, its own links may show where it is served."""

    title = "a static site"

    def __init__(self, folder: Path, is_root: bool, disk: Disk, for_repair: bool) -> None:
        super().__init__(folder)
        self._folder, self._is_root, self._disk, self._for_repair = folder, is_root, disk, for_repair
        self._destinations: dict[tuple[str, str], Destination] = {}  # by folder and reference
        self.why_unfinished = cache(lambda page: why_unfinished(page, disk))

    def owns(self, path: Path) -> bool:
        return format_of(path.name) in ("html", "css")

    def scanned(self, path: Path) -> Scan:
        if path not in self._scans:
            data = read(path)
            with errors_naming(path):
                self._scans[path] = scan_file(data, format_of(path.name), self._for_repair)
        return self._scans[path]

    def resolve(self, page: Path, link: Occurrence) -> Destination:
        to = self._resolve_as_served(page, link)
        is_missing = isinstance(to, Target) and to.is_file and not self._disk.has(to.address)
        return unknown(reason) if is_missing and (reason := self.why_unfinished(page)) else to

    def file_for_url(self, url: str) -> str | None:
        """Return the file that would answer a whole URL, if that is under the folder's own."""
        if not (self._own_url and url.startswith(self._own_url)):
            return None
        return self._answer(self._folder, references.path_and_fragment(url.removeprefix(self._own_url))[0])

    def _resolve_as_served(self, page: Path, link: Occurrence) -> Destination:
        reference = link.reference.strip(references.PADDING)
        if link.kind in ("canonical", "metadata") and (file := self.file_for_url(reference)) and self._disk.has(file):
            return Target(file, "", True)  # a new page is not on the Web yet
        if (base := self.scanned(page).base) and not references.has_host_or_scheme(reference):
            if references.has_host_or_scheme(base):
                return references.on_the_web("https:" * base.startswith("//") + base, reference)
            if (start := self._start(page)) is None:
                return _NEEDS_ROOT
            page = start
        if not reference or reference[0] in "#?":
            return super().resolve(page, link)
        if (key := (str(page).rpartition(os.sep)[0], reference)) not in self._destinations:
            self._destinations[key] = super().resolve(page, link)
        return self._destinations[key]

    def resolve_path(self, page: Path, link: Occurrence, path: str, fragment: str) -> Destination:
        if not path.startswith("/"):
            file = self._answer(page.parent, path)
        elif self._base_path and f"{path}/".startswith(self._base_path):
            file = self._answer(self._folder, path[len(self._base_path) :])
        else:
            return _NEEDS_ROOT
        if not self._disk.has(file):
            if rule := self._rule_for(Path(file)):
                return _CATCH_ALL if rule.is_catch_all else FINE
            if path.startswith("/") and self._may_be_another_site(path):
                return _NEEDS_ROOT
            if self._is_in_a_site_next_door(Path(file)):
                return unknown("it leads out of the site's folder, to another that is not here")
        return Target(file, fragment, True)

    def fragment_problem(self, path: Path, fragment: str) -> Diagnosis | None:
        problem = super().fragment_problem(path, fragment)
        if problem and self.owns(path) and (reason := self.why_unfinished(path)):
            return unknown(reason)
        if problem and (end := self.redirect_from(path)):
            file = local_path(end)
            return super().fragment_problem(file, fragment) if file and file.is_file() else None
        return problem

    def redirect_from(self, page: Path) -> Destination:
        """Return where a page that is only a meta refresh leads."""
        links = self.scanned(page).links if self.owns(page) else []
        return next((self.resolve(page, link) for link in links if link.kind == "refresh"), None)

    def spell(self, page: Path, link: Occurrence, target: Path) -> str | None:
        old = references.path_and_fragment(link.reference)[0]
        if not old.lower().endswith((".html", ".htm")) and target.suffix == ".html":
            target = target.parent if target.stem == "index" else target.with_suffix("")
        if not old.startswith("/"):
            start = self._start(page)
            return references.relative_reference(str(target), str(start.parent), link.reference) if start else None
        if not (self._base_path and target.is_relative_to(self._folder)):
            return None
        from_the_folder = references.relative_reference(str(target), str(self._folder), link.reference)
        return quote(self._base_path[:-1]) + from_the_folder

    def _answer(self, folder: Path, path: str) -> str:
        """Find the file for a path. Most hosts serve `about.html` for `about`."""
        file = to_file(folder / path.lstrip("/")).address
        if path.endswith(("/", ".html")) or not self._disk.has(f"{file}.html"):
            return file
        return file if Path(file).is_file() or self._disk.has(Path(file, "index.html")) else f"{file}.html"

    def _serves(self, path: str) -> bool:
        file = Path(self._answer(self._folder, path))
        return self._disk.has(file) and (file.is_file() or self._disk.has(file / "index.html"))

    def _start(self, page: Path) -> Path | None:
        """Return the file from which a page's links start, which `<base>` may change."""
        if not (base := references.path_and_fragment(self.scanned(page).base or "")[0]):
            return page
        base += "/index.html" * base.endswith(("/", "."))
        if not base.startswith("/"):
            return absolute(page.parent / base)
        if self._base_path and base.startswith(self._base_path):
            return absolute(f"{self._folder}/{base.removeprefix(self._base_path)}")
        return None

    def _may_be_another_site(self, path: str) -> bool:
        """Tell whether a path such as `/blog/` may be served by something else on the same host."""
        return not self._is_root and self._base_path == "/" and not self._looks_like_ours(path)

    def _looks_like_ours(self, path: str) -> bool:
        first = path.split("/")[1]
        return self._disk.has(self._folder / first) or (path == f"/{first}" and "." in first)

    def _is_in_a_site_next_door(self, file: Path) -> bool:
        """Tell whether a link such as `../std/index.html` leaves a whole site, which may be published among others."""
        is_elsewhere = not file.is_relative_to(self._folder) and not self._disk.has(file.parent)
        return self._is_whole_site and not self._is_root and is_elsewhere

    def _rule_for(self, file: Path) -> Rule | None:
        if not (self._redirects and file.is_relative_to(self._folder)):
            return None
        path = (self._base_path or "/") + file.relative_to(self._folder).as_posix()
        return next((rule for pattern, rule in self._redirects if pattern.fullmatch(path)), None)

    @cached_property
    def _is_whole_site(self) -> bool:
        return self._disk.has(self._folder / "index.html") and not self._disk.has(self._folder.parent / "index.html")

    @cached_property
    def _redirects(self) -> list[tuple[re.Pattern[str], Rule]]:
        """The paths that Netlify and Cloudflare Pages answer from `_redirects`."""
        return [(re.compile(rule.pattern), rule) for rule in redirects_in(self._folder / "_redirects")]

    @cached_property
    def _base_path(self) -> str | None:
        """The path at which the folder is served: the one under which most of its absolute links find a file."""
        if self._is_root:
            return "/"
        paths = {references.path_and_fragment(link.reference)[0] for _, link in self._links("/")}
        under: Counter[str] = Counter()
        found: Counter[str] = Counter()
        for parts in (path.split("/") for path in paths if not path.startswith("//")):
            for depth in range(1, min(len(parts), _DEEPEST_BASE + 2)):
                if rest := "/".join(parts[depth:]):
                    base = "/".join(parts[:depth]) + "/"
                    under[base] += 1
                    found[base] += rest != "index.html" and self._serves(rest)
        best = max(sorted(found), key=found.__getitem__, default="/")
        if found[best] >= max(_PATHS_THAT_SHOW_THE_ROOT, under[best] / 2):
            return best
        return "/" if best == "/" and self._is_small_site_at_the_top(paths) else None

    def _is_small_site_at_the_top(self, paths: set[str]) -> bool:
        """Tell whether a whole site finds a page by an absolute path, and half of what cannot be another site's."""
        ours = [path for path in paths if path.startswith("/") and path[1:2] != "/" and self._looks_like_ours(path)]
        served = [path for path in ours if self._serves(path)]
        pages = (path for path in served if path not in ("/", "/index.html") and Path(path).suffix in ("", ".html"))
        return self._is_whole_site and any(pages) and len(served) >= len(ours) / 2

    @cached_property
    def _own_url(self) -> str | None:
        """The URL of the folder, as most of its pages' canonical links give it."""
        prefixes: Counter[str] = Counter()
        for page, link in self._links("http"):
            if link.kind == "canonical" and page.is_relative_to(self._folder):
                own = quote(page.relative_to(self._folder).as_posix(), errors="surrogateescape")
                endings = (own, own.removesuffix("index.html"), own.removesuffix(".html"))
                url = link.reference
                prefixes.update([url.removesuffix(end) for end in endings if url.endswith(f"/{end}")][:1])
        return next((url for url, pages in prefixes.most_common(1) if pages > 1), None)

    def _links(self, start: str) -> Iterable[tuple[Path, Occurrence]]:
        for page, scan in self._scans.items():
            yield from ((page, link) for link in scan.links if link.reference.startswith(start))
