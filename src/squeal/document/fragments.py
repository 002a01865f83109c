"""CSS selectors and XPath over a piece of HTML, which may be a whole page, one element or several siblings."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

import turbohtml
from turbohtml import Element, Node, Text

from squeal.document.elements import check_selector
from squeal.document.visible import one_line
from squeal.errors import ProgrammingError

_PAGE_START = re.compile(r"(?:[\s\ufeff]|<\?[^>]*>|<!--.*?-->)*+<(?:!doctype|html|head|body)[\s>]", re.I | re.S)
_PAGE_END = re.compile(r"</(?:html|body)>", re.I)
_KEPT_PARSES = 4  # enough for an expression that looks into a page, a record and a cell of the same row


class Fragment:
    """A parsed piece of HTML. If it is one element, that is the `:scope` of CSS and the context node of XPath."""

    def __init__(self, html: str) -> None:
        self._root: Element | None = None
        self._scope: Node
        if _PAGE_START.match(html) or _PAGE_END.search(html[-100:]):
            self._scope = turbohtml.parse(html, allow_declarative_shadow_roots=False)
        else:
            # Only a template may hold any element: elsewhere the parser drops the tags of a lone <tr> or <td>.
            self._scope = turbohtml.parse_fragment(html, "template")
            nodes = [node for node in self._scope if isinstance(node, Element) or _is_words(node)]
            if len(nodes) == 1 and isinstance(nodes[0], Element):
                self._scope = self._root = nodes[0]
        # A browser keeps what is in a template out of the page.
        for template in self._scope.select("template"):
            template.clear()

    def css(self, selector: str, attribute: str | None = None) -> Iterator[str | None]:
        """Yield the visible text of each match in document order, or else its attribute, which may be None."""
        _check_selector(selector)
        found = self._scope.select(selector)
        if self._root is not None and self._root.matches(selector):
            found.insert(0, self._root)
        return (one_line(element) if attribute is None else element.attr(attribute) for element in found)

    def xpath(self, expression: str) -> str | int | float | None:
        """Return the value of an XPath 1.0 expression. Of a set of nodes, that is the text of the first."""
        value = self._evaluate(expression)
        if isinstance(value, list):
            value = value[0] if value else None
        if isinstance(value, Node):
            return _text_of(value)
        if isinstance(value, float | bool):
            return int(value) if abs(value) < 2**53 and value == int(value) else value
        return None if value is None else str(value)

    def xpath_all(self, expression: str) -> Iterator[str]:
        """Yield the text of each node that an XPath 1.0 expression selects."""
        nodes = self._evaluate(expression)
        if not isinstance(nodes, list):
            raise ProgrammingError(f"{expression!r} gives one value, not a set of nodes; xpath() reads that")
        return map(_text_of, nodes)

    def _evaluate(self, expression: str) -> object:
        try:
            return self._scope.xpath(expression)
        except (ValueError, TypeError, RecursionError, re.error) as error:
            reason = str(error).removeprefix("xpath: ")
            raise ProgrammingError(f"{expression!r} is not an XPath expression: {reason}") from None


@lru_cache(maxsize=_KEPT_PARSES)
def parse_fragment(html: str) -> Fragment:
    """Return the parsed piece. The latest are kept, so that several calls on one row parse it once."""
    return Fragment(html)


_check_selector = lru_cache(maxsize=256)(check_selector)


def _text_of(node: Node | str) -> str:
    return one_line(node) if isinstance(node, Element) else node if isinstance(node, str) else node.text


def _is_words(node: Node) -> bool:
    return isinstance(node, Text) and bool(node.data.strip())
