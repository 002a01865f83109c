"""HTML as GitHub-flavoured Markdown.

The parser's own converter writes and escapes it. The work here is to rewrite a copy of the tree, step by step, into the
plain elements that Markdown has.
"""

from __future__ import annotations

from copy import deepcopy

from turbohtml import Element, Markdown

from squeal.document.markdown import code, emphasis, prose, tables
from squeal.document.markdown.formulas import Formulas
from squeal.document.references import Resolver

# By default a table or list inside a cell would stay as the page's own raw HTML.
_STYLE = Markdown(tables=Markdown.Tables(cell_blocks="text", header="detect"))


def to_markdown(content: Element, resolver: Resolver) -> str:
    """Return what a reader sees in `content`, which is not changed."""
    root = deepcopy(content)
    formulas = Formulas()
    prose.remove_unprinted(root)
    formulas.set_aside(root)
    prose.keep_visible(root)
    code.simplify(root)
    tables.simplify(root)
    prose.quote_notices(root)
    prose.free_headings(root)
    prose.resolve_images(root, resolver)
    prose.resolve_links(root, resolver)
    prose.simplify(root)
    emphasis.mark(root)
    root.strip_tags("span,label,font")  # a blank one would count as a paragraph
    return formulas.put_back(emphasis.write(root.to_markdown(_STYLE)))
