"""How Jekyll resolves a link: by address, but for its own tags and for what jekyll-relative-links rewrites."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path
from typing import Self

from squeal.apps.check import references
from squeal.apps.check.disk import absolute, is_file, is_folder, published_files, text_if_any
from squeal.apps.check.generators.base import broken, missing, to_file, unknown
from squeal.apps.check.generators.common.config import settings_and_body, table
from squeal.apps.check.generators.common.routed_site import RoutedSite
from squeal.apps.check.generators.common.routes import Routes
from squeal.apps.check.generators.common.urlmap import is_asset, normal_path
from squeal.apps.check.generators.jekyll.config import Config
from squeal.apps.check.generators.jekyll.content import Content
from squeal.apps.check.generators.jekyll.markup import Include, PageReader, kramdown_ids
from squeal.apps.check.records import Destination, Missing, Target
from squeal.apps.health import Diagnosis
from squeal.document.occurrences import Occurrence, Scan
from squeal.formats.markup.markdown import label_key, without_unused_definitions
from squeal.formats.markup.slugs import github_slug
from squeal.formats.markup.templates import ANYTHING, could_be, ids_in

# Jupyter Book and Hexo have a _config.yml too.
_FILES_OF_OTHER_TOOLS = {".nojekyll", "_toc.yml", "scaffolds"}
_SETTINGS_OF_OTHER_TOOLS = {"source_dir", "execute"}
_OWN_FOLDERS = ("_includes", "_layouts", "_drafts", "_sass", "_plugins", "_data")
_KRAMDOWN_IDS = {f"fn:{ANYTHING}", f"fnref:{ANYTHING}", f"markdown-toc{ANYTHING}"}
_USUAL_THEME_IDS = {"content", "main", "main-content", "header", "footer", "page-title", "site-nav"}


class Jekyll(RoutedSite):
    title = "Jekyll"

    def __init__(self, config: Path) -> None:
        super().__init__(config)
        self._config = Config(config)
        self._source, self.base = self._config.source, self._config.base

    @classmethod
    def recognise(cls, config: Path, names: Collection[str]) -> Self | None:
        if not _FILES_OF_OTHER_TOOLS.isdisjoint(names):
            return None
        site = cls(config)
        return site if _SETTINGS_OF_OTHER_TOOLS.isdisjoint(site._config.settings) else None

    def find_routes(self) -> Routes:
        config, routes = self._config, Routes(self._source, self._source)
        self._content.add_routes(routes)
        if config.uses("feed"):
            routes.doubt(r"/(?:feed|atom)(?:/.*)?\.xml", "jekyll-feed makes the feeds")
        if config.uses("sitemap"):
            routes.generated |= {"/sitemap.xml", "/robots.txt"}
        if "paginate" in config.settings or "pagination" in config.settings:
            routes.doubt(r".*/page/?\d+/?", "Jekyll generates the further pages of lists")
        if config.theme or config.is_on_github:
            routes.doubt(r"/assets/.*\.(?:css|js|json|woff2?|ico)", "the theme may provide that file")
        if config.theme:
            routes.why_more_assets = "the theme may provide that file"
        if plugin := config.extension():
            routes.why_more_pages = f"the plug-in {plugin} may make that page"
        return routes

    def owns(self, path: Path) -> bool:
        entry = self._content.entries.get(path) if path.is_relative_to(self._source) else None
        if not entry or not self._content.is_published(entry):
            return False
        return path.suffix in (".html", ".htm") or (path.suffix in self._config.markdown and entry.settings is not None)

    def passes_over(self, path: Path) -> bool:
        if path == self._config.destination or (path.parent == self._source and path.name in _OWN_FOLDERS):
            return True
        entry = self._content.entries.get(path)
        return entry is not None and not self._content.is_published(entry)

    def scan(self, page: Path, text: str) -> Scan:
        settings, body = self._content.entries[page].settings, settings_and_body(text)[1]
        own = self._read(page, body, settings is not None and settings.get("render_with_liquid") is not False)
        ids, labels, doubt = own.ids | _KRAMDOWN_IDS, set(own.labels), own.doubt
        for include, _, part in self._includes(page, own, set()):
            if part:
                # An id that is wholly computed is taken to come from an argument, if there is any.
                ids |= part.ids - {ANYTHING} if include.arguments else part.ids
                ids.update(form for each in include.arguments for form in (each, github_slug(each)))
                labels |= part.labels
                doubt = doubt or part.doubt
            else:
                doubt = f"the include {include.name} is not here, and may make that anchor"
        if table(self._config.settings.get("kramdown")).get("input", "GFM") != "GFM":
            ids |= kramdown_ids(body)
        if not body.strip():
            doubt = "the page's layout may make that anchor"
        links = [
            link
            for link in own.links
            if link.kind != "undefined" or not (doubt or could_be(label_key(link.reference), labels))
        ]
        return Scan(without_unused_definitions(links, own.used_labels, last_wins=True), ids, other_targets=doubt)

    def included(self, page: Path) -> Iterator[tuple[Path, list[Occurrence]]]:
        text = text_if_any(page)
        if "include" in text and self._content.entries[page].settings is not None:
            own = self._read(page, text)
            for _, file, part in self._includes(page, own, set()):
                if part and file.suffix in self._config.markdown:
                    links = without_unused_definitions(part.links, own.used_labels | part.used_labels, last_wins=True)
                    yield file, [link for link in links if link.kind != "undefined"]

    @cached_property
    def layout_ids(self) -> Collection[str]:
        files = (file for name in ("_layouts", "_includes") for _, file in published_files(self._source / name))
        own = set().union(*(ids_in(text_if_any(file)) for file in files if file.suffix == ".html"))
        return own - {ANYTHING} | (_USUAL_THEME_IDS if self._config.theme else set())

    def fragment_problem(self, path: Path, fragment: str) -> Diagnosis | None:
        entry = self._content.entries.get(path)
        if entry and "redirect_to" in (entry.settings or {}):
            return unknown("that page redirects to another")
        return super().fragment_problem(path, fragment)

    def resolve_path(self, page: Path, link: Occurrence, path: str, fragment: str) -> Destination:
        if link.kind in ("link", "post_url"):
            return self._to_post(path, fragment) if link.kind == "post_url" else self._to_source(path, fragment)
        if link.kind == "based":
            return self.look_up(normal_path(path), fragment)
        file = absolute(self._source / path.lstrip("/") if path.startswith("/") else page.parent / path)
        is_rewritten = self._is_rewritten(page, link)
        if is_rewritten and self._is_published(file):
            return to_file(file, fragment)
        to = self.follow(page, path, fragment)
        if isinstance(to, Target):
            return to
        if self._config.may_have_other_base and (found := self._below_repository(path, fragment)):
            return found
        if not isinstance(to, Missing):
            return to
        entry = self._content.entries[page]
        works_on_github = is_file(file) or is_folder(file) or not file.is_relative_to(self._source.parent)
        if works_on_github and entry.settings is not None and not entry.has_front_matter:
            return unknown("it may work where GitHub shows the file, but not in the site that Jekyll builds")
        if is_file(file) and not path.startswith("/"):
            return self._unpublished(page, link, file)
        names_a_file = is_rewritten and (path.endswith(self._config.markdown) or is_asset(path))
        return missing(file, fragment) if names_a_file else to

    def spell(self, page: Path, link: Occurrence, target: Path) -> str | None:
        old, entry = references.path_and_fragment(link.reference)[0], self._content.entries.get(target)
        if not entry:
            return None
        if link.kind == "post_url":
            return "/" * old.startswith("/") + posixpath.splitext(entry.name.rpartition("_posts/")[2])[0]
        if link.kind == "link":
            return "/" * old.startswith("/") + entry.name
        if link.kind == "based":
            new = self.spell_url(page, "/" + link.reference.lstrip("/"), target, "/")
            return new and new[not old.startswith("/") :]
        if self._is_rewritten(page, link) and (old.endswith(self._config.markdown) or is_asset(old)):
            if not old.startswith("/"):
                return super().spell(page, link, target)
            if not is_asset(old):
                return references.relative_reference(str(target), str(self._source), link.reference)
        return self.spell_url(page, link.reference, target, self.base if old.startswith(self.base) else "/")

    def _is_rewritten(self, page: Path, link: Occurrence) -> bool:
        """Tell whether jekyll-relative-links takes the link for the path of a file."""
        config = self._config
        in_collections = table(config.settings.get("relative_links")).get("collections")
        is_covered = in_collections or self._content.entries[page].collection == "pages"
        return bool(is_covered) and link.kind in ("markdown", "definition", "image") and config.uses("relative-links")

    def _is_published(self, file: Path) -> bool:
        return file in self._content.entries and self._content.is_published(self._content.entries[file])

    def _unpublished(self, page: Path, link: Occurrence, file: Path) -> Diagnosis:
        """Judge a link that works in the repository, but not in the site."""
        if not self._is_published(file):
            return broken("the file is there, but Jekyll does not publish it")
        if link.kind == "wrapped" and self._is_rewritten(page, link._replace(kind="markdown")):
            return broken("jekyll-relative-links does not rewrite a link whose words span lines")
        return broken("the file is there, but Jekyll publishes it at another address")

    def _below_repository(self, path: str, fragment: str) -> Destination:
        """GitHub Pages serves a site below its repository's name, which the configuration need not state."""
        top, _, rest = path[1:].partition("/")
        is_unused = path.startswith("/") and not self.routes.has_neighbours(f"/{top}/page")
        if is_unused and rest and self.routes.source_of(f"/{rest}"):
            return unknown(f"it works if GitHub Pages serves the site at /{top}/")
        return None

    def _to_source(self, path: str, fragment: str) -> Destination:
        folders = (self._source, self._source / str(self._config.settings.get("collections_dir") or ""))
        files = [absolute(folder / path.lstrip("/")) for folder in folders]
        if file := next((file for file in files if file in self._content.entries), None):
            return to_file(file, fragment)
        if is_file(files[0]):
            return broken("the file is there, but Jekyll does not publish it")
        reason = self.routes.doubt_about(normal_path(path))
        return unknown(reason) if reason else missing(files[0], fragment)

    def _to_post(self, name: str, fragment: str) -> Destination:
        stem = posixpath.basename(name)
        posts = (file for file, entry in self._content.entries.items() if entry.collection == "posts")
        file = next((file for file in posts if file.stem == stem), None)
        return to_file(file, fragment) if file else missing(self._source / "_posts" / stem, fragment, "no such post")

    def _read(self, file: Path, text: str, has_liquid: bool = True) -> PageReader:
        parses_html = bool(table(self._config.settings.get("kramdown")).get("parse_block_html"))
        return PageReader(text, file.suffix in self._config.markdown, has_liquid, parses_html)

    def _includes(
        self, page: Path, reader: PageReader, seen: set[Path]
    ) -> Iterator[tuple[Include, Path, PageReader | None]]:
        """Yield each include with its file and what that holds, or None if the file is not here."""
        for include in reader.includes:
            folder = self._source / str(self._config.settings.get("includes_dir") or "_includes")
            file = absolute((page.parent if include.is_relative else folder) / include.name.lstrip("/"))
            part = self._read(file, text_if_any(file)) if is_file(file) else None
            yield include, file, part
            if part and file not in seen:
                seen.add(file)
                yield from self._includes(page, part, seen)

    @cached_property
    def _content(self) -> Content:
        return Content(self._config)
