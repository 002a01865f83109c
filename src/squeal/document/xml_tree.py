"""XPath and CSS selectors over an XML document."""

from __future__ import annotations

import re
from functools import cached_property
from typing import Any

import turbohtml
from lxml import etree

from squeal.document.visible import collapse
from squeal.document.xml_text import mend

_PREFIX = re.compile(r"""'[^']*'|"[^"]*"|([^\W\d][\w.-]*):(?!:)""")
_USED_PREFIX = re.compile(r"[<\s]([^\W\d][\w.-]{0,40}):[\w.-]{1,80}(?=[\s/>=])")
_ROOT_NAME = re.compile(r"<[^\s/>]+")


class XmlTree:
    """A parsed document. A query writes names as the document does: bare, or with the document's own prefix."""

    def __init__(self, root: Any) -> None:
        self._root = root
        self._prefixes: dict[str, str] = {}
        for element in root.iter(etree.Element):
            self._prefixes = {prefix: uri for prefix, uri in element.nsmap.items() if prefix} | self._prefixes
            if element.prefix is None:  # XPath 1.0 has no default namespace, so `//entry` would find nothing
                element.tag = element.tag.rpartition("}")[2]

    def evaluate(self, expression: str) -> object:
        """Return the value of an XPath expression, with each node as its text. Raise ValueError if it is not one."""
        # A prefix that this document lacks matches nothing, as a name would, since other documents may have it.
        absent = {prefix: f"absent:{prefix}" for prefix in _PREFIX.findall(expression) if prefix not in ("", "xml")}
        try:
            value = self._root.xpath(expression, namespaces=absent | self._prefixes, smart_strings=False)
        except etree.XPathError as error:
            raise ValueError(str(error).lower()) from None
        return [_text_of(node) for node in value] if isinstance(value, list) else value

    def select(self, selector: str, attribute: str | None) -> list[str | None]:
        """Return the text of each match of a CSS selector, or else its attribute."""
        found = self._for_selectors.select(selector)
        return [collapse(element.text) if attribute is None else element.attr(attribute) for element in found]

    @cached_property
    def _for_selectors(self) -> turbohtml.Document:
        """The same tree in the parser that has selectors, whose own XPath overlooks CDATA and local names."""
        xml = etree.tostring(self._root, encoding="unicode")
        try:
            return turbohtml.parse_xml(xml)
        except turbohtml.HTMLParseError:  # a lenient parse may keep a name that XML forbids
            return turbohtml.parse(xml)


def parse_xml(xml: str, *, lenient: bool) -> XmlTree | None:
    """Parse XML that starts at its root. If it is not well formed, a lenient parse keeps what it can."""
    parser = etree.XMLParser(recover=lenient, resolve_entities=False, load_dtd=False, no_network=True, huge_tree=True)
    try:
        root = etree.fromstring(_with_prefixes_declared(mend(xml)[0]).encode(), parser)
        return None if root is None else XmlTree(root)
    except (etree.XMLSyntaxError, ValueError):
        return None


def _with_prefixes_declared(xml: str) -> str:
    """Declare the prefixes that the document uses without saying what they stand for."""
    used = sorted(set(_USED_PREFIX.findall(xml)) - {"xml", "xmlns"})[:100]
    missing = "".join(f' xmlns:{prefix}="undeclared:prefix"' for prefix in used if f"xmlns:{prefix}" not in xml)
    return _ROOT_NAME.sub(lambda name: name[0] + missing, xml, count=1)


def _text_of(node: Any) -> str:
    if isinstance(node, str | tuple):  # an attribute or a text, or else a namespace's prefix and URI
        return node if isinstance(node, str) else str(node[1])
    return collapse("".join(node.itertext()) if isinstance(node.tag, str) else node.text or "")
