"""The elements that CSS selectors pick out."""

from __future__ import annotations

import json
from collections.abc import Sequence

import turbohtml
from turbohtml import Document, Element, SelectorSyntaxError

from squeal.document.decoding import parse_html
from squeal.document.limits import within_limits
from squeal.document.tags import attributes_of
from squeal.document.visible import one_line
from squeal.errors import ProgrammingError

MAX_SELECTOR = 2000  # characters; matching recurses once for each step of a selector


def select(body: bytes, encoding: str, selectors: Sequence[str]) -> list[tuple[str, int, str, str, str]]:
    """(selector, position, text, HTML, attributes as JSON) for the matches of each selector in turn."""
    tree = parse_html(body, encoding)
    inert = _template_contents(tree)
    rows = []
    for selector in selectors:
        matches = (element for element in _matches(tree, selector) if element not in inert)
        rows += within_limits(
            (selector, position, one_line(element), element.html, _as_json(element))
            for position, element in enumerate(matches, 1)
        )
    return rows


def check_selector(selector: str) -> None:
    """Raises ProgrammingError unless `select` can use `selector`."""
    _matches(turbohtml.parse(""), selector)


def _matches(tree: Document, selector: str) -> list[Element]:
    if len(selector) > MAX_SELECTOR:
        raise ProgrammingError(f"a CSS selector may have {MAX_SELECTOR:,} characters, not {len(selector):,}")
    try:
        return tree.select(selector)
    except SelectorSyntaxError as error:
        reason = str(error).rpartition('": ')[2]
        raise ProgrammingError(f"{selector!r} is not a CSS selector: {reason}{_advice(selector)}") from None


def _advice(selector: str) -> str:
    if selector.lstrip().startswith(("/", "./")):
        return " (XPath is not supported)"
    if "::" in selector:
        return " (select the element itself, and read its text or attrs column)"
    if ":contains(" in selector:
        return " (filter with text LIKE '%words%' instead)"
    if "=" in selector and not {'"', "'"} & set(selector):
        return " (put the attribute's value in quotes)"
    return ""


def _template_contents(tree: Document) -> set[Element]:
    """These never match, as in a browser. They stay in the tree to be part of their ancestors' HTML."""
    contents: set[Element] = set()
    for template in tree.iter_elements("template"):
        if template not in contents:
            contents.update(template.iter_elements())
    return contents


def _as_json(element: Element) -> str:
    return json.dumps(attributes_of(element), ensure_ascii=False)
