"""The rules of Docusaurus."""

from squeal.apps.check.generators.docusaurus.rules import Docusaurus

__all__ = ["Docusaurus"]
