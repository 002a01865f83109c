"""Turn an element that the user clicked into the selectors of a column: one for the records, and one inside each."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from turbohtml import Element

from squeal.document.base import Document
from squeal.document.decoding import Tree
from squeal.document.fragments import Fragment
from squeal.document.images import LAZY_SOURCES, is_address
from squeal.document.preview import NUMBER, numbered_tree
from squeal.document.records.names import class_name, identifier
from squeal.document.records.selectors import select_records, selector_for, steps_to
from squeal.document.visible import HEADINGS, one_line
from squeal.errors import ProgrammingError

# These are chosen by judgement.
_FEWEST_ALIKE = 3  # siblings that make a list
_MAX_ANCESTORS = 8
_LONGEST_LABEL = 40  # characters

_NEVER_RECORDS = frozenset({"html", "body", "td", "th", "dt", "dd", "p", "span", "b", "i", "em", "strong", *HEADINGS})
_NAME_OF_TAG = {"img": "image", "time": "date", "a": "name", **dict.fromkeys(HEADINGS, "title")}
_NAMING_ATTRIBUTES = ("itemprop", "data-testid", "data-label")
_ADDRESS_WORDS = frozenset({"url", "href"})  # they describe a link's target, and a click takes its text
_LABEL = re.compile(rf"([^\W\d][\w ]{{0,{_LONGEST_LABEL}}}):").match
_IS_PLAIN = re.compile(r"[\w -]+").fullmatch


class Field(NamedTuple):
    """Where the values of a column are."""

    name: str
    selector: str
    attribute: str | None = None  # that holds an address; without one, the value is the element's text
    is_of_page: bool = False  # it is looked for in the whole page, and not in each record
    is_text: bool = False  # it is never read as a number or a date


class Pick(NamedTuple):
    records: str | None  # their selector; None if the page is one row
    fields: list[Field]  # the element's own, and then that of its link, if it is in one


def pick(document: Document, number: int, records: str | None, may_find_list: bool) -> Pick:
    """Return the fields of the element with this number in the page's preview, given the records chosen so far."""
    tree = numbered_tree(document)
    element = tree.select_one(f'[{NUMBER}="{number}"]')
    if element is None:
        raise ProgrammingError("the page has changed since it was shown; reload it")
    if records is None and may_find_list:
        records = _list_around(document, tree, element)
    record = _record_of(tree, records, element) if records else None
    roots = record or [root for root in [tree.root] if root is not None]
    fragment = _fragment_of(roots)
    selector = _selector_of(element, roots, fragment)
    label = _shared_label(tree, records, selector) if records and record else None
    name = label or _name_of(element, roots)
    fields = [Field(name, selector, _source_attribute(element), not record)]
    if (link := element.closest("a[href]")) is not None and _is_within(link, roots):
        fields.append(Field(f"{name}_url", _selector_of(link, roots, fragment), "href", not record))
    return Pick(records, fields)


def matched_numbers(document: Document, records: str | None, fields: Sequence[Field]) -> list[list[int]]:
    """Return, for each field, the numbers of the elements that give its values."""
    tree = numbered_tree(document)
    page = [Fragment(tree.html)]
    found = select_records(tree, records) if records else []
    each = list(map(_fragment_of, found))
    firsts = ([next(one.css(f.selector, NUMBER), None) for one in (page if f.is_of_page else each)] for f in fields)
    return [[int(number) for number in numbers if number] for numbers in firsts]


def _fragment_of(roots: Sequence[Element]) -> Fragment:
    return Fragment("".join(root.html for root in roots))


def _list_around(document: Document, tree: Tree, element: Element) -> str | None:
    """Return the selector of the main list if the element is in that, or else of a list around it.

    Of those, it is the one in which the most records have an element with that tag.
    """
    if (main := document.listing()) and _record_of(tree, main.selector, element):
        return main.selector
    around = (node for node in islice([element, *element.ancestors], _MAX_ANCESTORS) if isinstance(node, Element))
    lists = (_alike(node) for node in around if node.tag not in _NEVER_RECORDS)

    def has_tag(record: Element) -> bool:
        return record.tag == element.tag or next(record.iter_elements((element.tag,)), None) is not None

    best = max((one for one in lists if len(one) >= _FEWEST_ALIKE), key=lambda one: sum(map(has_tag, one)), default=[])
    return selector_for(tree, [[node] for node in best]) if best else None


def _alike(element: Element) -> list[Element]:
    """Return the siblings with the element's tag, its first class and the tags of its first children, and itself."""

    def shape(node: Element) -> object:
        classes = (node.attr("class") or "").split()
        return node.tag, classes[:1] or [child.tag for child in node if isinstance(child, Element)][:2]

    siblings = [node for node in element.parent or () if isinstance(node, Element)]
    return [node for node in siblings if shape(node) == shape(element)]


def _record_of(tree: Tree, selector: str, element: Element) -> list[Element] | None:
    around = {element, *element.ancestors}
    return next((record for record in reversed(select_records(tree, selector)) if around.intersection(record)), None)


def _is_within(element: Element, roots: Sequence[Element]) -> bool:
    return not {element, *element.ancestors}.isdisjoint(roots)


def _selector_of(element: Element, roots: Sequence[Element], fragment: Fragment) -> str:
    """Return the first selector that matches the element alone, or else the first that matches it before others."""
    number, matches = element.attr(NUMBER), {}
    for selector in _candidates(element, roots):
        with suppress(ProgrammingError):  # a tag may have a name that CSS cannot spell
            matches[selector] = list(fragment.css(selector, NUMBER))
            if matches[selector] == [number]:
                return selector
    for selector, numbers in matches.items():
        if numbers[:1] == [number]:
            return selector
    raise ProgrammingError("no selector leads to that element; click one around it")


def _candidates(element: Element, roots: Sequence[Element]) -> Iterator[str]:
    """Yield selectors by names first, since one by position reads a neighbour in a record that lacks the field."""
    own = [*_by_attribute(element), *steps_to([element])]
    yield from own
    path = [element]
    while path[-1] not in roots and isinstance(parent := path[-1].parent, Element):
        path.append(parent)
    for ancestor in path[1:_MAX_ANCESTORS]:
        yield from (f"{step} {own[0]}" for step in steps_to([ancestor]) if ancestor not in roots)
    steps = [_by_position(node) for node in path[:-1]]
    for depth, ancestor in enumerate(path[1:], 1):
        below = " > ".join(reversed(steps[:depth]))
        yield below
        yield from (f"{step} > {below}" for step in steps_to([ancestor])[:-1])
    yield " > ".join([":scope" if len(roots) == 1 else _by_position(path[-1]), *reversed(steps)])


def _by_attribute(element: Element) -> Iterator[str]:
    values = ((name, element.attr(name) or "") for name in _NAMING_ATTRIBUTES)
    return (f'[{name}="{value}"]' for name, value in values if _IS_PLAIN(value))


def _by_position(element: Element) -> str:
    earlier = Counter(node.tag for node in element.previous_siblings if isinstance(node, Element))
    return f"{element.tag}:nth-of-type({earlier[element.tag] + 1})"


def _source_attribute(element: Element) -> str | None:
    if element.tag != "img":
        return None
    return next((name for name in LAZY_SOURCES if is_address(element.attr(name) or "")), "src")


def _shared_label(tree: Tree, records: str, selector: str) -> str | None:
    """Return the name that a label gives, as in "Replies: 4", if the field starts with it in every record."""
    texts = (next(_fragment_of(record).css(selector), None) for record in select_records(tree, records))
    labels = [found and found[1] for found in map(_LABEL, filter(None, texts))]
    return identifier(labels[0]) if len(labels) > 1 and len(set(labels)) == 1 and labels[0] else None


def _name_of(element: Element, roots: Sequence[Element]) -> str:
    near = [node for node in islice([element, *element.ancestors], 3) if isinstance(node, Element)]
    named = [element, *(node for node in near[1:2] if node not in roots)]  # a record's classes describe no one field
    classes = [name for node in named for name in (node.attr("class") or "").split() if name not in _ADDRESS_WORDS]
    labels = (
        *(value for value in map(element.attr, _NAMING_ATTRIBUTES) if value not in _ADDRESS_WORDS),
        _label_of(element),
    )
    names = (
        *(identifier(label) for label in labels if label and len(label) <= _LONGEST_LABEL),
        "image" if element.tag == "img" else class_name(classes, known_only=True),
        *("title" for node in near if node.tag in HEADINGS),
        class_name(classes, known_only=False),
    )
    return next(filter(None, names), _NAME_OF_TAG.get(element.tag, "text"))


def _label_of(element: Element) -> str | None:
    """Return the heading of the element's column or row in a table, or its term in a list of definitions."""
    if (cell := element.closest("td, dd")) is None:
        return None
    before = [node for node in cell.previous_siblings if isinstance(node, Element)]
    table = cell.closest("table") if cell.tag == "td" else None
    top = table.select_one("tr") if table is not None else None
    cells = [node for node in top or () if isinstance(node, Element)]
    headings, place = [node for node in cells for _ in range(_span(node))], sum(map(_span, before))
    if sum(node.tag == "th" for node in cells) > 1 and place < len(headings) and headings[place].tag == "th":
        return one_line(headings[place])
    return one_line(before[0]) if before and before[0].tag in ("th", "dt") else None


def _span(cell: Element) -> int:
    span = cell.attr("colspan") or ""
    return max(int(span), 1) if re.fullmatch(r"[0-9]{1,3}", span) else 1
