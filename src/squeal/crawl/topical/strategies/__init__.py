"""The ways to choose a topical crawl's next pages. Only the names are here, so that the command line loads quickly."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from squeal.errors import one_of

if TYPE_CHECKING:
    from squeal.crawl.topical.strategies.base import Strategy

DEFAULT = "default"

_CLASSES = {
    "breadth-first": ("base", "BreadthFirst"),
    "best-first": ("base", "BestFirst"),
    "shark": ("base", "Shark"),
    "dom": ("base", "Dom"),
    "hub": ("base", "Hub"),
    "infospiders": ("infospiders", "InfoSpiders"),
    DEFAULT: ("default", "Default"),
}
STRATEGIES = tuple(_CLASSES)


def strategy_named(name: str) -> type[Strategy]:
    module, attribute = _CLASSES[one_of("strategy", name, STRATEGIES)]
    found: type[Strategy] = getattr(import_module(f"{__name__}.{module}"), attribute)
    return found
