"""How Docusaurus resolves a link: to a Markdown file or an asset by its path, and to anything else by its address."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path

from squeal.apps.check import references
from squeal.apps.check.disk import absolute, is_file, published_files, text_if_any
from squeal.apps.check.generators.base import broken, missing, to_file, unknown
from squeal.apps.check.generators.common.config import settings_and_body, table
from squeal.apps.check.generators.common.routed_site import RoutedSite
from squeal.apps.check.generators.common.routes import Routes
from squeal.apps.check.generators.common.urlmap import is_asset, normal_path
from squeal.apps.check.generators.docusaurus.anchors import Anchors, module_file
from squeal.apps.check.generators.docusaurus.config import Config, Content
from squeal.apps.check.generators.docusaurus.routes import (
    MARKDOWN,
    SCRIPTS,
    described,
    outputs_of,
    site_routes,
    writes_api_docs,
)
from squeal.apps.check.records import Destination, Missing
from squeal.apps.health import Diagnosis
from squeal.document.occurrences import Occurrence, Scan
from squeal.formats.markup.files import format_of
from squeal.formats.markup.markdown import read_markdown, without_unused_definitions
from squeal.formats.markup.mdx import Mdx, imports_in, read_mdx

_SITE, _UNROUTED = "@site/", "pathname://"
_MARKDOWN_LINKS, _ASSETS = ("markdown", "definition"), ("image", "require")


class Docusaurus(RoutedSite):
    title = "Docusaurus"

    def __init__(self, config: Path) -> None:
        super().__init__(config)
        self._config = Config(config)
        self._site, self.base = config.parent, self._config.base

    def find_routes(self) -> Routes:
        return site_routes(self._config)

    def owns(self, path: Path) -> bool:
        return path.suffix in MARKDOWN and self._content_of(path) is not None

    def passes_over(self, path: Path) -> bool:
        is_static = any(map(path.is_relative_to, self._config.static))
        return path == self._site / "build" or (is_static and format_of(path.name) is not None)

    def scan(self, page: Path, text: str) -> Scan:
        settings, body = settings_and_body(text)
        markdown = self._config.markdown
        format = table((settings or {}).get("mdx")).get("format", markdown.get("format"))
        is_plain = format == "md" or (format == "detect" and page.suffix == ".md")
        mdx = Mdx(read_markdown(body), {}, set(), read_mdx(body).commented_ids) if is_plain else read_mdx(body)
        anchors = Anchors(self._site, page, mdx, table(markdown.get("anchors")).get("maintainCase") is True)
        links = without_unused_definitions(mdx.markdown.links, mdx.markdown.used_labels)
        return Scan(links, anchors.ids, other_targets=anchors.doubt)

    def resolve(self, page: Path, link: Occurrence) -> Destination:
        reference = link.reference.strip()
        if reference.startswith(_UNROUTED):
            to = self.resolve(page, link._replace(reference=reference.removeprefix(_UNROUTED), kind="Link"))
            is_elsewhere = isinstance(to, Missing) and not self.routes.has_neighbours(reference[len(_UNROUTED) :])
            return unknown("pathname:// is for what Docusaurus does not build") if is_elsewhere else to
        if reference.startswith("#") and not self.routes.url_of(page):
            shown_in = self._importers.get(page)
            return super().resolve(shown_in, link) if shown_in else unknown("no page is known to import the partial")
        return super().resolve(page, link)

    def resolve_path(self, page: Path, link: Occurrence, path: str, fragment: str) -> Destination:
        if link.kind == "require" and not (path.startswith((".", _SITE)) and is_asset(path)):
            return None  # a package or a module
        if link.kind in _MARKDOWN_LINKS and path.lower().endswith(MARKDOWN):
            return self._to_markdown(page, path, fragment)
        if link.kind in _ASSETS or (link.kind in _MARKDOWN_LINKS and (path.startswith(_SITE) or "." in path[1:])):
            places = self._places_of_asset(page, path)
            if file := next(filter(is_file, places), None):
                return to_file(file, fragment)
            if link.kind in _ASSETS or path.startswith(_SITE):
                return self._missing(places[0], fragment)
        to = self._to_address(page, link.kind, path, fragment)
        if isinstance(to, Missing) and link.kind in _MARKDOWN_LINKS and is_asset(path):
            return self._missing(self._places_of_asset(page, path)[0], fragment)
        return to

    def look_up(self, url: str, fragment: str, is_relative: bool = False) -> Destination:
        locale, _, rest = url[1:].partition("/")
        if locale in self._config.locales and not self.routes.source_of(url):
            url = f"/{rest}"  # what is not translated is there in the original
        return super().look_up(url, fragment, is_relative)

    def fragment_problem(self, path: Path, fragment: str) -> Diagnosis | None:
        if path.suffix in SCRIPTS:
            return unknown("the page is made by code, so its anchors are not known")
        return super().fragment_problem(path, fragment)

    def spell(self, page: Path, link: Occurrence, target: Path) -> str | None:
        old = link.reference.strip()
        path, content = references.path_and_fragment(old)[0], self._content_of(page)
        if old.startswith(_UNROUTED):
            new = self.spell_url(page, old.removeprefix(_UNROUTED), target, "/")
            return new and _UNROUTED + new
        if path.startswith(_SITE):
            return _SITE + references.relative_reference(str(target), str(self._site), old)
        if link.kind in (*_MARKDOWN_LINKS, *_ASSETS):
            if path.lower().endswith(MARKDOWN) and content:
                start = content.folder if path.startswith("/") else page.parent
                return references.relative_reference(str(target), str(start), old)
            if target.suffix not in MARKDOWN + SCRIPTS and not path.startswith("/"):
                return super().spell(page, link, target)
        return self.spell_url(page, old, target, self.base if path.startswith(self.base) else "/")

    def _to_address(self, page: Path, kind: str, path: str, fragment: str) -> Destination:
        """Resolve a link by address. Except in plain HTML, an absolute path gets the site's base if it lacks that."""
        content = self._content_of(page)
        if kind == "useBaseUrl" or (kind != "html" and path.startswith("/")):
            url = normal_path(path[len(self.base) :] if f"{path}/".startswith(self.base) else path)
            if content and content.locale and not url.startswith(f"/{content.locale}/"):
                url = f"/{content.locale}{url}"
            return self.look_up(url, fragment)
        return self.follow(page if self.routes.url_of(page) else self._importers.get(page, page), path, fragment)

    def _to_markdown(self, page: Path, path: str, fragment: str) -> Destination:
        content = self._content_of(page)
        tops = [folder for folder in (content.folder, content.original) if folder] if content else []
        folders = [] if path.startswith(("./", "../")) else [*tops, self._site]
        if not path.startswith("/"):
            folders += [top / page.parent.relative_to(tops[0]) for top in tops] or [page.parent]
        places = [absolute(folder / path.removeprefix(_SITE).lstrip("/")) for folder in folders]
        if file := next((place for place in places if self.routes.url_of(place)), None):
            is_near = not tops or any(map(file.is_relative_to, tops))
            return to_file(file, fragment) if is_near else unknown("it names a file of another plug-in or version")
        if static := self.routes.source_of(normal_path(path)):
            return to_file(static)
        if not any(map(is_file, places)):
            return self._missing(places[0] if path.startswith("/") else absolute(page.parent / path), fragment)
        if content and "beforeDefaultRemarkPlugins" in content.options:
            return unknown("a remark plug-in may rewrite links to files that are not pages")
        return broken("that file is not a page of the site")

    def _places_of_asset(self, page: Path, path: str) -> list[Path]:
        if path.startswith(_SITE):
            return [absolute(self._site / path.removeprefix(_SITE))]
        folders = self._config.static if path.startswith("/") else [page.parent]
        return [absolute(folder / path.lstrip("/")) for folder in folders]

    def _missing(self, file: Path, fragment: str) -> Destination:
        """Report a file, unless a plug-in may write it before the build."""
        starts = (self._site, *(content.folder for content in self._config.contents))
        for plugin in self._config.extensions():
            outputs = {absolute(start / name) for name in outputs_of(plugin.options) for start in starts} - {*starts}
            if outputs.intersection(file.parents) or (writes_api_docs(plugin) and "api" in file.parts):
                return unknown(f"{described(plugin)} may write that file")
        return missing(file, fragment)

    def _content_of(self, path: Path) -> Content | None:
        holders = (content for content in self._config.contents if content.folder in path.parents)
        return max(holders, key=lambda content: len(content.folder.parts), default=None)

    @cached_property
    def _importers(self) -> dict[Path, Path]:
        """A page that shows each partial, from whose address the partial's relative links start."""
        importers: dict[Path, Path] = {}
        for content in self._config.contents:
            for _, page in published_files(content.folder):
                if page.suffix in MARKDOWN and self.routes.url_of(page):
                    for module in imports_in(text_if_any(page)).values():
                        if module.endswith(MARKDOWN) and (partial := module_file(self._site, page, module)):
                            importers.setdefault(partial, page)
        return importers
