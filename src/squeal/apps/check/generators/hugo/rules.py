"""How Hugo resolves a link: `ref` by the path of the content, and others by address unless a render hook steps in."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import Self
from urllib.parse import quote

from squeal.apps.check import references
from squeal.apps.check.disk import absolute, is_file, text_if_any
from squeal.apps.check.generators.base import FINE, broken, missing, to_file, unknown
from squeal.apps.check.generators.common.config import listed
from squeal.apps.check.generators.common.routed_site import RoutedSite
from squeal.apps.check.generators.common.routes import Routes
from squeal.apps.check.generators.common.urlmap import is_asset, normal_path
from squeal.apps.check.generators.hugo.config import Config, config_in
from squeal.apps.check.generators.hugo.content import MARKDOWN, Content, Page, page_settings, path_key
from squeal.apps.check.generators.hugo.markup import PageReader
from squeal.apps.check.generators.hugo.templates import Templates
from squeal.apps.check.records import Destination, Missing, Target
from squeal.document.occurrences import Occurrence, Scan
from squeal.formats.markup.files import format_of
from squeal.formats.markup.templates import ANYTHING

_HOOKS = {"markdown": "link", "definition": "link", "image": "image", "figure": "image"}
_IS_A_THEME = re.compile(r"theme|docsy|hextra|hugo-book|learn|doks|awesome|bootstrap", re.IGNORECASE).search
_OUTPUTS = r".*/(?:page/\d+/?|index\.(?!html|md)\w+|sitemap\.xml|robots\.txt|404\.html)"


class Hugo(RoutedSite):
    title = "Hugo"

    def __init__(self, config: Path) -> None:
        super().__init__(config)
        self._config = Config(config.parent)
        self.base = self._config.base

    @classmethod
    def recognise(cls, config: Path, names: Collection[str]) -> Self | None:
        return cls(found) if (found := config_in(config.parent, names)) else None

    def find_routes(self) -> Routes:
        config = self._config
        tops = {mount.target: mount.source for mount in reversed(config.mounts)}
        routes = Routes(tops.get("content", config.site), tops.get("static", config.site))
        self._content.add_routes(routes)
        for name, file, _ in config.files("static"):
            routes.add(f"/{name}", file)
        routes.doubt(_OUTPUTS, "Hugo generates feeds, site maps and further pages of lists")
        if config.get("outputs") or config.get("outputformats"):
            routes.doubt(r"/[^/]*\.(?:xml|json|txt)|.*/(?:_print/.*|index\.md)", "an output format may make that file")
        if self._assets or config.absent_themes:
            routes.doubt(r".*\.(?:css|js)", "a template may build that file from assets")
        for name in self._assets:
            routes.doubt(re.escape(name), "it is in assets, so it is published only if a template uses it")
        for module in config.absent_themes:
            routes.why_more_assets = f"the module {module} is not here, and may provide it"
            if module not in listed(config.get("theme")) and not _IS_A_THEME(module):
                routes.why_more_pages = routes.why_more_assets
        return routes

    def owns(self, path: Path) -> bool:
        return path.suffix in (*MARKDOWN, ".html") and self._is_content(path) and path in self._content.pages

    def passes_over(self, path: Path) -> bool:
        config = self._config
        if self._is_content(path):
            return path in self._content.unpublished
        names = (config.get("publishdir") or "public", "resources", "archetypes", "themes", "_vendor")
        if path.parent == config.site and path.name in names:
            return True
        return format_of(path.name) is not None and any(path.is_relative_to(mount.source) for mount in config.mounts)

    def scan(self, page: Path, text: str) -> Scan:
        settings, body = page_settings(text)
        found = self._read(page, body, {page})
        is_mostly_layout = "layout" in (settings or {}) or not body.strip() or not self._content.pages[page].path
        if is_mostly_layout and (self._config.absent_themes or ANYTHING in self._templates.ids):
            return found._replace(other_targets="the page's layout may make that anchor")
        return found

    @cached_property
    def layout_ids(self) -> Collection[str]:
        return self._templates.ids - {ANYTHING}

    def resolve_path(self, page: Path, link: Occurrence, path: str, fragment: str) -> Destination:
        own = self._content.pages[page]
        if link.kind == "ref":
            return self._page_at(own, path, fragment) or self._missing_page(own, path, fragment)
        hook = self._templates.hook(_HOOKS[link.kind]) if link.kind in _HOOKS else None
        is_hooked = hook is not None or link.kind == "figure"
        by_path = self._resource_at(own, path, fragment) or self._page_at(own, path, fragment)
        is_based = path.startswith("/") and not path.startswith(self.base)
        if is_based and self._config.get("canonifyurls"):
            path = self.base + path[1:]
        to = self.follow(page, path, fragment)
        if isinstance(to, Target) or to == FINE:
            return to
        if is_hooked and is_based:
            below_base = self.look_up(normal_path(path.removeprefix(self.base)), fragment)
            if not isinstance(below_base, Missing) or re.search(r"(?:rel|abs)(?:Lang)?URL", hook or ""):
                to = below_base
        if is_hooked and (isinstance(by_path, Target) or by_path == FINE):
            return by_path
        if by_path and link.kind in _HOOKS and self._config.absent_themes:
            return unknown(f"it needs a render hook, which the module {self._config.absent_themes[0]} may have")
        if by_path and not path.startswith("/") and self._templates.alters_links:
            return unknown("a layout changes where relative links lead")
        if hook and any(path == word or (len(word) > 4 and path.startswith(word)) for word in _strings_in(hook)):
            return unknown("a render hook treats such links in its own way")
        if isinstance(to, Missing) and not path.startswith("/") and (path.endswith(MARKDOWN) or is_asset(path)):
            if is_file(file := absolute(page.parent / path)):
                return broken("the file is there, but Hugo publishes it at another address")
            if is_hooked or path.endswith(MARKDOWN):
                return missing(file, fragment)
        return to

    def spell(self, page: Path, link: Occurrence, target: Path) -> str | None:
        old = references.path_and_fragment(link.reference)[0]
        if link.kind != "ref" and not old.endswith(MARKDOWN):
            if self.routes.url_of(target):
                return self.spell_url(page, link.reference, target, self.base if old.startswith(self.base) else "/")
            return super().spell(page, link, target)
        if not (new := self._content.pages.get(target)):
            return None
        path = new.folder + target.name if old.endswith(MARKDOWN) else (new.path + "/" * old.endswith("/") or "/")
        if self._starts_with_section(old):
            path = path[1:]
        elif not old.startswith("/"):
            path = posixpath.relpath(path, self._content.pages[page].folder) + "/" * old.endswith("/")
            path = "./" * (old.startswith("./") and not path.startswith(".")) + path
        return path if link.kind == "ref" else quote(path)

    def _read(self, file: Path, body: str, seen: set[Path]) -> Scan:
        def include(path: str) -> Scan | None:
            tops = (mount.source for mount in self._config.mounts if mount.target in ("content", "assets"))
            folders = (file.parent, self._config.site, *tops)
            places = (absolute(folder / f"{path.lstrip('/')}{suffix}") for folder in folders for suffix in ("", ".md"))
            if not (part := next(filter(is_file, places), None)):
                return None
            if part in seen or part.suffix not in (*MARKDOWN, ".html"):
                return Scan([])
            seen.add(part)
            return self._read(part, page_settings(text_if_any(part))[1], seen)

        return PageReader(self._config, self._templates, body, include).scan(file.suffix in MARKDOWN)

    def _page_at(self, own: Page, path: str, fragment: str) -> Destination:
        """Find a page as `ref` does: from the page's folder, from the top, or by a name that only one page has."""
        content = self._content
        path = re.sub(rf"\.{re.escape(own.language)}(?=\.md$|$)", "", path)
        starts = ["/"] if path.startswith("/") else [own.folder, "/", posixpath.dirname(own.path) + "/"]
        keys = [path_key(start + path) for start in starts]
        if "/" not in path.strip("/"):
            keys += self._keys_by_name.get(path_key(path), [])
        for key in keys:
            if file := content.by_path.get(key, {}).get(own.language):
                return to_file(file, fragment)
        if any(key in content.lists for key in keys):
            return unknown("Hugo generates that page, so its anchors are not known") if fragment else FINE
        if any(key in content.by_path for key in keys):
            return unknown("that page is there only in another language")
        return None

    def _missing_page(self, own: Page, path: str, fragment: str) -> Destination:
        whole = normal_path(path if path.startswith("/") or self._starts_with_section(path) else own.folder + path)
        if any(path_key(whole).startswith(folder.lower()) for folder in self._content.adapted):
            return unknown("a content adapter makes the pages there")
        if self.routes.why_more_pages and whole.count("/") > 1 and not self._starts_with_section(whole[1:]):
            return unknown(self.routes.why_more_pages)
        source = absolute(own.file.parent / posixpath.relpath(whole, own.folder))
        return missing(source, fragment, "no page has that path")

    def _starts_with_section(self, path: str) -> bool:
        first, slash, _ = path.partition("/")
        return bool(slash and first.strip(".")) and path_key(first) in self._content.lists

    def _resource_at(self, own: Page, path: str, fragment: str) -> Destination:
        whole = normal_path(path if path.startswith("/") else own.folder + path)
        file = self._content.resources.get(whole.lower()) or self._assets.get(normal_path(path))
        if not file and is_asset(path):
            file = self.routes.source_of(normal_path(path))
        return to_file(file, fragment) if file else None

    def _is_content(self, path: Path) -> bool:
        return any(
            each.target.startswith("content") and path.is_relative_to(each.source) for each in self._config.mounts
        )

    @cached_property
    def _content(self) -> Content:
        return Content(self._config)

    @cached_property
    def _templates(self) -> Templates:
        return Templates(self._config)

    @cached_property
    def _assets(self) -> dict[str, Path]:
        return {f"/{name}": file for name, file, _ in self._config.files("assets")}

    @cached_property
    def _keys_by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for key in self._content.by_path:
            by_name.setdefault("/" + posixpath.basename(key), []).append(key)
        return by_name


def _strings_in(template: str) -> list[str]:
    return re.findall(r'"([^"\s]+)"', template)
