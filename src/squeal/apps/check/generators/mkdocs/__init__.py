"""The rules of MkDocs, with Material for MkDocs and the common plug-ins."""

from squeal.apps.check.generators.mkdocs.rules import MkDocs

__all__ = ["MkDocs"]
