"""A Hugo site's settings, and the folders that it and its themes provide."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from squeal.apps.check.disk import absolute, is_file, is_folder, published_files
from squeal.apps.check.generators.common.config import listed, merged, read_config, table, table_at
from squeal.apps.check.generators.common.urlmap import normal_path
from squeal.errors import DataError

_SUFFIXES = (".toml", ".yaml", ".yml", ".json")
_OWN_NAMES, _GENERAL_NAMES = ([stem + suffix for suffix in _SUFFIXES] for stem in ("hugo", "config"))
_USUAL_FOLDERS = {"content", "layouts", "archetypes", "themes"}
_USUAL_SETTINGS = {"baseurl", "title", "theme", "module", "contentdir", "languagecode", "languages"}


class Mount(NamedTuple):
    source: Path
    target: str  # such as `content` or `static/img`
    language: str = ""


def config_in(folder: Path, names: Collection[str]) -> Path | None:
    """Find a site's configuration. Many tools have a `config.toml`, so that must look like Hugo's."""
    if folder.parent.name == "config":
        return None
    if own := next((name for name in _OWN_NAMES if name in names), None):
        return folder / own
    if _USUAL_FOLDERS.isdisjoint(names):
        return None
    in_folder = (folder / "config" / "_default" / name for name in _OWN_NAMES + _GENERAL_NAMES)
    if "config" in names and any(map(is_file, in_folder)):
        return folder / "config"
    for name in filter(names.__contains__, _GENERAL_NAMES):
        with suppress(DataError):
            settings = lower_keys(read_config(folder / name))
            if _USUAL_SETTINGS & settings.keys() and "base_url" not in settings:  # which is Zola's
                return folder / name
    return None


class Config:
    def __init__(self, site: Path) -> None:
        self.site = site
        self._settings = _settings_in(site)
        address = str(self.get("baseurl") or "").rpartition("//")[2]
        self.base = normal_path(unquote(address.partition("/")[2]) + "/")
        self.language = str(self.get("defaultcontentlanguage") or "en").lower()
        self.languages = {name: table(each) for name, each in table(self.get("languages")).items()}
        self.absent_themes: list[str] = []  # and other modules, which Hugo would download
        self.mounts = [*self._own_mounts(), *self._imported(self._settings, set())]

    def get(self, path: str) -> Any:
        """Return a setting by its dotted path, in lower case."""
        *tables, key = path.split(".")
        return table_at(self._settings, *tables).get(key)

    def for_language(self, language: str, key: str) -> Any:
        return self.languages.get(language, {}).get(key, self.get(key))

    def prefix(self, language: str) -> str:
        """Return the path below which a language's pages are, with a slash at each end."""
        return "/" if language == self.language and not self.get("defaultcontentlanguageinsubdir") else f"/{language}/"

    def files(self, component: str) -> Iterator[tuple[str, Path, str]]:
        """Yield each file of `content`, `static`, `layouts` or `assets`: its path there, on disk, and its language."""
        for source, target, language in self.mounts:
            top, _, below = target.partition("/")
            if top == component:
                for name, file in [("", source)] if is_file(source) else published_files(source):
                    yield f"{below}/{name}".strip("/"), file, language

    def _own_mounts(self) -> Iterator[Mount]:
        mounts = list(_mounts(self.site, self.get("module.mounts")))
        yield from mounts
        for component in ("content", "static", "layouts", "assets"):
            if all(mount.target.partition("/")[0] != component for mount in mounts):
                key = f"{component if component in ('content', 'static') else component[:-1]}dir"
                own = {name: each[key] for name, each in self.languages.items() if key in each}
                if self.language not in own or component != "content":
                    own[""] = self.get(key) or component
                for language, folders in own.items():
                    yield from (Mount(absolute(self.site / str(each)), component, language) for each in listed(folders))

    def _imported(self, settings: dict[str, Any], seen: set[str]) -> Iterator[Mount]:
        imports = [table(each) for each in listed(table(settings.get("module")).get("imports"))]
        for module in (*({"path": name} for name in listed(settings.get("theme")) if name), *imports):
            if (name := str(module.get("path"))) in seen or module.get("disable"):
                continue
            seen.add(name)
            places = (absolute(self.site / str(top) / name) for top in ("_vendor", self.get("themesdir") or "themes"))
            if not (folder := next((place for place in places if is_folder(place) and any(place.iterdir())), None)):
                self.absent_themes.append(name)
                continue
            theirs = _settings_in(folder)
            mounts = list(_mounts(folder, module.get("mounts") or table(theirs.get("module")).get("mounts")))
            yield from mounts or (Mount(folder / each, each) for each in ("content", "static", "layouts", "assets"))
            yield from self._imported(theirs, seen)


def lower_keys(value: Any, depth: int = 8) -> Any:
    """Put the keys of nested tables in lower case, since Hugo ignores their case."""
    if isinstance(value, dict) and depth:
        return {str(key).lower(): lower_keys(each, depth - 1) for key, each in value.items()}
    return [lower_keys(each, depth - 1) for each in value] if isinstance(value, list) and depth else value


def _mounts(folder: Path, settings: Any) -> Iterator[Mount]:
    for mount in map(table, listed(settings)):
        languages = listed(mount.get("lang") or table_at(mount, "sites", "matrix").get("languages"))
        source, target = absolute(folder / str(mount.get("source"))), str(mount.get("target")).strip("/")
        yield Mount(source, target, str(languages[0]).lower() if len(languages) == 1 else "")


def _settings_in(folder: Path) -> dict[str, Any]:
    """Read the main file, then those of `config/` that a build for production would."""
    main = next(filter(is_file, (folder / name for name in _OWN_NAMES + _GENERAL_NAMES)), None)
    settings: dict[str, Any] = lower_keys(read_config(main)) if main else {}
    for environment in ("_default", "production"):
        for file in sorted(folder.glob(f"config/{environment}/*")):
            if file.suffix in _SUFFIXES and file.stem.partition(".")[0] not in ("menu", "menus", "params"):
                key, more = file.stem.lower(), lower_keys(read_config(file))
                settings = merged(settings, more if key in ("hugo", "config") or more.keys() == {key} else {key: more})
    return settings
