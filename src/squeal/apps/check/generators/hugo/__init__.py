"""The rules of Hugo."""

from squeal.apps.check.generators.hugo.rules import Hugo

__all__ = ["Hugo"]
