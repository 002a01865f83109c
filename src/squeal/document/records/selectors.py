"""Writing a CSS selector for records, and reading the records that a selector picks out.

CSS cannot select a run of siblings as one thing. So in a selector of the form `A, A ~ B`, such as `dt, dt ~ dd`,
each B joins the record that the A before it started.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from turbohtml import Element

from squeal.document.decoding import Tree
from squeal.document.elements import matching
from squeal.document.records.names import class_words, names_container

_MAX_ANCESTORS = 8
_MAX_CLASSES = 3  # tried for one element
_MAX_CONDITIONS = 6
_MAX_DESCENDANTS = 20  # tried in `:has()`

_IS_IDENTIFIER = re.compile(r"[A-Za-z_][\w-]*").fullmatch
_RUNS = re.compile(r"\s*(.*?\S)\s*,\s*\1\s*~.+", re.DOTALL)


def select_records(tree: Tree, selector: str) -> list[list[Element]]:
    """Return the elements of each record that `selector` picks out. Blank ones among others are left out."""
    elements = matching(tree, selector)
    form = _RUNS.fullmatch(selector)
    starts = set(matching(tree, form[1]) if form else elements)
    records: list[list[Element]] = []
    for element in elements:
        if element in starts:
            records.append([element])
        else:
            records[-1].append(element)
    return [record for record in records if not all(map(_is_blank, record))] or records


def _is_blank(element: Element) -> bool:
    """Return whether an element has no text, link or image, like the spacers that fill a grid's last row."""
    return element.tag not in ("a", "img") and not element.text.strip() and not element.select_one("a[href],img")


def selector_for(tree: Tree, records: Sequence[Sequence[Element]]) -> str:
    """Return a short selector for these records. It may match a few more, if nothing in the markup sets those apart."""
    firsts = [record[0] for record in records]
    start = _narrowed(tree, _tightest(tree, firsts), firsts)
    rest = [element for record in records for element in record[1:]]
    if not rest:
        return start
    tags = sorted({element.tag for element in rest})
    follower = tags[0] if len(tags) == 1 else f":is({', '.join(tags)})"
    return f"{start}, {_narrowed(tree, f'{start} ~ {follower}', rest, allowed=firsts)}"


def _tightest(tree: Tree, elements: Sequence[Element]) -> str:
    """Return the first of the selectors for `elements` that match the fewest others."""
    matches: dict[str, int] = {}
    for selector in _candidates(elements):
        matches[selector] = len(tree.select(selector))
        if matches[selector] == len(elements):
            break
    return min(matches, key=matches.__getitem__)


def steps_to(elements: Sequence[Element]) -> list[str]:
    """Return simple selectors that match all of `elements`, the most telling first and their bare tag last."""
    first = elements[0]
    tag = first.tag if _IS_IDENTIFIER(first.tag) and all(other.tag == first.tag for other in elements) else ""
    shared = [name for name in _classes(first) if all(other.has_class(name) for other in elements)]
    # "product" will hold on other pages, where "in-stock" may not.
    shared.sort(key=lambda name: (not names_container(name), not class_words(name)))
    found = [f"{tag}.{name}" for name in shared[:_MAX_CLASSES]]
    # An id with a number in it is likely to be another on the next page.
    if len(set(elements)) == 1 and re.fullmatch(r"[A-Za-z][A-Za-z_-]*", first.attr("id") or ""):
        found.insert(0, f"#{first.attr('id')}")
    return [*found, tag or "*"]


def _classes(element: Element) -> list[str]:
    return [name for name in (element.attr("class") or "").split() if _IS_IDENTIFIER(name)]


def _candidates(elements: Sequence[Element]) -> Iterator[str]:
    """Yield selectors that match all of `elements`, in order of preference."""
    *named, bare = own = steps_to(elements)
    yield from named
    path = own[0]
    for level in range(_MAX_ANCESTORS):
        elements = list(dict.fromkeys(parent for e in elements if isinstance(parent := e.parent, Element)))
        if not elements:
            return
        outer = steps_to(elements)
        yield from (f"{step}{' ' if level else ' > '}{own[0]}" for step in outer[:-1])
        path = f"{outer[0]} > {path}"
        # `ul > li` and `div > div` are not offered, because they would match much else on other pages.
        if level or bare not in ("li", "div") or named:
            yield path


def _narrowed(tree: Tree, selector: str, wanted: Sequence[Element], allowed: Sequence[Element] = ()) -> str:
    """Add conditions to `selector`, greedily, until it matches only the wanted and the allowed elements."""
    known = {*wanted, *allowed}
    extras = [element for element in tree.select(selector) if element not in known and not _is_blank(element)]
    for _ in range(_MAX_CONDITIONS):
        if not extras:
            break
        safe = (
            condition
            for condition in dict.fromkeys(_conditions(wanted[0], extras[0]))
            if not extras[0].matches(condition) and all(element.matches(condition) for element in wanted)
        )
        best = min(safe, key=lambda condition: sum(extra.matches(condition) for extra in extras), default=None)
        if best is None:
            extras = extras[1:]
        else:
            selector += best
            extras = [extra for extra in extras if extra.matches(best)]
    return selector


def _conditions(wanted: Element, extra: Element) -> Iterator[str]:
    """Yield conditions that might tell two elements apart.

    Exclusions come first, because on another page a record may lack a part that all of these have.
    """
    yield from (f":not(.{name})" for name in _classes(extra))
    yield from (f".{name}" for name in _classes(wanted))
    ancestors = [node for node in islice(extra.ancestors, _MAX_ANCESTORS) if isinstance(node, Element)]
    yield from (f":not({step} *)" for ancestor in ancestors for step in steps_to([ancestor]))
    yield from (f":not(:has({step}))" for step in _parts(extra))
    yield f":has(> :nth-child({1 + sum(isinstance(node, Element) for node in extra)}))"
    yield from (f":has({step})" for step in _parts(wanted))
    yield from (":not(:first-child)", ":not(:last-child)")
    yield f":not(:nth-child({_place(extra)}))"
    for ancestor in ancestors:
        yield f":not({steps_to([ancestor])[0]}:nth-child({_place(ancestor)}) *)"


def _place(element: Element) -> int:
    return 1 + sum(isinstance(node, Element) for node in element.previous_siblings)


def _parts(element: Element) -> Iterator[str]:
    for part in islice(element.iter_elements(), _MAX_DESCENDANTS):
        yield from steps_to([part])[-2:]
