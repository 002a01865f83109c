"""Sphinx, with reStructuredText and MyST."""

from squeal.apps.check.generators.sphinx.rules import Sphinx

__all__ = ["Sphinx"]
