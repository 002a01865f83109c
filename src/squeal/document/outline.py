"""Where in a page an element stands: under which headings, in which lists, in which region."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from turbohtml import Element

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
_ROLES = ",".join(f"[role={role} i]" for role in sorted({*_REGION_OF_ROLE, *_SECTION_ROLES}))
_CONTAINERS = ",".join((*sorted(LISTS | _LANDMARKS | _SECTIONS), f"[role]:is({_ROLES})"))


@lru_cache(maxsize=4096)
def _struct(counters: tuple[int, ...]) -> str:
    return ".".join(map(str, counters + (0,) * (_COUNTERS - len(counters))))


class Place(NamedTuple):
    region: str = "main"
    in_section: bool = False
    lists: tuple[int, ...] = ()  # the ordinal of each enclosing list, outermost first
    lstruct: str = _struct(())


class Outline:
    """The counters of a page's headings and lists, which are added in document order."""

    def __init__(self) -> None:
        self.hstruct = _struct(())
        self._headings = (0,) * _COUNTERS
        self._lists_opened_in: dict[tuple[int, ...], int] = {}
        self._inside: dict[Element | None, Place] = {None: Place()}

    def add_heading(self, level: int) -> None:
        counters = (*self._headings[: level - 1], self._headings[level - 1] + 1)
        self._headings = counters + (0,) * (_COUNTERS - level)
        self.hstruct = _struct(counters)

    def add_list(self, element: Element) -> None:
        region, in_section, lists, _ = self.place_of(element)
        if len(lists) < _COUNTERS:
            ordinal = self._lists_opened_in[lists] = self._lists_opened_in.get(lists, 0) + 1
            lists = (*lists, ordinal)
            self._inside[element] = Place(region, in_section, lists, _struct(lists))

    def place_of(self, element: Element) -> Place:
        """Return the place of an element, once the lists around it have been added."""
        # `closest` climbs in C, and no further than the parser's limit on depth.
        container = element.closest(_CONTAINERS)
        return self._inside.get(container) or self._first_visit(container)

    def _first_visit(self, container: Element | None) -> Place:
        unplaced = []
        while container is not None and container not in self._inside:
            unplaced.append(container)
            parent = container.parent
            container = parent.closest(_CONTAINERS) if isinstance(parent, Element) else None
        place = self._inside[container]
        for element in reversed(unplaced):
            place = self._inside[element] = _enter(place, element)
        return place


def _enter(outer: Place, element: Element) -> Place:
    tag = element.tag
    role = (element.attr("role") or "").lower()
    if not role and tag in LISTS:
        return outer
    if role in _REGION_OF_ROLE:
        region = _REGION_OF_ROLE[role]
    elif tag in _LANDMARKS and not (outer.in_section and tag in ("header", "footer")):
        region = tag
    else:
        region = outer.region
    in_section = outer.in_section or tag in _SECTIONS or role in _SECTION_ROLES
    return Place(region, in_section, outer.lists, outer.lstruct)
