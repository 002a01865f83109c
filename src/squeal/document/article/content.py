"""Main-content extraction: a copy of a page's body without the frame that its site puts around it."""

from __future__ import annotations

from copy import deepcopy

from turbohtml import Element

from squeal.document.content import own_content
from squeal.document.decoding import Tree


def main_content(tree: Tree) -> Element:
    """Return a detached element that holds the page's own content. `tree` is left as it is."""
    return Element("div", children=[deepcopy(part) for part in own_content(deepcopy(tree))])
