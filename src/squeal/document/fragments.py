"""CSS selectors and XPath over a piece of HTML, which may be a whole page, one element or several siblings.

A text that is XML is read as that, since HTML's rules would change its names and move its elements.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

import turbohtml
from turbohtml import Element, Node, Text

from squeal.document.elements import check_selector
from squeal.document.visible import one_line
from squeal.document.xml_text import from_root
from squeal.errors import ProgrammingError

if TYPE_CHECKING:
    from squeal.document.xml_tree import XmlTree

_PAGE_START = re.compile(r"(?:[\s\ufeff]|<\?[^>]*>|<!--.*?-->)*+<(?:!doctype|html|head|body)[\s>]", re.I | re.S)
_PAGE_END = re.compile(r"</(?:html|body)>", re.I)
_XML_DECLARATION = re.compile(r"[\s\ufeff]*<\?xml\s")
_FIRST_NAMES = re.compile(r"<([^\W\d][\w:.-]*+)([^<>]*+)>(?:\s*<([^\W\d][\w:.-]*))?")
_HTML_NAMES = re.compile(
    """a|abbr|acronym|address|area|article|aside|audio|b|base|bd[io]|big|blockquote|body|br|button|canvas|caption|center
    |cite|code|col|colgroup|data|datalist|d[dlt]|del|details|dfn|dialog|div|em|embed|fieldset|figcaption|figure|font
    |footer|form|frame|frameset|h[1-6r]|head|header|hgroup|html|i|iframe|img|input|ins|kbd|label|legend|li|link|main|map
    |mark|marquee|math|menu|meta|meter|nav|nobr|noscript|object|[ou]l|optgroup|option|output|p|param|picture|pre
    |progress|q|r[pt]|ruby|s|samp|script|search|section|select|slot|small|source|span|strike|strong|style|su[bp]|summary
    |svg|table|tbody|t[dhrt]|template|textarea|tfoot|thead|time|title|track|u|var|video|wbr
    |[a-z0-9]+-[a-z0-9-]*""",  # the last is a custom element
    re.VERBOSE | re.IGNORECASE,
)
_KEPT_PARSES = 4  # enough for an expression that looks into a page, a record and a cell of the same row


class Fragment:
    """A parsed piece of HTML. If it is one element, that is the `:scope` of CSS and the context node of XPath."""

    def __init__(self, html: str) -> None:
        self._root: Element | None = None
        self._scope: Node
        self._xml = _as_xml(html)
        if self._xml:
            return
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
        if self._xml:
            return iter(self._xml.select(selector, attribute))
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
            return self._xml.evaluate(expression) if self._xml else self._scope.xpath(expression)
        except (ValueError, TypeError, RecursionError, re.error) as error:
            reason = str(error).removeprefix("xpath: ")
            raise ProgrammingError(f"{expression!r} is not an XPath expression: {reason}") from None


@lru_cache(maxsize=_KEPT_PARSES)
def parse_fragment(html: str) -> Fragment:
    """Return the parsed piece. The latest are kept, so that several calls on one row parse it once."""
    return Fragment(html)


_check_selector = lru_cache(maxsize=256)(check_selector)


def _as_xml(text: str) -> XmlTree | None:
    """Parse a text that declares itself XML, or that is well formed and starts with names that HTML does not have."""
    xml = from_root(text)
    if not (start := _FIRST_NAMES.match(xml)):
        return None
    root, attributes, child = start[1].lower(), start[2], start[3]
    if root in ("html", "head", "body"):
        return None
    is_declared = bool(_XML_DECLARATION.match(text))
    has_namespace = "xmlns" in attributes and "/1999/xhtml" not in attributes
    has_own_names = has_namespace or not all(map(_HTML_NAMES.fullmatch, filter(None, [root, child])))
    if not is_declared and (root in ("svg", "math") or not has_own_names):
        return None
    from squeal.document.xml_tree import parse_xml

    return parse_xml(xml, lenient=is_declared)


def _text_of(node: Node | str) -> str:
    return one_line(node) if isinstance(node, Element) else node if isinstance(node, str) else node.text


def _is_words(node: Node) -> bool:
    return isinstance(node, Text) and bool(node.data.strip())
