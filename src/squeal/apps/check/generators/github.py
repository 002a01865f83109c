"""Markdown and other files that no known generator builds, as GitHub shows them."""

from __future__ import annotations

import re
from pathlib import Path
from urllib.parse import unquote

from squeal.apps.check import references
from squeal.apps.check.disk import Disk, absolute, repository_of, text_of
from squeal.apps.check.generators.base import FINE, Generator, to_file, unknown
from squeal.apps.check.generators.wiki import Wikis
from squeal.apps.check.records import Destination
from squeal.apps.health import Diagnosis
from squeal.document.occurrences import Occurrence
from squeal.formats.markup.files import format_of

# A file is shown at OWNER/REPOSITORY/blob/BRANCH/, so a link can climb to the repository's other pages.
_IS_REPOSITORY_PAGE = re.compile(
    r"(?:/?\.\./){2,}(?:(?:actions|activity|archive|blame|blob|branches|commits?|compare|contributors|deployments"
    r"|discussions|edit|forks?|graphs|issues|labels|milestones?|network|packages|pkgs|projects|pulls?|pulse|raw"
    r"|releases|search|security|settings|stargazers|tags|tree|watchers|wiki|workflows|-)(?:/|$))"
).match
_TOP_OF_A_PACKAGE = {".github", "package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "LICENSE"}
_IS_FOR_ANOTHER_GENERATOR = re.compile(
    r"(?:astro|eleventy|next|nuxt|rspress|svelte)\.config\.\w+|gatsby-config\.\w+|\.(?:vitepress|vuepress|nojekyll)"
    r"|\.eleventy\.js|\.gitbook\.yaml|_quarto\.yml|_sidebar\.md|(?:book|docfx|docs|mint)\.json|pelicanconf\.py|CNAME"
).fullmatch
_IS_RUSTDOC_PATH = re.compile(r"::|`").search
_ANOTHER_GENERATOR = unknown("the page seems to be built by a generator whose rules are not known")


class GitHub(Generator):
    """The files under `folder`. Absolute paths start at `root`, or else at the top of the repository."""

    title = "GitHub"

    def __init__(self, folder: Path, root: Path | None, disk: Disk) -> None:
        super().__init__(folder)
        self._folder, self._root, self._disk = folder, root, disk
        self._wikis = Wikis(disk, self.scanned)
        self._built_elsewhere: dict[Path, bool] = {}

    def owns(self, path: Path) -> bool:
        return format_of(path.name) == "markdown"

    def resolve(self, page: Path, link: Occurrence) -> Destination:
        if link.kind == "wiki":
            return self._wikis.resolve(page, link.reference)
        if link.kind == "undefined" and _IS_RUSTDOC_PATH(link.reference):
            return unknown("a documentation tool may take the label for the name of a program's part")
        return super().resolve(page, link)

    def resolve_path(self, page: Path, link: Occurrence, path: str, fragment: str) -> Destination:
        top, file = self._top(page), absolute(self._start(page, path) / path.lstrip("/"))
        if self._disk.has(file):
            return to_file(file, fragment)
        is_inside = top and file.is_relative_to(top)
        if _IS_REPOSITORY_PAGE(path.removeprefix("./")) and not is_inside and not self.owns(file):
            return FINE
        if found := self._wikis.page_at(page, path):
            return to_file(found, fragment)
        return self._doubt(page, path, file, top) or to_file(file, fragment)

    def fragment_problem(self, path: Path, fragment: str) -> Diagnosis | None:
        problem = super().fragment_problem(path, fragment)
        if not (problem and self.owns(path)):
            return problem
        wanted, targets = unquote(fragment).lower().removeprefix("user-content-"), self.scanned(path).targets or set()
        if wanted == "readme" or wanted.startswith(("fn-", "fnref-")) or wanted in map(str.lower, targets):
            return None
        if _letters(wanted) in map(_letters, targets) and self._is_built_elsewhere(path):
            return _ANOTHER_GENERATOR
        return problem

    def spell(self, page: Path, link: Occurrence, target: Path) -> str | None:
        if link.kind == "wiki":
            return self._wikis.spell(link.reference, target)
        start = self._start(page, link.reference.strip())
        return references.relative_reference(str(target), str(start), link.reference)

    def _start(self, page: Path, path: str) -> Path:
        return (self._top(page) or Path.cwd()) if path.startswith("/") else page.parent

    def _doubt(self, page: Path, path: str, file: Path, top: Path | None) -> Diagnosis | None:
        """Say why a link may work although its file is missing."""
        is_absolute, is_address = path.startswith("/"), file.suffix in ("", ".html")
        if is_absolute and not self._root:
            is_in_a_known_folder = self._disk.has(self._start(page, path) / path.split("/")[1])
            if not is_in_a_known_folder and (is_address or not top):
                return unknown("an absolute path can be checked only with --root")
        if (is_address or (is_absolute and not self._root)) and self._is_built_elsewhere(page):
            return _ANOTHER_GENERATOR
        if top and not file.is_relative_to(top.parent) and not self.owns(file):
            return unknown("it leads out of the repository")
        nearest = next(folder for folder in file.parents if self._disk.has(folder))
        if top and ".gitmodules" in self._disk.names_in(top) and not self._disk.names_in(nearest):
            return unknown("it leads into a submodule that is not checked out")
        return None

    def _top(self, page: Path) -> Path | None:
        packages = (folder for folder in page.parents if _TOP_OF_A_PACKAGE & self._disk.names_in(folder))
        given = self._folder if self._disk.has(self._folder / "README.md") else None
        return self._root or repository_of(page) or next(packages, given)

    def _is_built_elsewhere(self, page: Path) -> bool:
        if page not in self._built_elsewhere:
            top = self._top(page) or self._folder
            folders = (folder for folder in page.parents if folder.is_relative_to(top))
            names = (name for folder in folders for name in self._disk.names_in(folder))
            has_front_matter = self.owns(page) and text_of(page).startswith(("---", "+++"))
            self._built_elsewhere[page] = has_front_matter or any(map(_IS_FOR_ANOTHER_GENERATOR, names))
        return self._built_elsewhere[page]


def _letters(slug: str) -> str:
    return re.sub(r"[\W_]", "", slug)
