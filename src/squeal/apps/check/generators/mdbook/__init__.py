"""The rules of mdBook, in versions 0.4 and 0.5."""

from squeal.apps.check.generators.mdbook.rules import MdBook

__all__ = ["MdBook"]
