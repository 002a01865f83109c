"""Where in a page an element stands: under which headings, in which lists, in which region."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from turbohtml import Element, Node

LISTS = frozenset({"ol", "ul", "menu", "dir", "dl"})
_COUNTERS = 6

_REGION_OF_ROLE = {
    "main": "main",
    "navigation": "nav",
    "banner": "header",
    "contentinfo": "footer",
    "complementary": "aside",
}
_LANDMARKS = frozenset(_REGION_OF_ROLE.values())
# A header or footer inside one of these belongs to it, not to the page.
_SECTIONS = frozenset({"article", "section", "main", "nav", "aside"})
_SECTION_ROLES = frozenset({"article", "region", "main", "navigation", "complementary"})
# The parser can reopen these without end, each time with every attribute, so their roles go unread.
_FORMATTING = frozenset(
    {"a", "b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u"}
)


@lru_cache(maxsize=4096)
def _struct(counters: tuple[int, ...]) -> str:
    return ".".join(map(str, counters + (0,) * (_COUNTERS - len(counters))))


class Place(NamedTuple):
    region: str = "main"
    in_section: bool = False
    lists: tuple[int, ...] = ()  # the ordinal of each enclosing list, outermost first
    lstruct: str = _struct(())


class Outline:
    """Feed it a page's headings and lists in document order; ask it about any element passed so far."""

    def __init__(self, root: Node) -> None:
        self.hstruct = _struct(())
        self._headings = (0,) * _COUNTERS
        self._lists_opened_in: dict[tuple[int, ...], int] = {}
        self._places: dict[Node | None, Place] = {root: Place(), None: Place()}

    def add_heading(self, level: int) -> None:
        counters = (*self._headings[: level - 1], self._headings[level - 1] + 1)
        self._headings = counters + (0,) * (_COUNTERS - level)
        self.hstruct = _struct(counters)

    def add_list(self, element: Element) -> None:
        region, in_section, lists, _ = self.place_of(element)
        if len(lists) < _COUNTERS:
            ordinal = self._lists_opened_in[lists] = self._lists_opened_in.get(lists, 0) + 1
            lists = (*lists, ordinal)
            self._places[element] = Place(region, in_section, lists, _struct(lists))

    def place_of(self, node: Node | None) -> Place:
        """Every ancestor is remembered, so a whole page costs one visit to each, however deep it is."""
        unplaced = []
        while (place := self._places.get(node)) is None:
            assert isinstance(node, Element)
            unplaced.append(node)
            node = node.parent
        for element in reversed(unplaced):
            tag = element.tag
            role = None if tag in _FORMATTING else element.attr("role")
            if role or tag in _LANDMARKS or tag in _SECTIONS:
                place = _enter(place, tag, role or "")
            self._places[element] = place
        return place


def _enter(outer: Place, tag: str, roles: str) -> Place:
    role = next(iter(roles.lower().split()), "")
    if role in _REGION_OF_ROLE:
        region = _REGION_OF_ROLE[role]
    elif tag in _LANDMARKS and not (outer.in_section and tag in ("header", "footer")):
        region = tag
    else:
        region = outer.region
    in_section = outer.in_section or tag in _SECTIONS or role in _SECTION_ROLES
    return Place(region, in_section, outer.lists, outer.lstruct)
