"""Read `zensical.toml`. Zensical succeeds MkDocs, and has the same settings in a `[project]` table."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from squeal.apps.check.generators.common.config import read_config, table
from squeal.document.occurrences import Lines, Occurrence

# Those of the default extensions that bear on links or anchors.
_DEFAULT_EXTENSIONS = ["attr_list", "footnotes", "pymdownx.emoji", "pymdownx.inlinehilite", "pymdownx.smartsymbols"]
_PACKAGES = ("markdown", "markdown.extensions", "pymdownx", "pymdownx.blocks", "zensical", "zensical.extensions")
_COMMENT_OR_STRING = re.compile(
    r"""#.*|(?s:"{3}.*?"{3}|'{3}.*?'{3})|(?P<string>"(?:\\.|[^"\\\n])*+"|'[^'\n]*+')(?P<is_key>[ \t]*=)?"""
)


def read_zensical(config: Path) -> dict[str, Any]:
    """Return the settings as `mkdocs.yml` would give them."""
    whole = read_config(config)
    values = table(whole.get("project", whole))
    extensions = values.get("markdown_extensions", _DEFAULT_EXTENSIONS)
    return values | {
        "theme": {"name": "material"} | table(values.get("theme")),
        "markdown_extensions": dict(_dotted(extensions, "")) if isinstance(extensions, dict) else extensions,
    }


def places_of(wanted: Collection[str], source: str) -> Iterator[Occurrence]:
    """Find where some values are written, which the TOML parser does not tell."""
    lines = Lines(source)
    for found in _COMMENT_OR_STRING.finditer(source):
        if found["string"] and not found["is_key"] and (value := found["string"][1:-1]) in wanted:
            yield lines.occurrence(value, (found.start() + 1, found.end() - 1), "verbatim", kind="setting")


def _dotted(extensions: dict[str, Any], prefix: str) -> Iterator[tuple[str, object]]:
    """TOML takes the dots in a name such as `pymdownx.snippets` for nested tables."""
    for key, options in extensions.items():
        if prefix + key in _PACKAGES:
            yield from _dotted(table(options), f"{prefix}{key}.")
        else:
            yield prefix + key, options
