"""The article of an HTML page."""

from __future__ import annotations

from functools import cached_property

from turbohtml import Element

from squeal.document.article import Article, Section
from squeal.document.article.content import main_content
from squeal.document.article.sections import split
from squeal.document.base import Document
from squeal.document.decoding import Tree
from squeal.document.markdown import to_markdown
from squeal.document.references import Resolver
from squeal.document.visible import lines


class HtmlArticle(Article):
    def __init__(self, document: Document, tree: Tree, resolver: Resolver) -> None:
        super().__init__(document)
        self._tree = tree
        self._resolver = resolver

    @cached_property
    def content(self) -> Element:
        """A copy of the page's body without its frame. Every part shares it, so it must not be changed."""
        return main_content(self._tree)

    @cached_property
    def text(self) -> str:
        return "\n".join(lines(self.content))

    @cached_property
    def markdown(self) -> str:
        return to_markdown(self.content, self._resolver)

    @cached_property
    def sections(self) -> list[Section]:
        return split(self.content, self._tree, self._resolver)
