"""Bytes in, facts out."""

from __future__ import annotations

from turbohtml import Document, Element

from squeal.document import directives
from squeal.document.decoding import declared_encoding, encoding_named, parse_html, text_encoding
from squeal.document.facts import Facts
from squeal.document.links import read_links
from squeal.document.media_type import Kind, charset, kind_of
from squeal.document.references import Resolver
from squeal.document.resources import RESOURCE_TAGS, read_resources
from squeal.document.stand_ins import is_bot_wall, needs_javascript

_DESCRIPTIVE_TAGS = (*RESOURCE_TAGS, "base", "meta", "title", "template")


def read_document(body: bytes, url: str, content_type: str | None) -> Facts:
    """The facts of a response from `url`, given its raw Content-Type header. Any bytes will do."""
    encoding = encoding_named(charset(content_type))
    match kind_of(body, content_type):
        case Kind.HTML:
            return _read_html(parse_html(body, encoding), url)
        case Kind.XHTML:
            return _read_html(parse_html(body, encoding or declared_encoding(body)), url)
        case Kind.TEXT:
            return _without_markup(text_encoding(body, encoding))
        case Kind.BINARY:
            return _without_markup(None)


def _read_html(tree: Document, url: str) -> Facts:
    assert tree.encoding is not None
    elements = list(tree.iter_elements(_DESCRIPTIVE_TAGS))
    named: dict[str, list[Element]] = {tag: [] for tag in _DESCRIPTIVE_TAGS}
    for element in elements:
        named[element.tag].append(element)
    if named["template"]:
        return _read_html(tree.remove("template"), url)

    resolver = Resolver(url, named["base"], tree.encoding)
    links = read_links(tree, resolver)
    title = directives.title(named["title"])
    robot_rules = directives.robot_rules((meta.attr("name"), meta.attr("content")) for meta in named["meta"])
    refresh_url = directives.refresh_url(named["meta"], resolver, url)
    return Facts(
        encoding=tree.encoding,
        is_html=True,
        title=title,
        canonical_url=directives.canonical_url(named["link"], resolver),
        noindex="noindex" in robot_rules,
        nofollow="nofollow" in robot_rules,
        needs_javascript=not refresh_url and needs_javascript(tree, named["script"], len(links)),
        lang=directives.language(tree.root),
        refresh_url=refresh_url,
        bot_wall=is_bot_wall(tree, title, len(links)),
        links=links,
        resources=read_resources(elements, resolver),
    )


def _without_markup(encoding: str | None) -> Facts:
    return Facts(
        encoding=encoding,
        is_html=False,
        title=None,
        canonical_url=None,
        noindex=False,
        nofollow=False,
        needs_javascript=False,
        lang=None,
        refresh_url=None,
        bot_wall=False,
        links=[],
        resources=[],
    )
