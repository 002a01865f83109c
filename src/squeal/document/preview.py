"""A stored page as HTML that a browser can show without running or requesting anything.

The workbench also sandboxes it, and forbids requests by a Content Security Policy. That does not cover a look-up that a
`link` asks for ahead of time, nor a click, so nothing that names an address is left in the markup.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from html import escape

import turbohtml
from turbohtml import Comment, Element

from squeal.document.base import Document
from squeal.document.decoding import Tree, live_elements
from squeal.document.images import real_source
from squeal.document.references import Resolver
from squeal.errors import DataError

NUMBER = "data-squeal"  # the attribute that holds an element's place in the stored page

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none'; base-uri 'none'"
_DEFAULT_STYLE = """
:where(html) { background: #fff; color: #111; font-family: system-ui, sans-serif; }
:where([data-squeal-link]) { color: LinkText; text-decoration: underline; }
:where(img, svg) { max-width: 100%; }
:where(img:not([src])) { display: inline-block; min-width: 32px; min-height: 24px; background: #8882; }
"""
_REMOVED = "script, noscript, template, link, meta, base, iframe, frame, object, embed, source, track, animate, set"
_ADDRESSES = re.compile(r"on.*|(?:.*:)?href|(?:image)?src(?:set|doc)?|(?:form)?action|ping|poster|background|autofocus")
# What a style sheet would load. An escape can spell these too, and then it is the policy that refuses.
_LOADED = re.compile(r"""@import[^;]*;?|url\((?!\s*["']?(?:data:|#))[^)]*\)""", re.IGNORECASE)


def numbered_tree(document: Document) -> Tree:
    """Return a copy of a page's tree, in which each element has its number."""
    if document.tree is None:
        raise DataError(f"{document.url} is not an HTML page, so it has no elements to click")
    tree = deepcopy(document.tree)
    for number, element in enumerate(tree.iter_elements()):
        element.attrs[NUMBER] = str(number)
    return tree


def files_shown(document: Document) -> list[str]:
    """Return the URLs of a page's style sheets, and then of its pictures."""
    if document.tree is None:
        return []
    files = sorted(_files(document, document.tree), key=lambda pair: pair[0].tag != "link")
    return list(dict.fromkeys(url for _, url in files))


def preview(document: Document, files: Mapping[str, str]) -> str:
    """Return the page, given the text of each style sheet and the `data:` URL of each picture that is at hand."""
    if document.tree is None:
        return _as_page(f'<pre style="white-space: pre-wrap; font: inherit">{escape(document.text or "")}</pre>')
    tree = numbered_tree(document)
    found = {element: files[url] for element, url in _files(document, tree) if url in files}
    for element in [element for element in found if element.tag == "link"]:
        media = escape(element.attr("media") or "all")
        element.insert_adjacent_html("afterend", f'<style media="{media}">{_in_style(found[element])}</style>')
    tree.remove(_REMOVED)
    for comment in [node for node in tree.descendants if isinstance(node, Comment)]:
        comment.extract()
    for element in tree.iter_elements():
        _disarm(element, found.get)
    assert tree.root is not None
    return _as_page(tree.root.html, has_doctype=any(isinstance(node, turbohtml.Doctype) for node in tree))


def _files(document: Document, tree: Tree) -> Iterator[tuple[Element, str]]:
    resolver = Resolver(document.url, live_elements(tree, ("base",)), document.encoding or "UTF-8")
    for element in live_elements(tree, ("link", "img")):
        is_sheet = (element.attr("rel") or "").lower().split() == ["stylesheet"]
        reference = real_source(element) if element.tag == "img" else is_sheet and element.attr("href")
        if reference and resolver.characters_left > 0:
            yield element, resolver.resolve(reference)[0]


def _disarm(element: Element, picture_of: Callable[[Element], str | None]) -> None:
    source = element.attr("src") or ""
    if element.tag in ("a", "area") and "href" in element.attrs:
        element.attrs["data-squeal-link"] = ""
    for name in [name for name in element.attrs if _ADDRESSES.fullmatch(name)]:
        del element.attrs[name]
    if element.tag == "img" and (picture := picture_of(element) or source).startswith("data:image/"):
        element.attrs["src"] = picture
    if style := element.attr("style"):
        element.attrs["style"] = _LOADED.sub("", style)
    if element.tag == "style":
        element.set_text(_in_style(_LOADED.sub("", element.text)))


def _in_style(css: str) -> str:
    """Spell a style sheet so that nothing in it can be taken for the start of a tag."""
    return re.sub(r"<(?=[!/a-zA-Z])", r"\\3c ", css)


def _as_page(markup: str, has_doctype: bool = True) -> str:
    # The parser gives the attributes of a later <html> to the element that this head has implied.
    head = f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}"><style>{_DEFAULT_STYLE}</style>'
    return "<!doctype html>" * has_doctype + head + markup
