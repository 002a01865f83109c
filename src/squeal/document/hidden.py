"""Text that a page shows to crawlers but not to readers, by the page's own CSS and legacy colour attributes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from turbohtml import Element, Node, Text
from turbohtml.cssom import StyleDeclaration, StyleSheet

from squeal.document.decoding import Tree

OFF_SCREEN = 999  # pixels to the left of or above the page; pages commonly use -999 or -9999

_OFFSETS = ("left", "top")
_SHIFTS = ("text-indent", "margin-left", "margin-top")
_SIZES = ("width", "height", "max-width", "max-height")
_PROPERTIES = frozenset(
    {"display", "visibility", "opacity", "overflow", "position", "clip", "clip-path", "font", "font-size"}
    | {"color", "background", "background-color", "background-image", *_OFFSETS, *_SHIFTS, *_SIZES}
)
_FOR_SCREEN_READERS = re.compile(
    r"sr-only|visually-?hidden|screen-?reader|assistive|a11y|accessib|element-invisible|\bskip", re.IGNORECASE
)
_TAKES_BGCOLOR = frozenset({"body", "table", "thead", "tbody", "tfoot", "tr", "td", "th", "marquee"})

_LENGTH = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+))([a-z%]*)", re.ASCII)
_PIXELS_PER = {"em": 16, "rem": 16, "%": 10, "vw": 10, "vh": 10}  # roughly
_RGB = re.compile(r"rgba?\(\s*(\d{1,3})[\s,]+(\d{1,3})[\s,]+(\d{1,3})\s*(?:[,/]\s*1\s*)?\)")
_HEX = re.compile(r"#?([0-9a-f]{6}|[0-9a-f]{3})")
_NO_COLOUR = ("", "none", "transparent", "inherit", "currentcolor")
_NAMED_COLOURS = {
    "black": "000000",
    "silver": "c0c0c0",
    "gray": "808080",
    "white": "ffffff",
    "maroon": "800000",
    "red": "ff0000",
    "purple": "800080",
    "fuchsia": "ff00ff",
    "green": "008000",
    "lime": "00ff00",
    "olive": "808000",
    "yellow": "ffff00",
    "navy": "000080",
    "blue": "0000ff",
    "teal": "008080",
    "aqua": "00ffff",
    "grey": "808080",
}

MAX_RULES_PER_NAME = 100  # every element of that name is checked against each
_MAX_VALUE = 200  # characters; only an embedded image is longer

_SIMPLE_SELECTOR = re.compile(r"[\w-]*+(?:[.#][\w-]++)*+").fullmatch
_NAMES = re.compile(r"[.#]?[\w-]+").findall
_FOR_SCREENS = ("", "all", "screen")


class _Inherited(NamedTuple):
    """The computed style that an element's children inherit. A colour is None where it is not known."""

    colour: str | None = None
    link_colour: str | None = None
    background: str | None = None
    removed: bool = False  # unlike the next two, no descendant can undo it
    invisible: bool = False
    tiny: bool = False
    exempt: bool = False

    @property
    def hides_text(self) -> bool:
        blends_in = self.colour is not None and self.colour == self.background
        return not self.exempt and (self.removed or self.invisible or self.tiny or blends_in)


def blank_visible_text(tree: Tree) -> Tree:
    """Leave only the hidden text in `tree`, and return it."""
    styles = _Cascade(tree)
    # Rules that are not read here may set any colour, so a browser's defaults hold only without them.
    unstyled = tree.select_one("style,link[rel~=stylesheet i]") is None
    pending: list[tuple[Node, _Inherited]] = [
        (tree, _Inherited("000000", None, "ffffff") if unstyled else _Inherited())
    ]
    while pending:
        parent, outer = pending.pop()
        for node in parent.children:
            if isinstance(node, Element):
                pending.append((node, _inherited(node, styles.of(node), outer)))
            elif isinstance(node, Text) and not outer.hides_text:
                node.data = " "
    return tree


def _inherited(element: Element, style: dict[str, str], outer: _Inherited) -> _Inherited:
    visibility = style.get("visibility", "inherit")
    return _Inherited(
        colour=_text_colour(element, style, outer),
        link_colour=_colour(element.attr("link")) if element.tag == "body" else outer.link_colour,
        background=_background(element, style, outer.background),
        removed=outer.removed or (bool(style) and _is_removed(style)),
        invisible=outer.invisible if visibility == "inherit" else visibility in ("hidden", "collapse"),
        tiny=_is_tiny(style.get("font-size") or style.get("font"), outer.tiny),
        exempt=outer.exempt or _is_for_screen_readers(element, style),
    )


def _is_removed(style: dict[str, str]) -> bool:
    positioned = style.get("position") in ("absolute", "fixed", "relative")
    moves = _SHIFTS + _OFFSETS if positioned else _SHIFTS
    return (
        style.get("display") == "none"
        or _at_most(style.get("opacity"), 0)
        or any(_at_most(style.get(name), -OFF_SCREEN) for name in moves)
        or (style.get("overflow") in ("hidden", "clip") and any(_at_most(style.get(n), 1) for n in _SIZES))
    )


def _is_tiny(size: str | None, inherited: bool) -> bool:
    if size in (None, "inherit"):
        return inherited
    length = _LENGTH.match(size)
    return _at_most(size, 1) or (inherited and length is not None and length[2] in ("em", "%"))


def _is_for_screen_readers(element: Element, style: dict[str, str]) -> bool:
    if element.tag in ("html", "body"):
        return False
    return (
        _FOR_SCREEN_READERS.search(f"{element.attr('class')} {element.attr('id')}") is not None
        or (style.get("position") == "absolute" and ("clip" in style or "clip-path" in style))
        or (element.tag == "a" and (element.attr("href") or "").startswith("#"))  # "Skip to content"
    )


def _at_most(value: str | None, pixels: float) -> bool:
    length = _LENGTH.match(value or "")
    return length is not None and float(length[1]) * _PIXELS_PER.get(length[2], 1) <= pixels


def _text_colour(element: Element, style: dict[str, str], outer: _Inherited) -> str | None:
    if "color" in style:
        return _colour(style["color"]) or outer.colour
    match element.tag:
        case "font":
            return _colour(element.attr("color")) or outer.colour
        case "body":
            return _colour(element.attr("text")) or outer.colour
        case "a" if "href" in element.attrs:
            return outer.link_colour
        case "button" | "select" | "textarea":
            return None
        case _:
            return outer.colour


def _background(element: Element, style: dict[str, str], behind: str | None) -> str | None:
    shorthand = style.get("background", "")
    if "(" in style.get("background-image", "") or "url(" in shorthand or element.attr("background"):
        return None
    legacy = element.attr("bgcolor") if element.tag in _TAKES_BGCOLOR else None
    return _colour(style.get("background-color") or shorthand or legacy) or behind


def _colour(value: str | None) -> str | None:
    """Return one spelling for each opaque colour that is known. Other values stay as written."""
    value = (value or "").strip().lower()
    if rgb := _RGB.fullmatch(value):
        return "".join(f"{min(int(part), 255):02x}" for part in rgb.groups())
    if digits := _HEX.fullmatch(value):
        return digits[1] if len(digits[1]) == 6 else "".join(digit * 2 for digit in digits[1])
    return None if value in _NO_COLOUR else _NAMED_COLOURS.get(value, value)


class _Block(NamedTuple):
    normal: dict[str, str]
    important: dict[str, str]


class _Rule(NamedTuple):
    specificity: tuple[int, int, int, int]  # ids, classes, tags, place in the page
    names: frozenset[str]  # such as p, .note and #first
    block: _Block


class _Cascade:
    """The CSS that a page declares for its elements, as far as simple selectors tell."""

    def __init__(self, tree: Tree) -> None:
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
        for name in _PROPERTIES.intersection(style):
            layer = block.important if style.important(name) else block.normal
            layer[name] = style[name][:_MAX_VALUE].lower()
        return block
