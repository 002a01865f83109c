"""A page's elements: those that a CSS selector picks out, their attributes, and their names."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator

import turbohtml
from turbohtml import Element, Namespace, SelectorSyntaxError

from squeal.document.decoding import Tree, live_elements, template_contents
from squeal.document.limits import CUT_SHORT, MAX_CHARACTERS
from squeal.document.visible import one_line, text_spans
from squeal.errors import ProgrammingError

MAX_SELECTOR = 2000  # characters; matching recurses once for each step of a selector
MAX_ANCHOR_CHARACTERS = MAX_CHARACTERS // 2  # the rest is for real attributes

_VOID = frozenset(
    {"area", "base", "basefont", "bgsound", "br", "col", "embed", "frame", "hr", "img", "input", "keygen"}
    | {"link", "meta", "param", "source", "track", "wbr"}
)


def select(tree: Tree, selector: str, columns: Container[str]) -> Iterator[tuple[str, str, dict[str, str]]]:
    for element in matching(tree, selector):
        text, html = one_line(element) if "text" in columns else "", element.html if "html" in columns else ""
        yield text, html, _attributes_of(element) if "attrs" in columns else {}


def matching(tree: Tree, selector: str) -> list[Element]:
    """Return the elements that match a selector. What is in a template never does, as in a browser."""
    inert = template_contents(tree)
    return [element for element in _matches(tree, selector) if element not in inert]


def check_selector(selector: str) -> None:
    """Raise ProgrammingError unless `select` can use `selector`."""
    _matches(turbohtml.parse(""), selector)


def _matches(tree: Tree, selector: str) -> list[Element]:
    if len(selector) > MAX_SELECTOR:
        raise ProgrammingError(f"a CSS selector may have {MAX_SELECTOR:,} characters, not {len(selector):,}")
    try:
        return tree.select(selector)
    except SelectorSyntaxError as error:
        reason = str(error).rpartition('": ')[2]
        raise ProgrammingError(f"{selector!r} is not a CSS selector: {reason}{_advice(selector)}") from None


def _advice(selector: str) -> str:
    if selector.lstrip().startswith(("/", "./")):
        return " (for XPath there is the function xpath)"
    if "::" in selector:
        return " (select the element itself, and read its text or its attribute)"
    if ":contains(" in selector:
        return " (filter with text LIKE '%words%' instead)"
    if "=" in selector and not {'"', "'"} & set(selector):
        return " (put the attribute's value in quotes)"
    return ""


def fragment_names(tree: Tree) -> set[str]:
    """Return the page's ids, and the names of its `a` elements."""
    inert = template_contents(tree)
    named = ((element, name) for name, css in (("id", "[id]"), ("name", "a[name]")) for element in tree.select(css))
    return {value for element, name in named if element not in inert and (value := element.attr(name))}


def _attributes_of(element: Element) -> dict[str, str]:
    # `attrs` itself would split class and rel into words.
    return {name: element.attr(name) or "" for name in element.attrs}


def attribute_rows(tree: Tree, warn: Callable[[str], None]) -> Iterator[tuple[int, str, str]]:
    texts = text_spans(tree)
    lengths = [text.end - text.start for text in texts.values()]
    longest = _fair_share(lengths, MAX_ANCHOR_CHARACTERS)
    if longest < max(lengths, default=0):
        warn(CUT_SHORT)
    for index, element in enumerate(live_elements(tree)):
        for name, value in _attributes_of(element).items():
            yield index, name, value
        if element.tag not in _VOID or element.namespace is not Namespace.HTML:
            yield index, "anchor", texts[element].read(longest)


def _fair_share(lengths: list[int], total: int) -> int:
    """Return the length to which the longest must be cut for all to fit in `total` (max-min fairness)."""
    for index, length in enumerate(sorted(lengths)):
        share = total // (len(lengths) - index)
        if length > share:
            return share
        total -= length
    return max(lengths, default=0)
