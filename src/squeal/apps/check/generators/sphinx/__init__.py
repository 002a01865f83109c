"""Sphinx, with reStructuredText and MyST."""

from squeal.apps.check.generators.sphinx.project import Sphinx

__all__ = ["Sphinx"]
