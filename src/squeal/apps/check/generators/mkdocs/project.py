"""Resolve the links of a MkDocs project.

MkDocs rewrites a Markdown link that names a source file. It leaves every other link as it is, and so those, and raw
HTML, are resolved as a browser would on the built page.
"""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Self

from squeal.apps.check import references
from squeal.apps.check.disk import absolute
from squeal.apps.check.generators.base import FINE, Generator, broken, missing, text_of, to_file, unknown
from squeal.apps.check.generators.ignored import IGNORED
from squeal.apps.check.generators.mkdocs.anchors import anchors, outside_code, slug
from squeal.apps.check.generators.mkdocs.includes import Includes
from squeal.apps.check.generators.mkdocs.plugins import FINDING_FILES_BY_NAME, Plugins
from squeal.apps.check.generators.mkdocs.settings import Settings, links_in_config, table
from squeal.apps.check.generators.mkdocs.site import MARKDOWN, Site
from squeal.apps.check.generators.splicing import Spliced
from squeal.apps.check.generators.urlmap import relative_url
from squeal.apps.check.records import Destination
from squeal.apps.health import Diagnosis
from squeal.document.occurrences import Occurrence, Scan
from squeal.errors import DataError
from squeal.formats.markup.python_markdown import read_python_markdown

_CONFIGS = ("mkdocs.yml", "mkdocs.yaml")
_IS_NUMBERED_BY_THE_BUILD = re.compile(
    r"__(?:tabbed|codelineno|span|figure|table|code)[\w-]*\d$|__comments$|fnref\d"
).match


class MkDocs(Generator):
    title = "MkDocs"

    def __init__(self, config: Path) -> None:
        super().__init__(config)
        self._settings = Settings(config)
        self._docs, self._plugins = self._settings.docs, Plugins(self._settings)
        self._included: dict[Path, dict[Path, list[Occurrence]]] = {}
        self._documented: dict[Path, set[str]] = {}  # the packages that mkdocstrings describes on each page

    @classmethod
    def recognise(cls, folder: Path, names: Collection[str]) -> Self | None:
        return next((cls(folder / name) for name in _CONFIGS if name in names), None)

    @cached_property
    def _site(self) -> Site:
        return Site(self._settings)

    def owns(self, path: Path) -> bool:
        return path == self.config or (path.is_relative_to(self._docs) and path.suffix in (*MARKDOWN, ".html"))

    def passes_over(self, path: Path) -> bool:
        if path in (self._settings.site, self._settings.custom_dir) and not self._docs.is_relative_to(path):
            return True
        return path != self.config and self.owns(path) and self._site.leaves_out(path)

    def scan(self, page: Path, text: str) -> Scan:
        if page == self.config:
            return Scan(list(links_in_config(text)))
        if page.suffix not in MARKDOWN:
            return super().scan(page, text)
        includes = Includes(self._settings, page)
        whole = Spliced(page, text, includes.find, includes.appended())
        markdown = read_python_markdown(whole.text)
        links = whole.links_by_file(markdown.links)
        own = links.pop(page, [])
        for file in includes.rebased & links.keys():
            links[file] = [_rebased(link, file, page) for link in links[file]]
        prose = outside_code(markdown, whole.text)
        self._included[page], self._documented[page] = links, documented_packages(prose)
        more = self._plugins.why_more_anchors(prose)
        if not whole.is_complete:
            more = "that page includes text that cannot be read here"
        return Scan(own, anchors(markdown, prose, self._settings.extensions), other_targets=more)

    def included(self, page: Path) -> Iterable[tuple[Path, list[Occurrence]]]:
        return self._included.get(page, {}).items()

    def resolve(self, page: Path, link: Occurrence) -> Destination:
        if link.kind == "missing include":
            is_ignored = absolute(self._settings.folder / link.reference) in self._plugins.ignored
            return unknown(IGNORED) if is_ignored else broken("there is no such file to include")
        if link.kind == "undefined" and (found := self._cross_reference(page, link.reference[1:-1].strip("`"))):
            return found
        return super().resolve(page, link)

    def resolve_path(self, page: Path, link: Occurrence, path: str, fragment: str) -> Destination:
        source = self._source_meant(page, link, path)
        if source and (file := self._site.file_at(source, page)):
            return to_file(file, fragment)
        is_nav = link.kind == "setting" or (page.name == "SUMMARY.md" and "literate-nav" in self._settings.plugins)
        if is_nav and source and ("*" in path or os.path.isdir(source)):  # noqa: PTH112
            return FINE
        url = self._url_meant(page, path)
        if url and (file := self._site.served_at(url)):
            return to_file(file, fragment)
        if url and self._is_redirected(url):
            return FINE
        if reason := self._why_unknown(page, path, source, url):
            return unknown(reason)
        if source and os.path.isfile(source):  # noqa: PTH113
            why = "is left out of the site" if source.is_relative_to(self._docs) else "is outside docs_dir"
            return broken(f"that file {why}")
        if not url and not (source and source.suffix in MARKDOWN and source.is_relative_to(self._settings.folder)):
            return unknown("it leads outside the site")
        if source and (not url or _names_a_file(path)):
            return missing(source, fragment)
        return missing(
            self._docs / (url or "").strip("/").removesuffix(".html"), fragment, "the site has no such page or file"
        )

    def fragment_problem(self, path: Path, fragment: str) -> Diagnosis | None:
        problem = super().fragment_problem(path, fragment)
        if not problem or _IS_NUMBERED_BY_THE_BUILD(fragment):
            return None
        if self._plugins.may_document(self._documented.get(path, set()), fragment):
            return unknown("mkdocstrings writes part of that page")
        return problem

    def spell(self, page: Path, link: Occurrence, target: Path) -> str | None:
        if not target.is_relative_to(self._docs):
            return None
        path = references.path_and_fragment(link.reference)[0]
        if self._source_meant(page, link, path) and _names_a_file(path):
            start = self._docs if link.kind == "setting" or path.startswith("/") else page.parent
            return references.relative_reference(str(target), str(start), link.reference)
        url, base = self._site.url_of(target), self._settings.base
        if path.startswith("/"):
            new = "/" + relative_url("/", base + url).removeprefix("./")
        else:
            new = "./" * path.startswith("./") + relative_url(self._url_of(page), url)
        if new.endswith("/") and not path.endswith("/"):
            new = f"{new}index.html" if path.endswith("index.html") else new.rstrip("/") or "/"
        return new + "".join(link.reference.partition("#")[0].partition("?")[1:])

    def _source_meant(self, page: Path, link: Occurrence, path: str) -> Path | None:
        """Return the source file that MkDocs would look for, if it looks at this link at all."""
        if link.kind == "html":
            return None
        if path.startswith("/"):
            return absolute(self._docs / path.lstrip("/")) if self._settings.absolute_links_start_at_docs else None
        return absolute((self._docs if link.kind == "setting" else page.parent) / path)

    def _url_meant(self, page: Path, path: str) -> str | None:
        """Return the address within the site that a browser would ask for. It never climbs above the host."""
        base = self._settings.base
        whole = path if path.startswith("/") else posixpath.join(posixpath.dirname(base + self._url_of(page)), path)
        url = posixpath.normpath(whole).rstrip("/") + "/" * whole.endswith(("/", "/.", "/.."))
        return url.removeprefix(base) or "/" if f"{url}/".startswith(f"{base}/") else None

    def _url_of(self, page: Path) -> str:
        return "/" if page == self.config else self._site.url_of(page)

    def _is_redirected(self, url: str) -> bool:
        old_names = table(self._settings.plugins.get("redirects", {}).get("redirect_maps"))
        old_urls = (self._site.url_of(self._docs / str(name).lstrip("/")) for name in old_names)
        return url.removesuffix("index.html").rstrip("/") in (
            old.removesuffix("index.html").rstrip("/") for old in old_urls
        )

    def _why_unknown(self, page: Path, path: str, source: Path | None, url: str | None) -> str | None:
        """Say what may make a link work, though it leads to no file of the project."""
        settings, docs = self._settings, self._docs
        if (finders := FINDING_FILES_BY_NAME & settings.plugins.keys()) and self._site.named(path.lstrip("./")):
            return f"the plug-in {min(finders)} finds files by their names"
        if source and not source.is_relative_to(docs) and self._is_part_of_larger_site:
            return "it may lead to another part of a site that is built from several projects"
        for blog in self._plugins.blogs:
            is_by_address = not (source and _names_a_file(path))
            is_post = page.is_relative_to(docs / blog / "posts") and not path.startswith("/")
            if is_by_address and (is_post or (url or "").startswith(f"/{blog}/")):
                return "the plug-in blog chooses the addresses of its pages"
        if url and path.startswith("/") and not settings.base_is_certain:
            if any(self._site.served_at(url[slash.start() :]) for slash in re.finditer(r"(?<=.)/(?=.)", url)):
                return "it depends on the path at which the site is served"
        if url and url.endswith("/index.md") and "llmstxt" in settings.plugins and self._site.served_at(url[:-8]):
            return "the plug-in llmstxt may make that file"
        if source and source.is_relative_to(docs) and _names_a_file(path):
            return self._plugins.why_file_may_exist(source.relative_to(docs).as_posix())
        return self._plugins.why_file_may_exist(url.strip("/")) if url else None

    def _cross_reference(self, page: Path, label: str) -> Destination:
        """Judge a `[text][label]` that has no definition. With autorefs, the label may be an anchor of any page."""
        if {"autorefs", "mkdocstrings"} & self._settings.plugins.keys():
            if label in self._all_anchors or slug(label) in self._all_anchors:
                return FINE
            sources = self._sources.values()
            if self._plugins.may_refer_to_code(label) or any(
                self._plugins.may_document(each, label) for each in sources
            ):
                return unknown("mkdocstrings resolves references to code")
        return unknown("a plug-in or an include may define that label") if self.scanned(page).other_targets else None

    @cached_property
    def _all_anchors(self) -> set[str]:
        found: set[str] = set()
        for page in self._site.pages():
            with suppress(DataError):  # which is reported when that page is checked
                found |= self.scanned(page).targets or set()
        return found

    @cached_property
    def _is_part_of_larger_site(self) -> bool:
        configs = (folder / name for folder in self.config.parents for name in _CONFIGS)
        return any(re.search("monorepo|multirepo", text_of(config)) for config in configs if config.is_file())


def _names_a_file(path: str) -> bool:
    """Tell a link to a source file from one to a page's address, such as `../a/`, `a.html` or `v1.2`."""
    return bool(re.search(r"\.(?!html$)[A-Za-z]\w*$", path))


def _rebased(link: Occurrence, file: Path, page: Path) -> Occurrence:
    """Rewrite a link as include-markdown does, so that it leads from the page to where it led from its own file."""
    is_relative = link.reference[:1] not in "#/" and not references.has_host_or_scheme(link.reference)
    if not is_relative or link.kind in ("undefined", "missing include"):
        return link
    folder = Path(os.path.relpath(file.parent, page.parent)).as_posix()
    return link if folder == "." else link._replace(reference=f"{folder}/{link.reference}")
