"""The address of each page of a Docusaurus site."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from squeal.apps.check.disk import is_folder, published_files, text_if_any
from squeal.apps.check.generators.common.config import listed, read_config, settings_of, table
from squeal.apps.check.generators.common.routes import Routes
from squeal.apps.check.generators.common.urlmap import normal_path
from squeal.apps.check.generators.docusaurus.config import Config, Content, Plugin
from squeal.errors import DataError
from squeal.formats.javascript import Computed, Script
from squeal.formats.markup.slugs import github_slug, numbered

MARKDOWN = (".md", ".mdx")
SCRIPTS = (".js", ".jsx", ".ts", ".tsx")

_NUMBER_PREFIX = re.compile(r"^(?!\d+[-_.]\d)\d+\s*[-_.]+\s*(?=[^-_.\s])")  # but not a date or a version
_DATED = re.compile(r"(?P<folder>.*)(?P<date>\d{4}[-/]\d\d?[-/]\d\d?)[-/]?(?P<name>.*)")
_OUTPUT_OPTIONS = ("routeBasePath", "route", "out", "outDir", "outputDir")


def site_routes(config: Config) -> Routes:
    routes = Routes(config.contents[0].folder if config.contents else config.site, config.static[0])
    routes.generated |= {"", "/404.html", "/sitemap.xml", "/opensearch.xml", "/search"}
    for content in config.contents:
        _add_content(routes, config, content)
    for folder in config.static:
        for name, file in published_files(folder):
            routes.add(f"/{name}", file)
    for plugin in config.plugins:
        if "client-redirects" in plugin.name:
            _add_redirects(routes, plugin)
    for plugin in config.extensions():
        routes.why_more_pages = f"{described(plugin)} may make that page"
        if writes_api_docs(plugin):
            routes.doubt(r".*/api(?:/.*)?", routes.why_more_pages)
        for route in filter(lambda route: route.strip("./"), outputs_of(plugin.options)):
            routes.doubt_below(normal_path(route), routes.why_more_pages)
    for version in config.absent_versions:
        routes.doubt(f".*/(?:next|{re.escape(version)})(?:/.*)?", "the docs of a listed version are not here")
    if config.is_computed():
        routes.why_more_pages = "code in the configuration decides some addresses"
    return routes


def described(plugin: Plugin) -> str:
    return f"the plug-in {plugin.name}" if plugin.name else "a plug-in that the configuration defines"


def writes_api_docs(plugin: Plugin) -> bool:
    """Tell whether it documents code, and is left to do so in the usual place, a folder named `api`."""
    return bool(re.search("typedoc|api", plugin.name)) and not any(outputs_of(plugin.options))


def outputs_of(options: Any) -> Iterator[str]:
    """Yield the routes and folders that a plug-in's options say it writes to."""
    for key, value in options.items() if isinstance(options, dict) else enumerate(listed(options)):
        if isinstance(value, dict | list):
            yield from outputs_of(value)
        elif key in _OUTPUT_OPTIONS and isinstance(value, str):
            yield value


def is_partial(content: Content, name: str) -> bool:
    """Tell whether a file, by its path in the content's folder, is there only to be imported."""
    excluded = content.options.get("exclude")
    keeps_default = not isinstance(excluded, list) or any("_" in str(pattern) for pattern in excluded)
    return keeps_default and "/_" in f"/{name}"


def _add_content(routes: Routes, config: Config, content: Content) -> None:
    top = f"/{content.locale}{content.route}" if content.locale else content.route
    routes.add_folder(top, content.folder)
    slug_of = {"docs": _doc_slug, "blog": _post_slug, "pages": _page_slug}[content.kind]
    categories = []
    for name, file in published_files(content.folder):
        if file.stem == "_category_":
            with suppress(DataError):
                categories.append({"label": _NUMBER_PREFIX.sub("", file.parent.name), **read_config(file)})
        elif file.suffix in MARKDOWN + SCRIPTS * (content.kind == "pages") and not is_partial(content, name):
            url = normal_path(top + slug_of(name.removesuffix(file.suffix), settings_of(file), content.options))
            bare = url.rstrip("/")
            if isinstance(config.trailing_slash, bool):
                url = f"{bare}/" if config.trailing_slash else bare or "/"
            routes.add(url, file)
            if config.trailing_slash is False or any("fromExtensions" in each.options for each in config.plugins):
                routes.add(f"{bare}.html", file)
            if isinstance(content.options.get("lastVersion"), Computed):  # so any version may have the plain route
                routes.add(re.sub(r"/next(?=/)", "", url, count=1), file)
    if content.kind == "docs":
        _add_categories(routes, content, top, categories)
        routes.doubt_below(f"{top}tags", "Docusaurus generates the pages of tags")
    elif content.kind == "blog" and is_folder(content.folder):
        routes.generated |= {top.rstrip("/"), *(top + name for name in ("archive", "rss.xml", "atom.xml", "feed.json"))}
        routes.doubt(f"{re.escape(top)}(?:tags|authors|page)(?:/.*)?", "Docusaurus generates a blog's lists")


def _doc_slug(name: str, settings: dict[str, Any], options: dict[str, Any]) -> str:
    *folders, stem = name.split("/")
    is_index = stem.lower() in ("index", "readme", *(folder.lower() for folder in folders[-1:]))
    if settings.get("parse_number_prefixes") is not False and options.get("numberPrefixParser") is not False:
        *folders, stem = (_NUMBER_PREFIX.sub("", part) for part in (*folders, stem))
    slug = settings.get("slug") or ("" if is_index else settings.get("id", stem))
    return normal_path(posixpath.join("/", *folders, str(slug)))


def _post_slug(name: str, settings: dict[str, Any], _: dict[str, Any]) -> str:
    name = name.removesuffix("/index")
    if dated := _DATED.fullmatch(name):
        name = f"{dated['date'].replace('-', '/')}/{dated['folder']}{dated['name']}"
    return str(settings.get("slug") or name)


def _page_slug(name: str, settings: dict[str, Any], _: dict[str, Any]) -> str:
    return str(settings.get("slug") or re.sub(r"(?i)(^|/)index$", r"\1", name))


def _add_categories(routes: Routes, content: Content, top: str, categories: list[dict[str, Any]]) -> None:
    """Add the indexes that categories ask for, in `_category_.json` or in the sidebars."""
    sidebars = text_if_any(content.sidebars) if content.sidebars else ""
    labels = []
    for category in (*categories, *Script(sidebars).objects_with("link")):
        link = table(category.get("link"))
        if link.get("type") == "generated-index":
            if isinstance(slug := link.get("slug"), str):
                routes.generated.add(normal_path(top + slug).rstrip("/"))
            labels.append(category.get("label"))
    slugs = numbered(github_slug(label) for label in labels if isinstance(label, str))
    routes.generated |= {f"{top}category/{slug}" for slug in slugs}
    is_built_by_code = re.search(r"\brequire\(|\bimport\s+(?!type\b)|=>|\bfunction\b", sidebars)
    if is_built_by_code or "sidebarItemsGenerator" in content.options:
        routes.doubt_below(f"{top}category", "code makes the sidebars, and so the indexes of categories")


def _add_redirects(routes: Routes, plugin: Plugin) -> None:
    rules = listed(plugin.options.get("redirects"))
    for rule in map(table, rules):
        target = routes.source_of(str(rule.get("to")))
        for old in (each for each in listed(rule.get("from")) if isinstance(each, str)):
            if target:
                routes.add(old, target)
            else:
                routes.generated.add(old.rstrip("/"))
    code = [each for each in (*rules, *plugin.options.values()) if isinstance(each, Computed)]
    if code:
        routes.why_more_pages = "code in the configuration makes redirects"
        for old in re.findall(r"""["'`](/[^"'`]*)["'`]""", " ".join(each.code for each in code)):
            routes.doubt(re.escape(old.rstrip("/")) + "/?", routes.why_more_pages)
