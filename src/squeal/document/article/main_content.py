"""Main-content extraction: a copy of a page's body without the frame that its site puts around it."""

from __future__ import annotations

from copy import deepcopy
from itertools import compress, takewhile

from turbohtml import Element, Node, Text

from squeal.document.article.blocks import Blocks
from squeal.document.article.features import Features
from squeal.document.article.model import Model, trained_model
from squeal.document.article.selection import select_blocks
from squeal.document.decoding import Tree
from squeal.document.visible import lines


def main_content(tree: Tree, model: Model | None = None) -> Element:
    """Return a detached element that holds the page's own content. `tree` is left as it is."""
    body = without_menus(tree)
    blocks = Blocks(body)
    if len(blocks.with_text):
        chances = (model or trained_model()).chances(Features(blocks, tree))
        _prune(blocks, select_blocks(blocks, chances, tree))
    return body


def without_menus(tree: Tree) -> Element:
    """Return a copy of the body without what declares itself a menu, which spares the classifier many blocks."""
    body = tree.select_one("body") or Element("body")
    rest = deepcopy(body)
    for menu in rest.select("nav,[role=navigation]"):
        if next(menu.iter_elements(("main", "article", "h1")), None) is None:  # an unclosed one holds the page
            menu.replace_with(Text(" "))
    return rest if any(lines(rest)) else deepcopy(body)


def _prune(blocks: Blocks, kept: list[bool]) -> None:
    """Cut out the blocks that are not kept. One that holds a kept block stays, as a bare wrapper."""
    staying: set[Node] = set()  # the kept blocks, and every element around them
    for element in compress(blocks.elements, kept):
        staying.update([element, *takewhile(lambda ancestor: ancestor not in staying, element.ancestors)])
    all_blocks: set[Node] = set(blocks.elements)
    for element, is_kept, parent in zip(blocks.elements, kept, blocks.parents, strict=True):
        if is_kept:
            continue
        if element in staying:
            _strip(element, staying, all_blocks)
        elif kept[parent]:
            _cut(element)


def _strip(wrapper: Element, staying: set[Node], blocks: set[Node]) -> None:
    """Cut out all of a block's own contents, except what leads to the blocks that stay."""
    pending = list(wrapper)
    while pending:
        node = pending.pop()
        if node not in staying:
            _cut(node)
        elif node not in blocks:
            pending.extend(node)


def _cut(node: Node) -> None:
    if isinstance(node, Element) and node.tag in ("td", "th"):
        node.clear()  # the cells after it keep their columns
    elif not (isinstance(node, Element) and node.tag in ("a", "span") and len(node) == 0):  # a heading's anchor
        node.replace_with(Text(" "))
