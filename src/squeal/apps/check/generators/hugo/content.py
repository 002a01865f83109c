"""The pages of a Hugo site: the path by which `ref` knows each, and the address at which it is published."""

from __future__ import annotations

import calendar
import json
import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from squeal.apps.check.disk import text_if_any
from squeal.apps.check.generators.common.config import listed, settings_and_body, table
from squeal.apps.check.generators.common.routes import Routes
from squeal.apps.check.generators.common.urlmap import normal_path
from squeal.apps.check.generators.hugo.config import Config, lower_keys
from squeal.formats.markup.prose import blanked
from squeal.formats.markup.templates import ANYTHING

MARKDOWN = (".md", ".markdown", ".mdown")
_CONTENT = (*MARKDOWN, ".html", ".htm", ".adoc", ".asciidoc", ".ad", ".org", ".rst", ".pandoc", ".pdc")
_TOKEN = re.compile(r":([a-z]+|\d+)(?:\[([^\]]*)\])?")
_DATE = re.compile(r"(\d{4})-(0[1-9]|1[0-2])-(\d\d)-?")


class Page(NamedTuple):
    file: Path
    folder: str  # within the content, with a slash at each end
    stem: str  # without the language
    language: str
    settings: dict[str, Any]

    @property
    def path(self) -> str:
        """The path without a suffix. That of a bundle's index is its folder's."""
        return self.folder.rstrip("/") if self.stem in ("index", "_index") else self.folder + self.stem


class Content:
    def __init__(self, config: Config) -> None:
        self._config = config
        self.pages: dict[Path, Page] = {}
        self.unpublished: set[Path] = set()  # drafts, and content that only other pages show
        self.resources: dict[str, Path] = {}  # the other files, by their path in lower case
        self.lists: set[str] = {""}  # the paths of sections, taxonomies and terms, which need no file
        self.by_path: dict[str, dict[str, Path]] = defaultdict(dict)  # then by language
        self.adapted: list[str] = []  # the folders whose pages a template makes
        self._files: list[tuple[str, Path, str]] = []
        self._read()
        self._sections = {page.path for page in self.pages.values() if page.stem == "_index"}

    def _read(self) -> None:
        config, found = self._config, []
        for name, file, language in config.files("content"):
            folder, base = posixpath.split(f"/{name}")
            stem, suffix = posixpath.splitext(base)
            settings = page_settings(text_if_any(file))[0] if suffix in _CONTENT else None
            if stem.startswith("_content") and suffix == ".gotmpl":
                self.adapted.append(folder)
            elif base.startswith((".", "#")) or self._is_ignored(file):
                self.unpublished.add(file)
            elif suffix not in _CONTENT or (settings is None and suffix in (".html", ".htm")):
                self.resources.setdefault(f"/{name}".lower(), file)
                self._files.append((f"/{name}", file, language or config.language))
            else:
                plain, _, marked = stem.rpartition(".")
                if marked.lower() in (*config.languages, config.language) and plain:
                    stem, language = plain, marked.lower()
                found.append(Page(file, normal_path(f"{folder}/"), stem, language or config.language, settings or {}))
        leaves = {page.folder for page in found if page.stem == "index"} - {"/"}
        hidden = {page.folder for page in found if any(map(_hides_pages, listed(page.settings.get("cascade"))))}
        for page in found:
            is_resource = page.stem != "index" and not leaves.isdisjoint(_folders_above(page.folder))
            inherits = not {"build", "_build"} & page.settings.keys()
            is_hidden = _hides_pages(page.settings) or (inherits and not hidden.isdisjoint(_folders_above(page.folder)))
            is_draft = page.settings.get("draft") in (True, "true") and not config.get("builddrafts")
            if is_resource or is_draft or is_hidden:
                self.unpublished.add(page.file)
            if not (is_resource or is_draft):
                self.pages.setdefault(page.file, page)
                self.by_path[path_key(page.path)].setdefault(page.language, page.file)
                self.lists.update(self._lists_with(page))

    def _is_ignored(self, file: Path) -> bool:
        with suppress(re.error):
            return any(re.search(str(each), file.as_posix()) for each in listed(self._config.get("ignorefiles")))
        return False

    def _lists_with(self, page: Page) -> Iterator[str]:
        yield path_key("/".join(page.folder.split("/")[:2]))
        taxonomies = self._config.for_language(page.language, "taxonomies")
        for name in ("tags", "categories") if taxonomies is None else map(str, table(taxonomies).values()):
            yield f"/{name}"
            terms = page.settings.get(name) or table(page.settings.get("params")).get(name)
            yield from (self._cleaned(f"/{name}/{term}") for term in listed(terms))

    def add_routes(self, routes: Routes) -> None:
        config, bundles = self._config, defaultdict(list)
        for page in self.pages.values():
            url = self._url(page)
            if ANYTHING in url:
                routes.doubt_like(url, "a page's address may depend on what only Hugo knows, such as its date")
                continue
            if page.file not in self.unpublished:
                routes.add(url, page.file)
            if page.stem in ("index", "_index"):
                bundles[page.folder].append(url.removesuffix(".html"))
        for page in self.pages.values():
            above = posixpath.dirname((routes.url_of(page.file) or "").rstrip("/"))
            for alias in map(str, listed(page.settings.get("aliases"))):
                for top in ("", config.prefix(page.language)) if alias.startswith("/") else (above,):
                    routes.add_alias(normal_path(f"{top}/{alias}"), page.file)
        for name, file, language in self._files:
            if folder := next((each for each in _folders_above(name) if each in bundles), None):
                for url in bundles[folder]:
                    routes.add(normal_path(f"{url}/{name.removeprefix(folder)}"), file)
            folder, base = posixpath.split(name)
            for path in (name, f"{self._cleaned(folder)}/{base}"):  # versions differ on the folder's case
                routes.add(normal_path(config.prefix(language) + path), file)
        for prefix in {"/", *map(config.prefix, (config.language, *config.languages))}:
            routes.generated |= {normal_path(prefix + self._cleaned(path)).rstrip("/") for path in self.lists}
            for folder in self.adapted:
                routes.doubt_below(normal_path(prefix + folder.lower()), "a content adapter makes the pages there")

    def _url(self, page: Page) -> str:
        config, prefix = self._config, self._config.prefix(page.language)
        if own := str(page.settings.get("url") or ""):
            url = self._expanded(own if own.startswith("/") else prefix + own, page)
            return normal_path(url if "." in posixpath.basename(url) else f"{url}/")
        section = page.folder.split("/")[1].lower()
        permalinks = config.for_language(page.language, "permalinks")
        if isinstance(permalinks, list):  # whose targets are patterns
            return prefix + ANYTHING
        is_list, patterns = page.stem == "_index" or not page.path, table(permalinks)
        pattern = table(patterns.get("section" if is_list else "page")).get(section or "/")
        if isinstance(pattern := pattern or (None if is_list else patterns.get(section or "/")), str):
            path = self._expanded(pattern, page)
        elif not is_list and page.settings.get("slug"):
            path = f"{posixpath.dirname(page.path)}/{page.settings['slug']}"
        else:
            path = page.path or "/"
            path = path if is_list else f"{posixpath.dirname(path)}/{self._name(page)}"
        url, ugly = normal_path(prefix + self._cleaned(path)).rstrip("/"), config.get("uglyurls")
        is_ugly = not is_list and (table(ugly).get(section) or ugly is True)
        return url if url.endswith(".html") else f"{url}.html" if is_ugly else f"{url}/"

    def _name(self, page: Page) -> str:
        name = posixpath.basename(page.path)
        return _DATE.sub("", name, count=1) if ":filename" in str(self._config.get("frontmatter")) else name

    def _expanded(self, pattern: str, page: Page) -> str:
        settings, name = page.settings, posixpath.basename(page.path)
        above = reversed(list(_folders_above(page.folder))[:-1])
        sections = [each.split("/")[-2] for each in above if each.count("/") == 2 or each[:-1] in self._sections]
        title, slug = str(settings.get("title") or ""), str(settings.get("slug") or "")
        values = {"section": "".join(sections[:1]), "sections": "/".join(sections), "title": title}
        values["slug"] = slug or (self._name(page) if self._name(page) != name else title)
        values |= dict.fromkeys(("filename", "contentbasename"), "" if page.stem == "_index" else name)
        values |= dict.fromkeys(("slugorfilename", "slugorcontentbasename"), slug or values["filename"])
        if date := _DATE.match(str(settings.get("date") or settings.get("publishdate") or name)):
            year, month, day = date.groups()
            values |= {"year": year, "month": month, "day": day, "monthname": calendar.month_name[int(month)]}

        def value(token: re.Match[str]) -> str:
            if token[2] is None:
                return self._cleaned(values.get(token[1], ANYTHING))
            if token[1] == "sections" and (cut := re.fullmatch(r"(\d*):(\d*|last)", token[2])):
                end = -1 if cut[2] == "last" else int(cut[2] or len(sections))
                return self._cleaned("/".join(sections[int(cut[1] or 0) : end]))
            return ANYTHING

        return _TOKEN.sub(value, pattern)

    def _cleaned(self, path: str) -> str:
        if self._config.get("removepathaccents"):
            path = "".join(c for c in unicodedata.normalize("NFD", path) if not unicodedata.combining(c))
        return urlized(path) if self._config.get("disablepathtolower") else urlized(path).lower()


def urlized(path: str) -> str:
    """Drop what Hugo does not allow in an address, and put hyphens for spaces."""
    kept = (c for c in path if c in f"./_#+~-@ {ANYTHING}" or unicodedata.category(c)[0] in "LMN")
    return re.sub(r" *- *| +", "-", "".join(kept).strip())


def path_key(path: str) -> str:
    """Return the form in which `ref` compares paths."""
    stem, suffix = posixpath.splitext(path := normal_path(path).lower().replace(" ", "-").rstrip("/"))
    return re.sub(r"/_?index$", "", stem if suffix in _CONTENT else path)


def page_settings(text: str) -> tuple[dict[str, Any] | None, str]:
    """Return a page's front matter, which may also be JSON, and the page with that blanked."""
    if re.match(r'\{\s*"', text):
        with suppress(ValueError, RecursionError):
            settings, end = json.JSONDecoder().raw_decode(text)
            return lower_keys(settings), blanked(text[:end]) + text[end:]
    settings, body = settings_and_body(text)
    return lower_keys(settings), body


def _hides_pages(settings: Any) -> bool:
    """Tell whether front matter, or a cascade that is for all pages, says not to render them."""
    settings = table(settings)
    build = table(settings.get("build") or settings.get("_build"))
    is_for_all = not (settings.get("target") or settings.get("_target"))
    return is_for_all and (bool(settings.get("headless")) or build.get("render") in ("never", False))


def _folders_above(path: str) -> Iterator[str]:
    """Yield `/a/b/`, `/a/` and `/` for `/a/b/` or `/a/b/c`."""
    return (path[: found.end()] for found in reversed(list(re.finditer("/", path))))
