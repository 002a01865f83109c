"""Markdown and other files that no known generator builds, as GitHub shows them."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from squeal.apps.check import references
from squeal.apps.check.disk import Disk, absolute, repository_of, text_of
from squeal.apps.check.generators.base import FINE, Generator, to_file, unknown
from squeal.apps.check.generators.common.gitignore import IGNORED, GitIgnored
from squeal.apps.check.generators.wiki import Wikis
from squeal.apps.check.records import Destination
from squeal.apps.health import Diagnosis
from squeal.document.occurrences import Occurrence
from squeal.errors import DataError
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
    r"|\.config/(?:mkdocs\.ya?ml|zensical\.toml)"
).fullmatch
_IS_RUSTDOC_PATH = re.compile(r"::|`").search
_ANOTHER_GENERATOR = unknown("the page seems to be built by a generator whose rules are not known")
_FOR_THE_BUILT_SITE = unknown("the page is outside the generator's sources, but seems to be written for the built site")


class GitHub(Generator):
    """The files under `folder`. Absolute paths start at `root`, or else at the top of the repository."""

    title = "GitHub"

    def __init__(
        self, folder: Path, root: Path | None, disk: Disk, projects_above: Callable[[Path], Sequence[Generator]]
    ) -> None:
        super().__init__(folder)
        self._folder, self._root, self._disk = folder, root, disk
        self._wikis = Wikis(disk, self.scanned)
        self._projects_above, self._ignored = projects_above, GitIgnored(folder)
        self._is_built_elsewhere = cache(lambda page: self._has_front_matter(page) or self._has_other_config(page))
        self._any_links_to_built_pages = cache(self._links_to_built_pages)

    def owns(self, path: Path) -> bool:
        return format_of(path.name) == "markdown"

    def resolve(self, page: Path, link: Occurrence) -> Destination:
        if link.kind == "wiki":
            return self._wikis.resolve(page, link.reference)
        if link.kind == "undefined" and _IS_RUSTDOC_PATH(link.reference):
            return unknown("a documentation tool may take the label for the name of a program's part")
        if link.kind == "undefined" and self._is_built_elsewhere(page):
            return _ANOTHER_GENERATOR
        if link.kind == "undefined" and self._is_for_the_built_site(page):
            return _FOR_THE_BUILT_SITE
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
        return self._doubt(page, link, path, file) or to_file(file, fragment)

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

    def can_verify(self, page: Path, link: Occurrence) -> bool:
        # Front matter alone is a weak sign, and generators agree on what a path to a Markdown file means.
        is_to_source = self.owns(Path(references.path_and_fragment(link.reference)[0]))
        return not (self._has_other_config(page) or (self._has_front_matter(page) and not is_to_source))

    def _start(self, page: Path, path: str) -> Path:
        return (self._top(page) or Path.cwd()) if path.startswith("/") else page.parent

    def _doubt(self, page: Path, link: Occurrence, path: str, file: Path) -> Diagnosis | None:
        """Say why a link may work although its file is missing."""
        if file in self._ignored:
            return unknown(IGNORED)
        top = self._top(page)
        is_absolute, is_address = path.startswith("/"), file.suffix in ("", ".html")
        if is_absolute and not self._root:
            is_in_a_known_folder = self._disk.has(self._start(page, path) / path.split("/")[1])
            if not is_in_a_known_folder and (is_address or not top):
                return unknown("an absolute path can be checked only with --root")
        # Raw HTML starts at the page's URL.
        starts_elsewhere = self._may_have_another_root(page, path, file) if is_absolute else link.kind == "html"
        if (is_address or starts_elsewhere) and self._is_built_elsewhere(page):
            return _ANOTHER_GENERATOR
        if not self.owns(file) and (self._is_for_the_built_site(page) or self._works_from_the_sources(page, path)):
            return _FOR_THE_BUILT_SITE
        if top and not file.is_relative_to(top.parent) and not self.owns(file):
            return unknown("it leads out of the repository")
        nearest = next(folder for folder in file.parents if self._disk.has(folder))
        if top and ".gitmodules" in self._disk.names_in(top) and not self._disk.names_in(nearest):
            return unknown("it leads into a submodule that is not checked out")
        return None

    def _may_have_another_root(self, page: Path, path: str, file: Path) -> bool:
        """Tell whether `/docs/a.md` may start elsewhere than at the top. A folder there that fits is a good sign."""
        if self._root:
            return False
        top, folder = self._start(page, path), path.rpartition("/")[0].lstrip("/")
        if not (self.owns(file) and folder and self._disk.has(file.parent)):
            return True
        return any(self._disk.has(absolute(root / folder)) for root in page.parents if top in root.parents)

    def _top(self, page: Path) -> Path | None:
        packages = (folder for folder in page.parents if _TOP_OF_A_PACKAGE & self._disk.names_in(folder))
        given = self._folder if self._disk.has(self._folder / "README.md") else None
        return self._root or repository_of(page) or next(packages, given)

    def _has_front_matter(self, page: Path) -> bool:
        return self.owns(page) and text_of(page).startswith(("---", "+++"))

    def _has_other_config(self, page: Path) -> bool:
        top, names_in = self._top(page) or self._folder, self._disk.names_in
        for folder in (folder for folder in page.parents if folder.is_relative_to(top)):
            tucked_away = (f".config/{name}" for name in names_in(folder / ".config"))
            if any(map(_IS_FOR_ANOTHER_GENERATOR, (*names_in(folder), *tucked_away))):
                return True
        return False

    def _is_for_the_built_site(self, page: Path) -> bool:
        """Tell whether a page beside a project is for its site. In a folder of their own, one page speaks for all."""
        if not (projects := self._projects_above(page.parent)):
            return False
        is_at_the_top = any(project.config.is_relative_to(page.parent) for project in projects)
        names = frozenset([page.name]) if is_at_the_top else self._disk.names_in(page.parent)
        return self._any_links_to_built_pages(page.parent, names)

    def _works_from_the_sources(self, page: Path, path: str) -> bool:
        """Tell whether a page may be a copy of a project's own, in another folder, with the paths left as they were."""
        for project in self._projects_above(page.parent):
            top = project.config.parent
            for folder in (top / name for name in self._disk.names_in(top) if not top.is_relative_to(page.parent)):
                has_pages = (project.owns(folder / name) for name in self._disk.names_in(folder))
                if self._disk.has(absolute(folder / path.lstrip("/"))) and any(has_pages):
                    return True
        return False

    def _links_to_built_pages(self, folder: Path, names: frozenset[str]) -> bool:
        paths: set[str] = set()
        for page in filter(self.owns, (folder / name for name in names)):
            with suppress(DataError):
                paths |= {references.path_and_fragment(link.reference)[0] for link in self.scanned(page).links}
        built = (path for path in paths if path.endswith(".html") and not references.has_host_or_scheme(path))
        files = (absolute(folder / path.lstrip("/")) for path in built)
        return any(not self._disk.has(file) and file not in self._ignored for file in files)


def _letters(slug: str) -> str:
    return re.sub(r"[\W_]", "", slug)
