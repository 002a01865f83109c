"""What `docusaurus.config.js` says about where content is, and where it is published."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from squeal.apps.check.disk import absolute, is_folder, text_if_any, text_of
from squeal.apps.check.generators.common.config import listed, table, table_at
from squeal.apps.check.generators.common.urlmap import normal_path
from squeal.formats.javascript import SPREAD, Computed, Script

_DEFAULTS = {"docs": ("docs", "docs"), "blog": ("blog", "blog"), "pages": ("src/pages", "")}  # the folder and route
_CONTENT_PLUGIN = re.compile(r"(?:^|[/-])content-(docs|blog|pages)$")
_MAKES_NO_PAGES = re.compile(
    r"classic$|client-redirects|google|gtag|analytics|sitemap|pwa|ideal-image|svgr|debug|rsdoctor|cascade-layers"
    r"|mermaid|codeblock|search|sass|less$|tailwind|postcss|zoom|posthog|plausible|matomo|segment|hotjar|sentry"
).search


class Plugin(NamedTuple):
    name: str  # empty for one that the configuration defines
    options: dict[str, Any]


class Content(NamedTuple):
    """A folder of pages: one version of some docs, a blog or `src/pages`, in one language."""

    kind: str
    folder: Path
    route: str  # with a slash at each end, and without the locale
    options: dict[str, Any]
    sidebars: Path | None = None
    locale: str = ""
    original: Path | None = None  # the folder that it translates


class Config:
    def __init__(self, path: Path) -> None:
        self.site = path.parent
        script = Script(text_of(path))
        candidates = (each for key in ("baseUrl", "presets", "plugins", "title") for each in script.objects_with(key))
        self.settings = settings = next(candidates, {SPREAD: Computed("")})
        self.base = normal_path(_text(settings.get("baseUrl"), "") + "/")
        self.trailing_slash = settings.get("trailingSlash")
        self.markdown = table(settings.get("markdown"))
        folders = [name for name in listed(settings.get("staticDirectories")) if isinstance(name, str)]
        self.static = [absolute(self.site / name) for name in folders or ["static"]]
        declared = [name for name in listed(table(settings.get("i18n")).get("locales")) if isinstance(name, str)]
        self.locales = sorted({*declared, *(folder.name for folder in self.site.glob("i18n/*/"))})
        self.absent_versions: list[str] = []  # which a package of the sources may leave out
        self.plugins = [_plugin(each) for key in ("plugins", "themes") for each in listed(settings.get(key)) if each]
        self._presets = [_plugin(each) for each in listed(settings.get("presets")) if each]
        self.contents = [each for kind, options in self._instances() for each in self._contents(kind, options)]

    def extensions(self) -> list[Plugin]:
        """List the plug-ins, themes and presets that may make pages of their own."""
        others = (each for each in (*self.plugins, *self._presets) if not _CONTENT_PLUGIN.search(each.name))
        return [each for each in others if not _MAKES_NO_PAGES(each.name)]

    def is_computed(self) -> bool:
        """Tell whether code decides some addresses."""
        tables = (self.settings, *(content.options for content in self.contents))
        keys = (SPREAD, "baseUrl", "routeBasePath", "path", "staticDirectories", "numberPrefixParser")
        return any(isinstance(each.get(key), Computed) for each in tables for key in keys)

    def _instances(self) -> Iterator[tuple[str, dict[str, Any]]]:
        own = [(found[1], each.options) for each in self.plugins if (found := _CONTENT_PLUGIN.search(each.name))]
        yield from own
        preset = next((each.options for each in self._presets if each.options.keys() & {*_DEFAULTS, SPREAD}), {})
        for kind in _DEFAULTS:
            options = preset.get(kind, {SPREAD: preset[SPREAD]} if SPREAD in preset else {})
            if options is not False and not any(kind == other and "id" not in given for other, given in own):
                yield kind, options if isinstance(options, dict) else {SPREAD: options}

    def _contents(self, kind: str, options: dict[str, Any]) -> Iterator[Content]:
        default_folder, default_route = _DEFAULTS[kind]
        folder = absolute(self.site / _text(options.get("path"), default_folder))
        if kind == "docs" and not isinstance(options.get("path"), str) and not is_folder(folder):
            folder = self.site.parent / "docs"
        route = normal_path(_text(options.get("routeBasePath"), default_route) + "/")
        instance = _text(options.get("id"), "default")
        content = Content(kind, folder, route, options)
        translations = f"docusaurus-plugin-content-{kind}" + f"-{instance}" * (instance != "default")
        for version, each in self._versions(content, instance) if kind == "docs" else [("", content)]:
            yield each
            for locale in self.locales:
                if is_folder(translated := self.site / "i18n" / locale / translations / version):
                    yield each._replace(folder=translated, locale=locale, original=each.folder)

    def _versions(self, docs: Content, instance: str) -> Iterator[tuple[str, Content]]:
        """Yield each version with the name of its folder. The latest release has the plain route."""
        options, prefix = docs.options, f"{instance}_" * (instance != "default")
        names = re.findall(r'"([^"]+)"', text_if_any(self.site / f"{prefix}versions.json"))
        places = {name: self.site / f"{prefix}versioned_docs" / f"version-{name}" for name in names}
        folders = {name: folder for name, folder in places.items() if is_folder(folder)}
        self.absent_versions += (name for name in names if name not in folders)
        only = options.get("onlyIncludeVersions")
        is_limited = isinstance(only, list) and all(isinstance(name, str) for name in only)
        built = [name for name in folders if not is_limited or name in listed(only)]
        is_versioned = built and options.get("disableVersioning") is not True
        last = _text(options.get("lastVersion"), built[0] if is_versioned else "current")
        for name, folder in {"current": docs.folder, **folders}.items():
            usual = "" if name == last else "next" if name == "current" else name
            path = _text(table_at(options, "versions", name).get("path"), usual)
            version = docs._replace(folder=folder, route=normal_path(f"{docs.route}{path}/"))
            if name == "current":
                sidebars = self.site / _text(options.get("sidebarPath"), "sidebars.js")
                yield name, version._replace(sidebars=sidebars)
            else:
                sidebars = self.site / f"{prefix}versioned_sidebars" / f"version-{name}-sidebars.json"
                yield folder.name, version._replace(sidebars=sidebars)


def _plugin(entry: Any) -> Plugin:
    parts: list[Any] = [*listed(entry), {}, {}]
    name, options = parts[:2]
    return Plugin(_text(name, ""), options if isinstance(options, dict) else {SPREAD: options})


def _text(value: Any, default: str) -> str:
    return value if isinstance(value, str) else default
