"""The rules by which site generators turn files into pages. `base.Generator` says what each must provide."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from squeal.apps.check.generators.base import Generator

# The class of each, in the module of that name. Where two claim a file from one folder, the earlier has it.
GENERATORS: dict[str, str] = {
    # Documentation tools
    "mkdocs": "MkDocs",
    "mdbook": "MdBook",
    "sphinx": "Sphinx",
    # General site builders
    "docusaurus": "Docusaurus",
    "hugo": "Hugo",
    "jekyll": "Jekyll",
}
CHOICES = (*GENERATORS, "github", "none")  # the last two both turn recognition off


def generator_named(name: str) -> type[Generator]:
    generator: type[Generator] = getattr(import_module(f"{__name__}.{name}"), GENERATORS[name])
    return generator
