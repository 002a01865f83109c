"""The reader of HTML. The parts of a page share its tree, and one that needs to change it works on a copy."""

from __future__ import annotations

from collections.abc import Container, Iterable
from copy import deepcopy
from functools import cached_property
from typing import Self

from turbohtml import Element

from squeal.document import cells, contexts, directives, elements, hidden, metadata, occurrences
from squeal.document.article import Article
from squeal.document.base import OF_ELEMENTS, Contexts, Document, Facts, Layout, LinkRow
from squeal.document.content import content_and_frame, own_content, read_layout, text_of
from squeal.document.decoding import Tree, parse_html
from squeal.document.flattening import take_text
from squeal.document.limits import within_limits
from squeal.document.links import read_links
from squeal.document.markup import MARKUP_TAGS, read_markup
from squeal.document.placeholders import has_empty_mount_point, is_bot_wall, needs_javascript
from squeal.document.plain import TextDocument, stated_encoding
from squeal.document.records import Listing
from squeal.document.references import Resolver
from squeal.document.resources import RESOURCE_TAGS, read_resources
from squeal.document.robots import robot_rules
from squeal.document.source import Source
from squeal.document.tables import Table
from squeal.document.visible import lines

_DESCRIPTIVE_TAGS = (*RESOURCE_TAGS, "base", "meta", "title", "template", *MARKUP_TAGS)


class HtmlDocument(TextDocument):
    _is_rendered = False

    can_hide_text = True

    @classmethod
    def from_response(cls, url: str, body: bytes, header_encoding: str | None) -> Self:
        # Only parsing settles the encoding. A crawl needs just the facts, so they use up this cheaper tree.
        tree = parse_html(body, header_encoding)
        document = cls(url, body, tree.encoding)
        document.facts = document._read_facts(tree)
        return document

    @cached_property
    def tree(self) -> Tree:
        return parse_html(self.body, self.encoding)

    @cached_property
    def _located_tree(self) -> Tree:
        """A tree that knows where each tag and attribute is written, which makes parsing a fifth dearer."""
        self.tree = parse_html(self.body, self.encoding, source_locations=True)  # so that only one is held
        return self.tree

    @cached_property
    def facts(self) -> Facts:
        # Templates must be cut out, and a copy of the tree would not know the lines of the links.
        return self._read_facts(parse_html(self.body, self.encoding) if self._has("template") else self.tree)

    @cached_property
    def title(self) -> str | None:
        return self.facts.title

    @cached_property
    def lang(self) -> str | None:
        return self.facts.lang

    @cached_property
    def links(self) -> list[LinkRow]:
        return self.facts.links

    @cached_property
    def text(self) -> str:
        # Scripts may show what is hidden, and a search of a page's words should not miss it.
        root = self._own_tree().root
        return "" if root is None else take_text(root, with_hidden=True)

    @cached_property
    def main_text(self) -> str:
        # A page that is all frame keeps it.
        return text_of(own_content(self._own_tree())) or self.text

    @cached_property
    def markdown(self) -> str:
        from squeal.document.markdown import to_markdown

        assert self.tree.root is not None
        return to_markdown(self.tree.root, self._resolver(self.tree))

    @cached_property
    def article(self) -> Article:
        from squeal.document.article.html import HtmlArticle

        return HtmlArticle(self, self.tree, self._resolver(self.tree))

    @cached_property
    def next_url(self) -> str | None:
        from squeal.document.pagers.next_link import next_url

        return next_url(self.tree, self.url, self._resolver(self.tree), self.warn)

    @cached_property
    def feed_urls(self) -> list[str]:
        from squeal.document.feeds.discovery import feed_urls

        return feed_urls(self.tree, self.url, self._resolver(self.tree))

    def lines(self) -> list[str]:
        return list(lines(self.tree, split_pre=True, with_hidden=True))

    def content_and_frame(self) -> tuple[str, str]:
        content, frame = content_and_frame(self._own_tree())
        return (content, frame) if content else (frame, "")

    def layout(self) -> Layout:
        layout = read_layout(self._own_tree())
        return layout if layout.main_text else Layout(self.text)

    def has_empty_mount_point(self) -> bool:
        return has_empty_mount_point(self.tree)

    def hidden_text(self) -> str:
        return "\n".join(lines(hidden.blank_visible_text(self._copy()), with_hidden=True))

    def link_contexts(self) -> Contexts:
        tree = self._copy()
        return contexts.read_contexts(tree, self._resolver(tree))

    def link_occurrences(self, for_repair: bool) -> occurrences.Scan:
        return occurrences.scan_tree(self._located_tree, self.contents, for_repair)

    def fragment_names(self) -> set[str]:
        return elements.fragment_names(self.tree)

    def cells(self) -> list[cells.CellRow]:
        return within_limits(cells.cell_rows(self._copy(), self.warn), self.warn) if self._has("table") else []

    def bare_headers(self) -> set[int]:
        return cells.bare_headers(self._copy()) if self._has("table") else set()

    def listing(self, selector: str | None = None, first: Document | None = None) -> Listing | None:
        from squeal.document.records.html import read_listing

        first_tree = first.tree if isinstance(first, HtmlDocument) else None
        return read_listing(self.tree, selector, self._resolver(self.tree), self.warn, first_tree)

    def tables(self) -> list[Table]:
        from squeal.document.html_tables import has_tables, read_tables

        return read_tables(self._copy(), self.warn) if has_tables(self.tree) else []

    def metadata(self) -> list[tuple[str, str, str]]:
        return within_limits(metadata.statements(self.tree, self.warn), self.warn)

    def entities(self) -> list[tuple[str, str | None, str]]:
        from squeal.document.entities import entity_rows

        return within_limits(entity_rows(self.tree, self._resolver(self.tree), self.warn), self.warn)

    def headings(self) -> list[tuple[str, int | None, int, str]]:
        return self._source.headings()

    def lists(self) -> list[tuple[str, int | None]]:
        return self._source.lists()

    def tags(self) -> list[tuple[str, int | None, int | None]]:
        return within_limits(self._source.tags(), self.warn)

    def attributes(self) -> list[tuple[int, str, str]]:
        return within_limits(elements.attribute_rows(self.tree, self.warn), self.warn)

    def select(self, selector: str, columns: Container[str] = OF_ELEMENTS) -> list[tuple[str, str, dict[str, str]]]:
        return within_limits(elements.select(self.tree, selector, columns), self.warn)

    @cached_property
    def _source(self) -> Source:
        return Source(self._located_tree, self.contents)

    def _has(self, tag: str) -> bool:
        return next(self.tree.iter_elements(tag), None) is not None

    def _own_tree(self) -> Tree:
        """Return a tree that may be changed. Unless a part has needed the shared one, this is the only parse."""
        return deepcopy(self.tree) if "tree" in vars(self) else parse_html(self.body, self.encoding)

    def _copy(self) -> Tree:
        """Return a tree that may be changed. It has no templates, whose contents a browser does not show."""
        tree = deepcopy(self.tree)
        return tree.remove("template") if self._has("template") else tree

    def _resolver(self, tree: Tree, bases: Iterable[Element] | None = None) -> Resolver:
        return Resolver(self.url, tree.iter_elements("base") if bases is None else bases, self.encoding)

    def _read_facts(self, tree: Tree) -> Facts:
        """Cut any templates out of `tree`, and return its facts."""
        assert tree.encoding is not None
        found = list(tree.iter_elements(_DESCRIPTIVE_TAGS))
        named: dict[str, list[Element]] = {tag: [] for tag in _DESCRIPTIVE_TAGS}
        for element in found:
            named[element.tag].append(element)
        if named["template"]:
            return self._read_facts(tree.remove("template"))

        resolver = self._resolver(tree, named["base"])
        links = read_links(tree, resolver)
        title = directives.title(named["title"])
        rules = robot_rules((meta.attr("name"), meta.attr("content")) for meta in named["meta"])
        refresh_url = directives.refresh_url(named["meta"], resolver, self.url)
        return Facts(
            encoding=tree.encoding,
            is_html=True,
            title=title,
            canonical_url=directives.canonical_url(named["link"], resolver),
            noindex="noindex" in rules,
            nofollow="nofollow" in rules,
            needs_javascript=not refresh_url and needs_javascript(tree, named["script"], len(links), self._is_rendered),
            lang=directives.language(tree.root),
            refresh_url=refresh_url,
            bot_wall=is_bot_wall(tree, title, len(links)),
            links=links,
            resources=read_resources(found, resolver),
            markup=read_markup(named, resolver),
        )


class XhtmlDocument(HtmlDocument):
    @classmethod
    def from_response(cls, url: str, body: bytes, header_encoding: str | None) -> Self:
        return super().from_response(url, body, stated_encoding(body, header_encoding))
