"""What Docusaurus, Hugo and Jekyll share: pages choose their own addresses, and most links are written to those."""

from __future__ import annotations

import posixpath
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from urllib.parse import quote, unquote

from squeal.apps.check import references
from squeal.apps.check.generators.base import FINE, Generator, missing, to_file, unknown
from squeal.apps.check.generators.common.gitignore import IGNORED, GitIgnored
from squeal.apps.check.generators.common.hosting import host_rules
from squeal.apps.check.generators.common.routes import Routes
from squeal.apps.check.generators.common.urlmap import is_asset, normal_path, relative_url
from squeal.apps.check.records import Destination, Missing
from squeal.apps.health import Diagnosis
from squeal.document.occurrences import Occurrence
from squeal.formats.markup.templates import could_be


class RoutedSite(Generator):
    """A project whose links are looked up among the addresses that `find_routes` gives."""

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
        """Work out the address of each page and asset."""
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
            whole = normal_path(path)
        elif own := self.routes.url_of(page):
            whole = normal_path(f"{self.base}{posixpath.dirname(own)}/{path}")
        else:
            return unknown("the page's own address is not known")
        if not f"{whole}/".startswith(self.base):
            return unknown(f"it leads out of {self.base}, where the site is")
        return self.look_up(normal_path(whole[len(self.base) :]), fragment, is_relative=not path.startswith("/"))

    def look_up(self, url: str, fragment: str, is_relative: bool = False) -> Destination:
        """Resolve an address of the site, which is without its base."""
        routes = self.routes
        if source := routes.source_of(url):
            return to_file(source, fragment)
        if url.removesuffix("/index.html").rstrip("/") in routes.generated:
            return unknown(f"{self.title} generates that page, so its anchors are not known") if fragment else FINE
        if reason := routes.doubt_about(url):
            return unknown(reason)
        reason = routes.why_more_pages or (routes.why_more_assets if is_asset(url) else None)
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
        """The ids that the site's templates may put on any page."""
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
