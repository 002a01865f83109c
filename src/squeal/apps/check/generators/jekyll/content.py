"""The files that Jekyll publishes, and the address of each."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from squeal.apps.check.disk import is_file, text_if_any
from squeal.apps.check.generators.common.config import listed, settings_and_body
from squeal.apps.check.generators.common.routes import Routes
from squeal.apps.check.generators.common.urlmap import normal_path
from squeal.apps.check.generators.jekyll.config import Config
from squeal.formats.markup.slugs import hyphenated
from squeal.formats.markup.templates import ANYTHING

_STYLES = {
    "date": "/:categories/:year/:month/:day/:title:output_ext",
    "pretty": "/:categories/:year/:month/:day/:title/",
    "ordinal": "/:categories/:year/:y_day/:title:output_ext",
    "weekdate": "/:categories/:year/W:week/:short_day/:title:output_ext",
    "none": "/:categories/:title:output_ext",
}
_CONVERTED = {".scss": ".css", ".sass": ".css", ".coffee": ".js"}
_MAY_BE_TEMPLATES = (".html", ".htm", ".xml", ".json", ".txt", ".css", ".js", *_CONVERTED)
_DATED = re.compile(r"(\d{4})-(\d\d?)-(\d\d?)(?:-(.*))?")
_DAY = re.compile(r"/\d{4}/\d\d?/\d\d?/")
_PLACEHOLDER = re.compile(r":(output_ext|[a-z]+_(?:day|month|year|categories)|[a-z]+)")


class Entry(NamedTuple):
    name: str  # its path in the source
    collection: str  # `pages` outside of any
    path: str  # within the collection
    settings: dict[str, Any] | None  # None for a file that is copied as it is
    has_front_matter: bool


class Content:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._collections_dir = str(config.settings.get("collections_dir") or "").strip("/")
        self.entries = {file: self._entry(name, file) for name, file in self._files()}

    def _files(self) -> Iterator[tuple[str, Path]]:
        source = self._config.source
        for parent, folders, names in os.walk(source):
            prefix = f"{Path(parent).relative_to(source).as_posix()}/".removeprefix("./")
            folders[:] = sorted(name for name in folders if self._is_read(prefix + name))
            yield from ((prefix + name, Path(parent, name)) for name in sorted(names) if self._is_read(prefix + name))

    def _is_read(self, name: str) -> bool:
        config, (folder, base) = self._config, posixpath.split(name)
        if config.is_excluded(name) or config.source / name == config.destination:
            return False
        is_collection = base == "_posts" or (folder == self._collections_dir and base[1:] in config.collections)
        is_special = base.startswith(("_", ".", "#")) or base.endswith("~")
        return not is_special or is_collection or name == self._collections_dir or config.is_included(name)

    def _entry(self, name: str, file: Path) -> Entry:
        config = self._config
        inner = name.removeprefix(f"{self._collections_dir}/")
        top, _, path = inner.partition("/")
        if "/_posts/" in f"/{inner}":
            collection, path = "posts", inner
        elif top.startswith("_") and top[1:] in config.collections:
            collection = top[1:]
        else:
            collection, path = "pages", name
        is_markdown = file.suffix in config.markdown
        own = settings_and_body(text_if_any(file))[0] if is_markdown or file.suffix in _MAY_BE_TEMPLATES else None
        is_optional = collection == "posts" or (collection == "pages" and config.uses("optional-front-matter"))
        if own is None and not (is_markdown and is_optional):
            return Entry(name, collection, path, None, False)
        return Entry(name, collection, path, config.defaults(inner, collection) | (own or {}), own is not None)

    def is_published(self, entry: Entry) -> bool:
        is_written = self._config.collections.get(entry.collection, {"output": True}).get("output")
        return bool(is_written) and (entry.settings or {}).get("published") is not False

    def add_routes(self, routes: Routes) -> None:
        published = {file: entry for file, entry in self.entries.items() if self.is_published(entry)}
        for file, entry in published.items():
            url = self._url(entry)
            if ANYTHING in url:
                routes.doubt_like(url, "a page's permalink has a part that only Jekyll knows")
                continue
            if self._is_readme_index(file, entry):
                routes.add(normal_path(posixpath.dirname(entry.name) + "/"), file)
            routes.add(url, file)
            if ":" in str((entry.settings or {}).get("date")) and _DAY.search(url):
                any_day = _DAY.sub(lambda _: r"/\d+/\d+/\d+/", re.escape(url.removesuffix(".html").rstrip("/")))
                routes.doubt(rf"{any_day}(?:/|\.html)?", "a post's day depends on the time zone of the build")
            if entry.settings is not None and not entry.has_front_matter:
                routes.add(f"/{entry.name}", file)  # the original is kept too
            if entry.settings is not None and not url.endswith(("/", ".html")):
                routes.add(f"{url}.html", file)
        for file, entry in published.items():
            for old in listed((entry.settings or {}).get("redirect_from")):
                routes.add_alias(normal_path(str(old)), file)
                routes.add_alias(normal_path(f"{old}.html"), file)

    def _is_readme_index(self, file: Path, entry: Entry) -> bool:
        if file.stem.lower() != "readme" or entry.has_front_matter or not self._config.uses("readme-index"):
            return False
        return not any(is_file(file.with_name(f"index{suffix}")) for suffix in (".html", *self._config.markdown))

    def _url(self, entry: Entry) -> str:
        config, (path, suffix) = self._config, posixpath.splitext(entry.path)
        if entry.settings is None and entry.collection == "pages":
            return f"/{entry.path}"
        settings, (folder, stem) = entry.settings or {}, posixpath.split(path)
        if entry.settings is not None:
            suffix = ".html" if suffix in config.markdown else _CONVERTED.get(suffix, suffix)
        style = _STYLES.get(config.permalink, config.permalink)
        ending = "/" if style.endswith("/") else ":output_ext" * style.endswith(":output_ext")
        values = {"output_ext": suffix, "collection": entry.collection, "basename": stem}
        if entry.collection == "pages":
            values["path"] = folder
            is_page = suffix in (".html", ".htm")
            usual = "/:path/" if is_page and stem == "index" else "/:path/:basename" + (ending if is_page else suffix)
        else:
            values |= {"path": path, **_document_values(entry, stem)}
            usual = style if entry.collection == "posts" else f"/:collection/:path{ending}"
            usual = str(config.collections[entry.collection].get("permalink") or usual)
            usual = _STYLES.get(usual, usual)
        if entry.settings is None:
            values |= {"name": "", "title": "", "output_ext": ""}
        template = str(settings.get("permalink") or usual)
        url = normal_path(unquote(_PLACEHOLDER.sub(lambda found: values.get(found[1], ANYTHING), template)))
        return url if entry.settings is not None else url.rstrip("/") + suffix


def _document_values(entry: Entry, stem: str) -> dict[str, str]:
    """Return the placeholders that a post, or another document of a collection, has for its permalink."""
    settings, dated = entry.settings or {}, _DATED.fullmatch(stem)
    slug = str(settings.get("slug") or (dated and dated[4]) or stem)
    folders = f"/{entry.path}".partition("/_posts/")[0].split("/") if entry.collection == "posts" else []
    given = settings.get("categories", settings.get("category"))
    categories = [*folders, *(given.split() if isinstance(given, str) and "categories" in settings else listed(given))]
    values = {
        "name": hyphenated(stem),
        "slug": hyphenated(slug),
        "title": re.sub(r"[^\w.~!$&'()+,;=@]+", "-", slug).strip("-"),
        "categories": "/".join(dict.fromkeys(str(each).lower() for each in categories)),
        "slugified_categories": "/".join(hyphenated(str(each)) for each in categories),
    }
    if date := _DATED.match(str(settings.get("date"))) or dated:
        year, month, day = date[1], int(date[2]), int(date[3])
        values |= {"year": year, "short_year": year[2:], "month": f"{month:02}", "day": f"{day:02}"}
        values |= {"i_month": str(month), "i_day": str(day)}
    return values
