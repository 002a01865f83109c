"""Read `mkdocs.yml`: its settings, and the links in it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from squeal.apps.check.disk import absolute, text_of
from squeal.apps.check.generators.common.config import listed, merged, read_config, table
from squeal.apps.check.generators.mkdocs.zensical import places_of, read_zensical
from squeal.document.occurrences import Lines, Occurrence
from squeal.errors import DataError

if TYPE_CHECKING:
    import yaml

Options = dict[str, Any]


_PYTHON_NAME = re.compile(r"""!!python/name:([\w.]+)(?: +(?:''|""))?""")
_PATH_OF_URL = re.compile(r"(?:\w+:)?//[^/]*([^?#]*)")
_IS_FOR_A_PLUGIN = re.compile(r"^!|^\.\.\.|\*|\|").search  # an entry of `nav` that is not a path
# Extensions that come with another extension, or with Backstage's plug-in.
_BUNDLES = {
    "extra": ("attr_list", "footnotes"),
    "pymdownx.extra": ("attr_list", "footnotes"),
    "techdocs-core": ("attr_list", "pymdownx.snippets", "pymdownx.emoji"),
}


class Settings:
    """A project's settings, with those that it inherits. A value of the wrong type counts as absent."""

    def __init__(self, config: Path) -> None:
        self.folder = config.parent
        self.top = self.folder.parent if self.folder.name == ".config" else self.folder  # where the build is run
        self.is_zensical = config.suffix == ".toml"
        self.files: list[Path] = []  # the configuration, then those that it inherits from
        self.values = self._read(config)
        self.docs = absolute(self.folder / (text(self.values.get("docs_dir")) or "docs"))
        self.site = absolute(self.folder / (text(self.values.get("site_dir")) or "site"))
        self.directory_urls = _default(self.values.get("use_directory_urls")) is not False

        site_url = _PATH_OF_URL.match(text(self.values.get("site_url")))
        self.base = unquote(site_url[1]).rstrip("/") if site_url else ""
        self.base_is_certain = bool(site_url) and "version" not in table(self.values.get("extra"))

        theme = self.values.get("theme", "mkdocs")
        self.theme = text(table(theme).get("name") if isinstance(theme, dict) else theme)
        custom_dir = text(table(theme).get("custom_dir"))
        self.custom_dir = absolute(self.folder / custom_dir) if custom_dir else None

        validation = table(self.values.get("validation"))
        absolute_links = table(validation.get("links")).get("absolute_links", validation.get("absolute_links"))
        self.absolute_links_start_at_docs = absolute_links == "relative_to_docs"

        self.plugins = _plugins(self.values.get("plugins"))
        self.extensions = {
            name.removeprefix("markdown.extensions."): options
            for name, options in _named(self.values.get("markdown_extensions"))
        }
        for bundle in _BUNDLES.keys() & {*self.plugins, *self.extensions}:
            self.extensions = {name: {} for name in _BUNDLES[bundle]} | self.extensions

    def links(self, source: str) -> Iterator[Occurrence]:
        """Yield the entries of `nav`, the extra styles and scripts, and the targets of redirects."""
        if not self.is_zensical:
            return _links_in_yaml(source)
        scripts = [table(each).get("path", each) for each in listed(self.values.get("extra_javascript"))]
        redirects = self.plugins.get("redirects", {}).get("redirect_maps")
        values = texts([self.values.get("nav"), self.values.get("extra_css"), scripts, redirects])
        return places_of({value for value in values if not _IS_FOR_A_PLUGIN(value)}, source)

    def _read(self, config: Path) -> Options:
        if config in self.files:
            raise DataError(f"cannot read {config}: it inherits from itself")
        self.files.append(config)
        if self.is_zensical:
            return read_zensical(config)
        # The name of a function is in its tag, which would be lost.
        values = read_config(config, _PYTHON_NAME.sub(r"\1", text_of(config)))
        parent = text(values.get("INHERIT"))
        return merged(self._read(absolute(config.parent / parent)), values) if parent else values


def text(value: object) -> str:
    return found if isinstance(found := _default(value), str) else ""


def texts(value: object) -> list[str]:
    """Return all the strings in a value, however they are nested. The keys of tables are left out."""
    if isinstance(value, dict | list):
        return [each for item in (value.values() if isinstance(value, dict) else value) for each in texts(item)]
    return [value] if isinstance(value, str) else []


def _links_in_yaml(source: str) -> Iterator[Occurrence]:
    import yaml

    lines = Lines(source)
    for keys, node in _scalars(yaml.compose(source, yaml.SafeLoader), (), set()):
        is_asset = keys in (("extra_css",), ("extra_javascript",), ("extra_javascript", "path"))
        if not (is_asset or keys[:1] == ("nav",) or "redirect_maps" in keys) or not node.tag.endswith(":str"):
            continue
        start = source.find(node.value, node.start_mark.index, node.end_mark.index)
        if start >= 0 and not _IS_FOR_A_PLUGIN(node.value):
            yield lines.occurrence(node.value, (start, start + len(node.value)), "verbatim", kind="setting")


def _scalars(
    node: yaml.Node | None, keys: tuple[str, ...], seen: set[int]
) -> Iterator[tuple[tuple[str, ...], yaml.Node]]:
    """Yield each value with the keys that lead to it."""
    import yaml

    if node is None or id(node) in seen or node.tag.startswith("!"):
        return
    seen.add(id(node))
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            yield from _scalars(value, (*keys, str(key.value)), seen)
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from _scalars(item, keys, seen)
    else:
        yield keys, node


def _default(value: object) -> object:
    """Take the default of `!ENV [NAME, default]`."""
    return value[-1] if isinstance(value, list) and value else value


def _named(entries: object) -> Iterator[tuple[str, Options]]:
    """Read plug-ins or extensions, which are listed by name, with or without options, or given as a table."""
    for entry in entries if isinstance(entries, list) else [table(entries)]:
        for name, options in entry.items() if isinstance(entry, dict) else [(entry, None)]:
            yield str(name), table(options)


def _plugins(entries: object) -> dict[str, Options]:
    plugins: dict[str, Options] = {}
    for name, options in _named(entries):
        name = name.removeprefix("material/")
        if name == "group":
            plugins |= _plugins(options.get("plugins"))
        elif name in plugins:  # a second blog, say
            plugins[f"{name} {len(plugins)}"] = options
        else:
            plugins[name] = options
    return plugins
