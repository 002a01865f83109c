"""The rules of Jekyll, and of GitHub Pages, which builds with it."""

from squeal.apps.check.generators.jekyll.rules import Jekyll

__all__ = ["Jekyll"]
