"""Resolve the links of a MkDocs project.

MkDocs rewrites a Markdown link that names a source file. It leaves every other link as it is, and so those, and raw
HTML, are resolved as a browser would on the built page.
"""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from squeal.apps.check import references
from squeal.apps.check.disk import absolute, is_file, is_folder
from squeal.apps.check.generators.base import FINE, broken, missing, to_file, unknown
from squeal.apps.check.generators.common.gitignore import IGNORED
from squeal.apps.check.generators.common.includes import Spliced, SplicingGenerator
from squeal.apps.check.generators.common.urlmap import relative_url
from squeal.apps.check.generators.mkdocs.anchors import anchors, outside_code, slug
from squeal.apps.check.generators.mkdocs.includes import Includes
from squeal.apps.check.generators.mkdocs.plugins import Plugins, documented_packages
from squeal.apps.check.generators.mkdocs.settings import Settings
from squeal.apps.check.generators.mkdocs.site import MARKDOWN, Site
from squeal.apps.check.records import Destination
from squeal.apps.health import Diagnosis
from squeal.document.occurrences import Occurrence, Scan
from squeal.formats.markup.python_markdown import read_python_markdown

_IS_NUMBERED_BY_THE_BUILD = re.compile(
    r"__(?:tabbed|codelineno|span|figure|table|code)[\w-]*\d$|__comments$|fnref\d"
).match


class MkDocs(SplicingGenerator):
    title = "MkDocs"

    def __init__(self, config: Path) -> None:
        super().__init__(config)
        self._settings = Settings(config)
        self._docs, self._plugins = self._settings.docs, Plugins(self._settings)
        self._documented: dict[Path, set[str]] = {}  # the packages that mkdocstrings describes on each page

    @cached_property
    def _site(self) -> Site:
        return Site(self._settings)

    def owns(self, path: Path) -> bool:
        return path == self.config or (path.is_relative_to(self._docs) and path.suffix in (*MARKDOWN, ".html"))

    def passes_over(self, path: Path) -> bool:
        if path in (self._settings.site, self._settings.custom_dir) and not self._docs.is_relative_to(path):
            return True
        if self.owns(path):
            return path != self.config and self._site.leaves_out(path)
        # A README is also read in the repository, so its links must work there too.
        may_be_partial = path.suffix in MARKDOWN and path.stem != "README"
        return may_be_partial and self.is_included(path)

    def scan(self, page: Path, text: str) -> Scan:
        if page == self.config:
            return Scan(list(self._settings.links(text)))
        if page.suffix not in MARKDOWN:
            return super().scan(page, text)
        includes = Includes(self._settings, page)
        whole = Spliced(page, text, includes.find, includes.appended())
        markdown = read_python_markdown(whole.text)
        links = whole.links_by_file(markdown, last_wins=True)
        own = links.pop(page, [])
        for file in includes.rebased & links.keys():
            links[file] = [_rebased(link, file, page) for link in links[file]]
        prose = outside_code(markdown, whole.text)
        self.parts[page], self._documented[page] = links, documented_packages(prose)
        more = self._plugins.why_more_anchors(prose)
        if not whole.is_complete:
            more = "that page includes text that cannot be read here"
        return Scan(own, anchors(markdown, prose, self._settings.extensions), other_targets=more)

    def pages(self) -> Iterable[Path]:
        return self._site.pages()

    def resolve(self, page: Path, link: Occurrence) -> Destination:
        if link.kind == "missing include":
            is_ignored = absolute(self._settings.top / link.reference) in self._plugins.ignored
            return unknown(IGNORED) if is_ignored else broken("there is no such file to include")
        if link.kind == "undefined" and (found := self._cross_reference(page, link.reference)):
            return found
        return super().resolve(page, link)

    def resolve_path(self, page: Path, link: Occurrence, path: str, fragment: str) -> Destination:
        source, url = self._source_meant(page, link, path), self._url_meant(page, path)
        if file := (source and self._site.file_at(source, page)) or (url and self._site.served_at(url)):
            return to_file(file, fragment)
        is_nav = link.kind == "setting" or (page.name == "SUMMARY.md" and "literate-nav" in self._settings.plugins)
        if is_nav and source and ("*" in path or is_folder(source)):
            return FINE
        if url and self._site.is_redirected(url):
            return FINE
        if source and _names_a_file(path):
            return self._without_source(source, path, url, fragment)
        return self._without_page(page, path, url, fragment) if url else unknown("it leads outside the site")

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
            new = references.relative_reference(str(target), str(start), link.reference)
            return _as_a_setting(new) if link.kind == "setting" else new
        url, base = self._site.url_of(target), self._settings.base
        if path.startswith("/"):
            new = "/" + relative_url("/", base + url).removeprefix("./")
        else:
            new = "./" * path.startswith("./") + relative_url(self._url_of(page), url)
        if new.endswith("/") and path.endswith("index.html"):
            new += "index.html"
        elif not path.endswith(("/", ".html", *MARKDOWN)):
            new = new.rstrip("/") or "/"
        return new + "".join(link.reference.partition("#")[0].partition("?")[1:])

    def _source_meant(self, page: Path, link: Occurrence, path: str) -> Path | None:
        """Return the source file that MkDocs would look for, if any. Only Zensical rewrites raw HTML too."""
        if link.kind == "html" and not (self._settings.is_zensical and page.suffix in MARKDOWN):
            return None
        if link.kind == "setting":  # a file's name, in which `%20` is not a space
            path = re.split("[?#]", link.reference)[0]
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

    def _without_source(self, source: Path, path: str, url: str | None, fragment: str) -> Destination:
        """Judge a link that names a file, which is not one of those that MkDocs builds."""
        exists, is_inside = is_file(source), source.is_relative_to(self._docs)
        if reason := self._plugins.why_found_by_name(self._site, path):
            return unknown(reason)
        if is_inside and (reason := self._plugins.why_file_may_exist(source.relative_to(self._docs).as_posix())):
            return unknown(reason)
        if url and source.suffix not in MARKDOWN and (reason := self._plugins.why_file_may_exist(url[1:])):
            return unknown(reason)
        if not is_inside and (reason := self._plugins.why_link_may_leave(exists)):
            return unknown(reason)
        if exists and is_inside and not self._site.leaves_out(source):
            return broken("that file is built for another language, so only its address can be linked to")
        if exists:
            return broken("that file is left out of the site" if is_inside else "that file is outside docs_dir")
        if not url and source.suffix not in MARKDOWN:
            return unknown("it leads outside the site")
        # A link to an image is often written for the built page, and then its address says where the image was.
        was_by_address = url and source.suffix not in MARKDOWN and not is_folder(source.parent)
        return missing(self._docs / url[1:] if url and was_by_address else source, fragment)

    def _without_page(self, page: Path, path: str, url: str, fragment: str) -> Destination:
        """Judge a link to an address at which the site serves no file of the project."""
        if self._plugins.is_of_a_blog(page, path, url):
            return unknown("the plug-in blog chooses the addresses of its pages")
        if path.startswith("/") and not self._settings.base_is_certain and self._site.serves_an_end_of(url):
            return unknown("it depends on the path at which the site is served")
        name = url.strip("/")
        if reason := self._plugins.why_found_by_name(self._site, path) or self._plugins.why_file_may_exist(name):
            return unknown(reason)
        return missing(self._docs / name.removesuffix(".html"), fragment, "the site has nothing at that address")

    def _cross_reference(self, page: Path, reference: str) -> Destination:
        """Judge a `[text][label]` that has no definition. With autorefs, the label may be an anchor of any page."""
        words, _, label = reference[1:-1].rpartition("][")  # the words are there only if the brackets may be prose
        label = (label or words).strip("`")
        if {"autorefs", "mkdocstrings"} & self._settings.plugins.keys():
            if label in self._all_anchors or slug(label) in self._all_anchors:
                return FINE
            if self._plugins.may_refer_to_code(label) or any(label in each for each in self._documented.values()):
                return unknown("mkdocstrings resolves references to code")
        return unknown("a plug-in or an include may define that label") if self.scanned(page).other_targets else None

    @cached_property
    def _all_anchors(self) -> set[str]:
        return {anchor for page in self.readable_pages for anchor in self.scanned(page).targets or ()}


def _names_a_file(path: str) -> bool:
    """Tell a link to a source file from one to a page's address, such as `../a/`, `a.html` or `v1.2`."""
    return bool(re.search(r"\.(?!html$)[A-Za-z]\w*$|\.md/$", path))


def _as_a_setting(reference: str) -> str | None:
    """Write a path as it is, unless some character in it could mean something else in the configuration."""
    path, mark, query = reference.partition("?")
    name = unquote(path)
    return name + mark + query if re.fullmatch(r"[\w./][\w ./()+@~=&-]*", name) else None


def _rebased(link: Occurrence, file: Path, page: Path) -> Occurrence:
    """Rewrite a link as include-markdown does, so that it leads from the page to where it led from its own file."""
    is_relative = link.reference[:1] not in "#/" and not references.has_host_or_scheme(link.reference)
    if not is_relative or link.kind in ("undefined", "missing include"):
        return link
    folder = Path(os.path.relpath(file.parent, page.parent)).as_posix()
    return link if folder == "." else link._replace(reference=f"{folder}/{link.reference}")
