"""The rules by which site generators turn files into pages. `base.Generator` says what each must provide."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from squeal.apps.check.generators.base import Generator


class Registration(NamedTuple):
    """What is known of a generator without importing it, which is done only when one of its `configs` is seen."""

    class_name: str
    configs: tuple[str, ...]  # the names that its configuration may have, the preferred one first
    may_be_beside_pages: bool = False  # as `website/` is beside `docs/`
    also_in: tuple[str, ...] = ()  # the folders of a project in which its configuration may be kept


_DOCUSAURUS = tuple(f"docusaurus.config.{suffix}" for suffix in ("ts", "mts", "cts", "js", "mjs", "cjs"))
_HUGO = tuple(f"{stem}.{suffix}" for stem in ("hugo", "config") for suffix in ("toml", "yaml", "yml", "json"))

# The key is the name of a module here. Where two generators claim a file from one folder, the earlier has it.
GENERATORS = {
    "mkdocs": Registration("MkDocs", ("mkdocs.yml", "mkdocs.yaml", "zensical.toml"), also_in=(".config",)),
    "mdbook": Registration("MdBook", ("book.toml",)),
    "sphinx": Registration("Sphinx", ("conf.py",)),
    "docusaurus": Registration("Docusaurus", _DOCUSAURUS, may_be_beside_pages=True),
    "hugo": Registration("Hugo", (*_HUGO, "config"), may_be_beside_pages=True),
    "jekyll": Registration("Jekyll", ("_config.yml", "_config.yaml", "_config.toml")),
}
CHOICES = (*GENERATORS, "github", "none")  # the last two both turn recognition off


def load_generator(name: str) -> type[Generator]:
    generator: type[Generator] = getattr(import_module(f"{__name__}.{name}"), GENERATORS[name].class_name)
    return generator
