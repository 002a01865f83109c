"""Read a project's configuration and a page's front matter as data. Nothing in them is run."""

from __future__ import annotations

import json
import tomllib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from squeal.apps.check.generators.base import text_of
from squeal.errors import DataError

if TYPE_CHECKING:
    import yaml


def read_config(path: Path) -> dict[str, Any]:
    """Read TOML, JSON or YAML, by the file's suffix. Raises DataError unless it is a table of settings."""
    try:
        return _settings(text_of(path), path.suffix)
    except ValueError as error:
        raise DataError(f"cannot read {path}: {error}") from None


def front_matter(block: str) -> dict[str, Any]:
    """Read `Markdown.front_matter`, which is YAML between `---` or TOML between `+++`. A faulty one is empty."""
    with suppress(ValueError):
        return _settings(block[3:-3], ".toml" if block.startswith("+") else ".yaml")
    return {}


def parse_yaml(text: str) -> Any:
    """Read YAML, or raise ValueError. A value with a tag of the project's own, such as `!ENV`, is read without it."""
    import yaml

    try:
        return yaml.load(text, _lenient_loader())
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(" ".join(str(error).split())) from None


def _settings(text: str, suffix: str) -> dict[str, Any]:
    settings = {".toml": tomllib.loads, ".json": json.loads}.get(suffix, parse_yaml)(text) or {}
    if not isinstance(settings, dict):
        raise ValueError("it is not a table of settings")
    return settings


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
