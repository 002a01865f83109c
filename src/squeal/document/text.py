"""A stored body as plain text or Markdown."""

from __future__ import annotations

from turbohtml import Element, Markdown

from squeal.document.content import own_content
from squeal.document.decoding import decode, parse_html
from squeal.document.hidden import blank_visible_text
from squeal.document.references import Resolver
from squeal.document.visible import UNSEEN, collapse, lines

# By default a table or list inside a cell would stay as the page's own raw HTML.
_MARKDOWN = Markdown(tables=Markdown.Tables(cell_blocks="text"))
_NOT_PLACES = ("data:", "javascript:", "vbscript:")


def page_text(body: bytes, encoding: str, is_html: bool) -> str:
    """The visible text: a line for each block, with single spaces between its words."""
    if is_html:
        return "\n".join(lines(parse_html(body, encoding)))
    return "\n".join(filter(None, map(collapse, decode(body, encoding).splitlines())))


def page_lines(body: bytes, encoding: str, is_html: bool) -> list[str]:
    """The lines of `page_text`, except that those of a `pre` stay apart, as a reader sees them."""
    if not is_html:
        return page_text(body, encoding, is_html).splitlines()
    return list(lines(parse_html(body, encoding), split_pre=True))


def main_text(body: bytes, encoding: str, is_html: bool) -> str:
    """`page_text` without the site's frame. A page that is all frame keeps it."""
    parts = own_content(parse_html(body, encoding)) if is_html else []
    return "\n".join(line for part in parts for line in lines(part)) or page_text(body, encoding, is_html)


def hidden_text(body: bytes, encoding: str) -> str:
    """The part of `page_text` that the page's own styles and colours keep from its readers."""
    tree = parse_html(body, encoding).remove("template")
    blank_visible_text(tree)
    return "\n".join(lines(tree))


def page_markdown(body: bytes, encoding: str, is_html: bool, url: str) -> str:
    """The page as Markdown with absolute links. Text that is not HTML is returned as it is."""
    if not is_html:
        return decode(body, encoding)
    tree = parse_html(body, encoding).remove("template")
    resolver = Resolver(url, tree.iter_elements("base"), encoding)
    tree.remove(",".join(UNSEEN))
    for element in tree.iter_elements(("a", "img")):
        attribute = "href" if element.tag == "a" else "src"
        if target := _target(element, attribute, resolver):
            element.attrs[attribute] = target
        else:
            element.tag = "span"
    return tree.to_markdown(_MARKDOWN)


def _target(element: Element, attribute: str, resolver: Resolver) -> str | None:
    reference = element.attr(attribute) if resolver.allowance > 0 else None
    if reference is None:
        return None
    resolver.allowance -= len(element.attr("title") or "")  # Markdown repeats it beside the URL
    url, fragment = resolver.resolve(reference)
    if url.lower().startswith(_NOT_PLACES):
        return None
    return url if fragment is None else f"{url}#{fragment}"
