"""What Docusaurus, Hugo and Jekyll share: pages choose their own addresses, and most links are written to those."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from urllib.parse import quote, unquote

from squeal.apps.check import references
from squeal.apps.check.generators.base import FINE, Generator, missing, to_file, unknown
from squeal.apps.check.generators.hosting import host_rules
from squeal.apps.check.generators.ignored import IGNORED, GitIgnored
from squeal.apps.check.generators.urlmap import UrlMap, relative_url
from squeal.apps.check.records import Destination, Missing
from squeal.apps.health import Diagnosis
from squeal.document.occurrences import Occurrence
from squeal.formats.markup.templates import could_be


class Routes(UrlMap):
    """A site's addresses, without its base: those of files, those that are generated, and those that may be."""

    def __init__(self, pages: Path, files: Path) -> None:
        super().__init__()
        self.generated: set[str] = set()  # of pages without a source, and with no slash at the end
        self.extension: str | None = None  # why whole sections may exist that no file shows
        self.theme: str | None = None  # likewise for folders of images and other files, though not for pages
        self._doubts: list[tuple[re.Pattern[str], str]] = []
        self._tops = {False: pages, True: files}
        self._folders: dict[tuple[str, bool], Path] = {}  # by address, and by whether it is for other files than pages

    def add(self, url: str, source: Path) -> None:
        if self.url_of(source) is None:
            folder = source.parent.parent if source.stem in ("index", "_index") and url != "/" else source.parent
            self._folders.setdefault((_parent(url), is_asset(url)), folder)
        super().add(url, source)

    def add_alias(self, url: str, source: Path) -> None:
        """Record an old address that redirects to a page. A page without an address of its own gets none by it."""
        if self.url_of(source):
            self.add(url, source)
        else:
            self.generated.add(url.rstrip("/"))

    def add_folder(self, url: str, folder: Path) -> None:
        """Say where the sources of the pages below an address are."""
        self._folders.setdefault((url.rstrip("/") or "/", False), folder)

    def doubt(self, pattern: str, reason: str) -> None:
        """Say that the addresses which match a regular expression may exist."""
        self._doubts.append((re.compile(pattern), reason))

    def doubt_below(self, url: str, reason: str) -> None:
        self.doubt(re.escape(url.rstrip("/")) + "(?:/.*)?", reason)

    def doubt_about(self, url: str) -> str | None:
        return next((reason for pattern, reason in self._doubts if pattern.fullmatch(url)), None)

    def has_neighbours(self, url: str) -> bool:
        """Tell whether other files have addresses in the same folder."""
        return (_parent(url), is_asset(url)) in self._folders

    def is_in_known_section(self, url: str, is_relative: bool) -> bool:
        """Tell whether an address lies among the site's own files, where nothing else is likely to add any."""
        if _parent(url) == "/":
            return is_relative or is_asset(url)
        return self.has_neighbours(url) or (is_relative and ("/".join(url.split("/")[:2]), False) in self._folders)

    def likely_source(self, url: str) -> Path:
        """Return where the file for an address would be, judging by its neighbours."""
        for_assets, folder = is_asset(url), _parent(url)
        while (folder, for_assets) not in self._folders and folder != "/":
            folder = _parent(folder)
        start = self._tops[True] if for_assets and folder == "/" else self._folders.get((folder, for_assets))
        return (start or self._tops[False]) / url.removeprefix(folder).strip("/").removesuffix(".html")


class RoutedSite(Generator):
    base = "/"  # the path of the site on its host, with a slash at each end

    def __init__(self, config: Path) -> None:
        super().__init__(config)
        self._ignored = GitIgnored(config.parent)

    @cached_property
    def routes(self) -> Routes:
        routes = self.find_routes()
        for rule in host_rules(self.config.parent, routes.source_of("/_redirects")):
            if not rule.is_catch_all:
                routes.doubt(rule.pattern, f"the host answers it by a rule in {rule.file}")
        return routes

    def find_routes(self) -> Routes:
        raise NotImplementedError

    def resolve(self, page: Path, link: Occurrence) -> Destination:
        to = super().resolve(page, link)
        if isinstance(to, Missing) and page not in self._ignored:
            sources = (Path(to.address + ending) for ending in ("", ".md", ".mdx", "/index.md"))
            return unknown(IGNORED) if any(source in self._ignored for source in sources) else to
        return None if link.kind == "bare" and isinstance(to, Diagnosis) else to  # such as http://host:port, in prose

    def follow(self, page: Path, path: str, fragment: str) -> Destination:
        """Resolve a path as a browser does on the built page."""
        if path.startswith("/"):
            whole = from_the_top(path)
        elif own := self.routes.url_of(page):
            whole = from_the_top(f"{self.base}{posixpath.dirname(own)}/{path}")
        else:
            return unknown("the page's own address is not known")
        if not f"{whole}/".startswith(self.base):
            return unknown(f"it leads out of {self.base}, where the site is")
        return self.look_up(from_the_top(whole[len(self.base) :]), fragment, is_relative=not path.startswith("/"))

    def look_up(self, url: str, fragment: str, is_relative: bool = False) -> Destination:
        """Resolve an address of the site, which is without its base."""
        routes = self.routes
        if source := routes.source_of(url):
            return to_file(source, fragment)
        if url.removesuffix("/index.html").rstrip("/") in routes.generated:
            return unknown(f"{self.title} generates that page, so its anchors are not known") if fragment else FINE
        if reason := routes.doubt_about(url):
            return unknown(reason)
        reason = routes.extension or (routes.theme if is_asset(url) else None)
        if reason and not routes.is_in_known_section(url, is_relative):
            return unknown(reason)
        return missing(routes.likely_source(url), fragment, "the built site has nothing at that address")

    def fragment_problem(self, path: Path, fragment: str) -> Diagnosis | None:
        problem = super().fragment_problem(path, fragment)
        if problem and self.owns(path):
            if could_be(unquote(fragment), self.scanned(path).targets or ()):
                return unknown("a template makes ids like that on the page")
            if could_be(unquote(fragment), self.layout_ids):
                return unknown("the site's layouts have such an id")
        return problem

    @cached_property
    def layout_ids(self) -> Collection[str]:
        return ()

    def spell_url(self, page: Path, old: str, target: Path, top: str) -> str | None:
        """Write a file's address in the manner of the old one. `top` is what an absolute one begins with."""
        url, own = self.routes.url_of(target), self.routes.url_of(page)
        path, mark, query = old.strip(references.PADDING).partition("#")[0].partition("?")
        if not url or not (own or path.startswith("/")):
            return None
        if not is_asset(url) and url != "/":
            bare = url.removesuffix("index.html").removesuffix(".html").rstrip("/")
            endings = [ending for ending in ("/index.html", ".html", "/", "") if path.endswith(ending)]
            url = next((bare + each for each in endings if bare and self.routes.source_of(bare + each) == target), url)
        if path.startswith("/"):
            return quote(top + url[1:], safe="/@+") + mark + query
        relative = relative_url(own or "/", url)
        return "./" * (path.startswith("./") and not relative.startswith(".")) + relative + mark + query


def from_the_top(path: str) -> str:
    """Return a path with one slash before it, and without dots or doubled slashes."""
    normal = posixpath.normpath("/" + path.lstrip("/"))
    return normal + "/" * (normal != "/" and path.rpartition("/")[2] in ("", ".", ".."))


def is_asset(url: str) -> bool:
    """Tell whether an address ends as that of an image or a download does."""
    return bool(re.search(r"\.(?!html?$|mdx?$)[A-Za-z][A-Za-z0-9]{1,4}$", url))


def _parent(url: str) -> str:
    return posixpath.dirname(url.removesuffix("/index.html").rstrip("/")) or "/"
