"""An article as Markdown in which the places that fragments lead to are marked, since Markdown itself keeps no ids."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from copy import deepcopy
from typing import NamedTuple
from urllib.parse import unquote
from uuid import uuid4

from turbohtml import Element, Node, Text

from squeal.document.article import Article, Section
from squeal.document.article.html import HtmlArticle
from squeal.document.base import Document
from squeal.document.decoding import Tree, live_elements
from squeal.document.markdown import to_markdown
from squeal.document.references import Resolver
from squeal.document.visible import UNSEEN, stand_in

# No page can hold this. It starts and ends in punctuation, as the tag that replaces it does, so emphasis stays valid.
_TOKEN = uuid4().hex
MARK = re.compile(f";{_TOKEN}([0-9]+);")

# A mark inside one of these would be read as code or TeX, make a link within a link, or be dropped.
_UNDIVIDED = "a[href],pre,code,tt,samp,kbd,dt.sig,button,img,math,.math,.arithmatex,.latex,.tex,[class^=math-]"
_PDF_PAGE = re.compile(r"(?:^|&)page=([0-9]{1,9})")


class Marked(NamedTuple):
    markdown: str  # with a `MARK` at each place
    places: dict[str, int]  # the number in the mark, for each fragment that has one
    above: Collection[str] = ()  # the fragments that lead to somewhere before the article
    outside: Collection[str] = ()  # those that lead to another part of the page, for which there is no mark


def marked_markdown(document: Document, fragments: Collection[str]) -> Marked:
    """Return the article with a mark wherever one of the fragments, as links spell them, leads.

    Plain text becomes a block of code, so that nothing in it is taken for markup.
    """
    article = document.article
    if isinstance(article, HtmlArticle):
        marked = _of_html(document, article.content, fragments)
    elif type(article) is Article:
        marked = Marked(_fenced(article.markdown or ""), {})
    else:
        marked = _of_pdf(article.sections, fragments)
    rest = set(fragments).difference(marked.places, marked.above)
    return marked._replace(outside=_among(rest, document.fragment_names() or ())) if rest else marked


def _among(fragments: Collection[str], names: Collection[str]) -> set[str]:
    return {fragment for fragment in fragments if fragment in names or unquote(fragment) in names}


def _mark(number: int) -> str:
    return f";{_TOKEN}{number};"


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return "\n".join([fence, re.sub(r"\r\n?", "\n", text).strip("\n"), fence])


def _of_pdf(sections: list[Section], fragments: Collection[str]) -> Marked:
    """Mark for `page=7` the first section that starts on that page, or else the one that runs through it."""
    starts = [_page_number(section.fragment or "") or 0 for section in sections]
    places = {}
    for fragment in fragments:
        if page := _page_number(fragment):
            earlier = sum(start < page for start in starts)
            places[fragment] = earlier if page in starts else max(earlier - 1, 0)
    marked, blocks = set(places.values()), []
    for number, section in enumerate(sections):
        blocks += [_mark(number), section.markdown] if number in marked else [section.markdown]
    return Marked("\n\n".join(blocks), places)


def _page_number(fragment: str) -> int | None:
    found = _PDF_PAGE.search(fragment)
    return int(found[1]) if found else None


def _of_html(document: Document, content: Element, fragments: Collection[str]) -> Marked:
    assert document.tree is not None
    wanted = {*fragments, *map(unquote, fragments)}
    above = set(_names_above(content, document.tree)) if wanted else set()
    content = deepcopy(content)
    numbers: dict[str, int] = {}
    for number, (node, names) in enumerate(list(_named_places(content, wanted.__contains__))):
        if new := [name for name in names if name not in numbers]:  # a repeated name leads to its first use
            numbers.update(dict.fromkeys(new, number))
            node.insert_before(Text(_mark(number)))
    resolver = Resolver(document.url, live_elements(document.tree, ("base",)), document.encoding or "UTF-8")
    markdown = to_markdown(content, resolver)
    written = set(map(int, MARK.findall(markdown)))
    found = ((fragment, numbers.get(fragment, numbers.get(unquote(fragment)))) for fragment in fragments)
    places = {fragment: number for fragment, number in found if number in written}
    return Marked(markdown, places, _among(fragments, above))


def _names_above(content: Element, page: Tree) -> Iterator[str]:
    """Yield the names that the page has before the first words of its article."""
    opening = next((node.data for node in content.descendants if isinstance(node, Text) and node.data.strip()), None)
    for node in (page.select_one("body") or page).descendants:
        if isinstance(node, Element):
            yield from _names(node)
        elif isinstance(node, Text) and node.data == opening:
            return


def _named_places(content: Element, is_wanted: Callable[[str], bool]) -> Iterator[tuple[Node, list[str]]]:
    """Yield the first thing that a reader sees at or after each wanted name, with all the names that lead to it."""
    names: list[str] = []
    undivided = set(content.select(_UNDIVIDED))
    pending: list[Node] = [content]
    while pending:
        node = pending.pop()
        is_seen = isinstance(node, Text) and bool(node.data.strip())
        if isinstance(node, Element):
            names += filter(is_wanted, _names(node))
            text = "" if node.tag in UNSEEN else stand_in(node)
            if text is None and node not in undivided:
                pending += reversed(list(node))
                continue
            names += (name for inner in node.iter_elements() for name in _names(inner) if is_wanted(name))
            is_seen = node.tag == "img" or bool(node.text.strip() if text is None else text)
        if names and is_seen:
            yield node, names
            names = []
    if names:
        content.append(end := Text(""))
        yield end, names


def _names(element: Element) -> list[str]:
    return [name for name in (element.attr("id"), element.tag == "a" and element.attr("name")) if name]
