"""Rewrites of a page's words, headings, links and images. Each changes the tree that it is given."""

from __future__ import annotations

import re

from turbohtml import Element, Text

from squeal.document.hiding import is_hidden
from squeal.document.images import real_source
from squeal.document.references import Resolver
from squeal.document.visible import ANY_HEADING, HEADINGS, UNSEEN, collapse, printed, stand_in, stands_apart

_NOT_PLACES = ("data:", "javascript:", "vbscript:")
_COPY_BUTTONS = "clipboard-copy,button:is([class*=copy i],[class*=clipboard i],[title^=copy i],[aria-label^=copy i])"
_NOTICE_NAMES = ".admonition,.theme-admonition,.callout,.note,.tip,.warning,.caution,.important,[role=note]"
# A box beside the text, such as a warning. Its title is no heading of the page.
NOTICE = f":is(div,aside):is({_NOTICE_NAMES}):not(:has(h1,h2))"
_PLAIN_BLOCKS = ("center", "dialog", "legend", "noscript", "option", "search", "text")
_FIXED_SPACES = re.compile("[\u00a0\u2000-\u200a\u202f]")
_ONE_PIXEL = ("0", "1")


def remove_unprinted(root: Element) -> None:
    for node in root.descendants:
        if isinstance(node, Text) and not (text := node.data).isascii():
            node.data = _FIXED_SPACES.sub(" ", printed(text))


def keep_visible(root: Element) -> None:
    """Make the tree say what `visible.lines` reads in it."""
    pending = [root.remove(_COPY_BUTTONS)]
    while pending:
        # From the last, so that each is judged while the one before it is still there.
        for element in reversed([child for child in pending.pop() if isinstance(child, Element)]):
            text = "" if element.tag in UNSEEN else stand_in(element)
            if text is None or (element.tag == "sup" and element.select_one("a") and not is_hidden(element)):
                pending.append(element)  # a footnote's mark keeps its link
                if stands_apart(element):
                    element.insert_before(Text(" "))
            elif text:
                element.replace_with(Text(text))
            else:
                element.extract()


def quote_notices(root: Element) -> None:
    for notice in root.select(NOTICE):
        if notice.closest("blockquote,td,th") is None and not _is_empty(notice):
            notice.tag = "blockquote"


def free_headings(root: Element) -> None:
    """Take headings out of the lists and links that lay out a page, since in Markdown those hold only their text."""
    for heading in root.select(f":is({ANY_HEADING}):not(blockquote *,pre *,:is({ANY_HEADING}) *)"):
        for wrapper in heading.ancestors:
            if not isinstance(wrapper, Element) or wrapper.tag == "div":
                continue
            if wrapper.tag == "a" and (href := wrapper.attr("href")):
                heading.wrap_children(Element("a", {"href": href}))
            elif wrapper.tag in ("ul", "ol", "menu"):
                for item in wrapper.select(":scope > li"):
                    item.tag = "div"
            wrapper.tag = "div"


def resolve_images(root: Element, resolver: Resolver) -> None:
    previous = None
    for image in list(root.iter_elements("img")):
        url = _absolute(real_source(image), resolver)
        is_tracker = image.attr("width") in _ONE_PIXEL and image.attr("height") in _ONE_PIXEL
        is_second_copy = url == previous and image.closest("noscript") is not None
        if url is None or is_tracker or is_second_copy:
            image.extract()
        else:
            image.replace_with(Element("img", {"src": url, "alt": collapse(image.attr("alt") or "")}))
            previous = url


def resolve_links(root: Element, resolver: Resolver) -> None:
    for link in list(root.iter_elements("a")):
        href = link.attr("href")
        to_own_heading = (href or "").startswith("#") and link.closest(ANY_HEADING) is not None
        url = None if to_own_heading or _is_empty(link) else _absolute(href, resolver)
        link.attrs.clear()
        if url:
            link.attrs["href"] = url
        else:
            link.tag = "span"


def simplify(root: Element) -> None:
    """Drop what would leave only its markers, and set apart what Markdown has no form for."""
    for element in reversed(list(root.iter_elements(("li", *HEADINGS)))):
        if _is_empty(element):
            element.extract()
    for term in root.select(f":is(dt,summary):not(:has(b,strong,code,p,div,{ANY_HEADING}))"):
        term.wrap_children(Element("strong"))
    for control in list(root.iter_elements(("button", "input", "textarea"))):
        control.insert_before(Text(" "))
        control.insert_after(Text(" "))
    for block in list(root.iter_elements(_PLAIN_BLOCKS)):
        block.tag = "div"
    for element in (root, *root.select("[style]")):
        element.attrs.pop("style", None)  # the converter takes `white-space: pre-wrap` for code


def _is_empty(element: Element) -> bool:
    return not element.text.strip() and element.select_one("img") is None


def _absolute(reference: str | None, resolver: Resolver) -> str | None:
    if reference is None or resolver.characters_left <= 0:
        return None
    url, fragment = resolver.resolve(reference)
    if url.lower().startswith(_NOT_PLACES):
        return None
    return url if fragment is None else f"{url}#{fragment}"
