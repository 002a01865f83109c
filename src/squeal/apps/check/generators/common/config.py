"""Read a project's configuration and a page's front matter as data. Nothing in them is run."""

from __future__ import annotations

import json
import re
import tomllib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from squeal.apps.check.disk import text_if_any, text_of
from squeal.errors import DataError
from squeal.formats.markup.front_matter import IN_SITE_BUILDERS, split_front_matter

if TYPE_CHECKING:
    import yaml


def read_config(path: Path, text: str | None = None) -> dict[str, Any]:
    """Read a file, or `text` in its place, by its suffix. Raises DataError unless it is a table of settings."""
    try:
        return _settings(text_of(path) if text is None else text, path.suffix)
    except ValueError as error:
        raise DataError(f"cannot read {path}: {error}") from None


def parse_front_matter(block: str) -> dict[str, Any]:
    """Read YAML between `---` or TOML between `+++`. Faulty front matter counts as empty."""
    with suppress(ValueError):
        return _settings(block[3:-3], ".toml" if block.startswith("+") else ".yaml")
    return {}


def settings_and_body(text: str) -> tuple[dict[str, Any] | None, str]:
    """Return a page's front matter, or None if it has none, and the page with that blanked."""
    block, body = split_front_matter(text, IN_SITE_BUILDERS)
    return parse_front_matter(block.lstrip()) if block else None, body


def settings_of(page: Path) -> dict[str, Any]:
    return settings_and_body(text_if_any(page))[0] or {}


def table(value: Any) -> dict[str, Any]:
    """Return a setting that should be a table, or else an empty one."""
    return value if isinstance(value, dict) else {}


def listed(value: Any) -> list[Any]:
    """Return a setting that may be one value or several."""
    return value if isinstance(value, list) else [] if value is None else [value]


def table_at(settings: Any, *keys: str) -> dict[str, Any]:
    """Return the table to which some keys lead, or else an empty one."""
    for key in keys:
        settings = table(settings).get(key)
    return table(settings)


def merged(settings: dict[str, Any], overrides: dict[str, Any]) -> dict[str, Any]:
    """Return the settings with others laid over them. Tables are merged in turn, and other values are replaced."""
    shared = (key for key in overrides if isinstance(settings.get(key), dict) and isinstance(overrides[key], dict))
    return settings | overrides | {key: merged(settings[key], overrides[key]) for key in shared}


def _settings(text: str, suffix: str) -> dict[str, Any]:
    settings = {".toml": tomllib.loads, ".json": json.loads}.get(suffix, _parse_yaml)(text) or {}
    if not isinstance(settings, dict):
        raise ValueError("it is not a table of settings")
    return settings


def _parse_yaml(text: str) -> Any:
    """Read YAML, or raise ValueError. A value with a tag of the project's own, such as `!ENV`, is read without it."""
    import yaml

    try:
        # YAML allows a tab between the words of a line, but PyYAML does not.
        return yaml.load(re.sub(r"(?<=\S) *\t[ \t]*", " ", text), _lenient_loader())
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(" ".join(str(error).split())) from None


@cache
def _lenient_loader() -> type[yaml.SafeLoader]:
    import yaml

    def untagged(loader: yaml.SafeLoader, _: str, node: yaml.Node) -> object:
        if isinstance(node, yaml.MappingNode):
            return loader.construct_mapping(node, deep=True)
        return loader.construct_sequence(node, deep=True) if isinstance(node, yaml.SequenceNode) else node.value

    class Loader(yaml.SafeLoader):
        pass

    Loader.add_multi_constructor("", untagged)
    Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)  # a date may be impossible
    return Loader
