"""The CSS that a page itself declares for its elements, as far as simple selectors tell."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from turbohtml import Element
from turbohtml.cssom import StyleDeclaration, StyleSheet

from squeal.document.decoding import Tree

MAX_RULES_PER_NAME = 100  # every element of that name is checked against each
_MAX_VALUE = 200  # characters; only an embedded image is longer

_SIMPLE_SELECTOR = re.compile(r"[\w-]*+(?:[.#][\w-]++)*+").fullmatch
_NAMES = re.compile(r"[.#]?[\w-]+").findall
_FOR_SCREENS = ("", "all", "screen")


class _Block(NamedTuple):
    normal: dict[str, str]
    important: dict[str, str]


class _Rule(NamedTuple):
    specificity: tuple[int, int, int, int]  # ids, classes, tags, place in the page
    names: frozenset[str]  # such as p, .note and #first
    block: _Block


class Styles:
    """The CSS cascade of a page, for the given `properties` only."""

    def __init__(self, tree: Tree, properties: frozenset[str]) -> None:
        self._properties = properties
        self._rules: dict[str, list[_Rule]] = {}
        for place, (selector, block) in enumerate(self._screen_rules(tree)):
            if selector and _SIMPLE_SELECTOR(selector):
                names = [name if name[0] in ".#" else name.lower() for name in _NAMES(selector)]
                ids, classes = selector.count("#"), selector.count(".")
                rules = self._rules.setdefault(names[-1], [])
                if len(rules) < MAX_RULES_PER_NAME:
                    specificity = (ids, classes, len(names) - ids - classes, place)
                    rules.append(_Rule(specificity, frozenset(names), block))

    def of(self, element: Element) -> dict[str, str]:
        """Return the winning values, in lower case. Nothing is inherited."""
        classes = (element.attr("class") or "").split()
        names = {element.tag, f"#{element.attr('id') or ''}", *(f".{name}" for name in classes)}
        rules = [rule for name in names for rule in self._rules.get(name, ()) if rule.names <= names]
        blocks = [rule.block for rule in sorted(rules, key=lambda rule: rule.specificity)]
        if inline := element.attr("style"):
            blocks.append(self._block(StyleDeclaration.parse(inline)))
        layers = [block.normal for block in blocks] + [block.important for block in blocks]
        return {name: value for layer in layers for name, value in layer.items()}

    def _screen_rules(self, tree: Tree) -> Iterator[tuple[str, _Block]]:
        for sheet in tree.iter_elements("style"):
            media = (sheet.attr("media") or "").lower().split(",")
            if any(medium.strip() in _FOR_SCREENS for medium in media):
                for rule in StyleSheet(sheet.text.replace("<!--", "").replace("-->", "")).rules:
                    if any(block := self._block(rule.style)):
                        yield from ((selector.strip(), block) for selector in rule.selector_text.split(","))

    def _block(self, style: StyleDeclaration) -> _Block:
        block = _Block({}, {})
        for name in self._properties.intersection(style):
            layer = block.important if style.important(name) else block.normal
            layer[name] = style[name][:_MAX_VALUE].lower()
        return block
