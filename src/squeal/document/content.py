"""Boilerplate removal: telling a page's own content from the frame that its site puts around every page.

The names and thresholds were chosen by judgement, not tuned.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import accumulate, islice

from turbohtml import Element, Node

from squeal.document import directives
from squeal.document.base import Layout
from squeal.document.decoding import Tree
from squeal.document.flattening import take_text
from squeal.document.outline import Outline
from squeal.document.visible import HEADINGS, UNSEEN, label, lines

MIN_WORDS = 20  # a block with fewer is a label or a tagline, whatever it is named
_MAX_WRAPPERS = 5  # levels between a headline and the block that it opens


def _named(*names: str) -> str:
    return ",".join(f"[id={name} i],[class~={name} i]" for name in names)


_MAIN = "main,[role=main i]"
_ARTICLE = "article,[role=article i]"
# From the most telling to the least.
_CONTENT_NAMES = (
    "[itemprop~=articleBody i]," + _named("entry-content", "post-content", "post-body", "article-content"),
    _named("article", "article-body", "post", "entry", "story"),
    _named("main-content", "main_content", "maincontent", "page-content"),
    "[id=content i]",
    _named("main"),
    "[class~=content i]",
)
_CONTAINERS = frozenset({"div", "section", "td", "center", "form"})  # what pages are laid out with
_LANDMARKS = "nav,aside,header,footer,[role]"
_FRAME_NAMES = _named(
    *("nav", "navbar", "navigation", "menu", "breadcrumb", "breadcrumbs", "sidebar", "comments"),
    *("masthead", "site-header", "site-footer"),
)
_EDGE_NAMES = _named("header", "footer")  # inside the content, these are its own
_NAMED_FRAME = (
    f":is([id],[class]):is({_FRAME_NAMES},:is({_EDGE_NAMES}):not(:is({_MAIN},{_ARTICLE}) *))"
    f":not(html,body,{_MAIN},:has({_MAIN}))"
)


def own_content(tree: Tree) -> list[Element]:
    """Cut the frame out of `tree`, and return the parts that hold its own content."""
    title, body, _ = _unframed(tree)
    return _parts(body, title)


def content_and_frame(tree: Tree) -> tuple[str, str]:
    """Use up `tree`, and return the text of `own_content` and that of all the rest. Both have their hidden words."""
    title, body, frame = _unframed(tree)
    parts = _parts(body, title)
    content = "\n".join(filter(None, (take_text(part, with_hidden=True) for part in parts)))
    for part in parts:
        part.replace_with(Element("br"))
    rest = Element("div")
    for element in frame if body is None or body in parts else [body, *frame]:
        rest.extend([element, Element("br")])
    return content, take_text(rest, with_hidden=True)


def read_layout(tree: Tree) -> Layout:
    """Cut the frame out of `tree`, and return the text of `own_content` with what it was chosen from."""
    title, body, _ = _unframed(tree)
    if body is None:
        return Layout("")
    if parts := _marked(body):
        return Layout(text_of(parts))
    boxes = list(lines(body, blocks=_CONTAINERS))
    headline_title = "" if _headline(body, title) is None else title
    return Layout(text_of([_by_shape(body, title)]), boxes, headline_title)


def text_of(parts: Iterable[Element]) -> str:
    """Return the text of these parts, which are used up."""
    return "\n".join(filter(None, map(take_text, parts)))


def _unframed(tree: Tree) -> tuple[str, Element | None, list[Element]]:
    """Cut the frame out of `tree`, and return the title, what is left of the body, and the pieces of the frame."""
    title = directives.title(tree.iter_elements("title"))
    frame = _cut_frame(tree.remove(",".join(UNSEEN)))
    return title or "", tree.select_one("body"), frame


def _parts(body: Element | None, title: str) -> list[Element]:
    return [] if body is None else _marked(body) or [_by_shape(body, title)]


def _marked(body: Element) -> list[Element]:
    return _by_landmark(body) or _by_name(body)


def _cut_frame(tree: Tree) -> list[Element]:
    outline = Outline()
    landmarks = tree.select(f"body :is({_LANDMARKS}):not(:has({_MAIN}))")
    frame = [element for element in landmarks if outline.place_of(element).region != "main"]
    frame = list(_outermost(frame + tree.select(_NAMED_FRAME)))
    for element in frame:
        element.replace_with(Element("br"))
    return frame


def _by_landmark(body: Element) -> list[Element]:
    mains = _blocks(body, f":is({_MAIN}):not([hidden])", min_words=1)
    if len(mains) != 1:
        return mains or _blocks(body, _ARTICLE, min_words=1)
    articles = _blocks(mains[0], _ARTICLE, MIN_WORDS)
    # An article that does not hold the page's heading is only a part of the page.
    stands_alone = len(articles) == 1 and articles[0].select("h1") == mains[0].select("h1")
    return articles if stands_alone else mains


def _by_name(body: Element) -> list[Element]:
    return next(filter(None, (_blocks(body, names, MIN_WORDS) for names in _CONTENT_NAMES)), [])


def _by_shape(body: Element, title: str) -> Element:
    """Return the block under the page's headline or the densest in prose, or else all of `body`."""
    headline = _headline(body, title)
    if headline is not None and (block := _framed_block(headline, body)) is not None:
        return block
    densest = body.main_content()
    if densest is None or (headline is not None and densest not in headline.ancestors):
        return body
    return densest if densest == body or 2 * _prose(densest) >= _prose(body) else body


def _headline(body: Element, title: str) -> Element | None:
    return next((h for h in body.iter_elements(("h1", "h2")) if _begins(title, h)), None)


def _begins(title: str, heading: Element) -> bool:
    text = label(heading, stop_at=HEADINGS)
    return bool(text) and title.casefold().startswith(text.casefold())


def _framed_block(headline: Element, body: Element) -> Element | None:
    """Return the block that `headline` opens, if more words come before it than it holds."""
    wrappers = islice(headline.ancestors, _MAX_WRAPPERS)
    block = next((wrapper for wrapper in wrappers if _has_words(wrapper, MIN_WORDS)), None)
    if not isinstance(block, Element) or body not in block.ancestors:
        return None
    earlier = (sibling for node in (block, *block.ancestors) for sibling in node.previous_siblings)
    return block if sum(len(node.text.split()) for node in earlier) > sum(_word_counts(block)) else None


def _blocks(root: Element, selector: str, min_words: int) -> list[Element]:
    return [element for element in _outermost(root.select(selector)) if _has_words(element, min_words)]


def _outermost(elements: Iterable[Element]) -> Iterator[Element]:
    members = dict.fromkeys(elements)
    return (element for element in members if members.keys().isdisjoint(element.ancestors))


def _word_counts(node: Node) -> Iterator[int]:
    return (line.count(" ") + 1 for line in lines(node))


def _has_words(node: Node, least: int) -> bool:
    return any(total >= least for total in accumulate(_word_counts(node)))


def _prose(element: Element) -> int:
    """Return the number of characters outside links."""
    return sum(map(len, lines(element, skip=("a",))))
