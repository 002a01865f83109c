"""The article of an HTML page."""

from __future__ import annotations

from functools import cached_property

from turbohtml import Element

from squeal.document import directives
from squeal.document.article import Article, Section, markdown_of_section
from squeal.document.article.author import find_author
from squeal.document.article.image import find_image
from squeal.document.article.main_content import main_content
from squeal.document.article.published import find_published
from squeal.document.article.sections import split, split_at_terms
from squeal.document.article.stated import Stated
from squeal.document.article.surroundings import TextRun, runs_around
from squeal.document.article.title import Headline, find_headline
from squeal.document.base import Document
from squeal.document.decoding import Tree, live_elements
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

    @cached_property
    def plain_sections(self) -> list[Section]:
        return split(self.content, self._tree)

    @cached_property
    def finest_sections(self) -> list[Section]:
        return split_at_terms(self.content, self._tree)

    def markdown_at(self, fragment: str) -> str | None:
        return markdown_of_section(split_at_terms(self.content, self._tree, self._resolver), fragment)

    @cached_property
    def title(self) -> str | None:
        return self._headline.text

    @cached_property
    def author(self) -> str | None:
        return find_author(self._tree, self._stated, self._runs, is_dated=self.published is not None)

    @cached_property
    def published(self) -> str | None:
        return find_published(self._tree, self._stated, self._runs, self._document.url)

    @cached_property
    def image(self) -> str | None:
        return find_image(self._stated, lambda: self.content, self._resolver)

    @cached_property
    def _stated(self) -> Stated:
        return Stated(self._tree, self._document.url)

    @cached_property
    def _headline(self) -> Headline:
        # Asking the document for its title would read all its links too.
        page_title = directives.title(list(live_elements(self._tree, ("title",))))
        return find_headline(self._tree, self._stated, page_title)

    @cached_property
    def _runs(self) -> list[TextRun]:
        heading = self._headline.element
        return [] if heading is None else runs_around(heading)
