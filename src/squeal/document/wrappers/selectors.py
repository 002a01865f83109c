"""The CSS selectors that might lead to an element on other pages too, each with its cost."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice, pairwise, product

from turbohtml import Element, Node

from squeal.document.wrappers.names import BARE, Step

# These were set by judgement, and checked with benchmarks/examples.py.
_MAX_LEVELS = 12  # ancestors that may anchor a selector
_PER_LEVEL = 0.1
_PER_CHILD_STEP = 0.3  # a spelled-out path breaks when a wrapper is added
_UNNAMED = 1.0  # the whole selector is a tag or a generated class
_NEIGHBOUR = 0.6  # the selector relies on the element before
_POSITION = 3.0  # it relies on a count of siblings
_MAX_EARLIER = 2  # siblings that are counted
_MAX_COUNTED = 4  # levels at which they are
_WEAKER_STEP = 0.3  # the weight of the less telling of two steps

BY_POSITION = ":nth-of-type"

StepsOf = Callable[[Element], list[Step]]


def leading_to(element: Element, steps_of: StepsOf) -> Iterator[tuple[str, float]]:
    """Yield selectors that name the element: alone, under one of its ancestors, or after its neighbour."""
    own = steps_of(element)
    yield from ((step.css, step.cost + (_UNNAMED if step.cost >= BARE else 0)) for step in own)
    path = own[0].css
    for level, ancestor in enumerate(ancestors(element)):
        for anchor in steps_of(ancestor):
            for step in own:
                yield f"{anchor.css} {step.css}", _combined_cost(anchor.cost, step.cost) + level * _PER_LEVEL
                if not level:
                    yield f"{anchor.css} > {step.css}", _combined_cost(anchor.cost, step.cost) + _PER_LEVEL / 2
            if level:
                yield f"{anchor.css} > {path}", _combined_cost(anchor.cost, BARE) + level * _PER_CHILD_STEP
        path = f"{steps_of(ancestor)[0].css} > {path}"
    yield from _after_neighbour(element, steps_of)
    yield from _by_position(element, steps_of)


def with_subheadings(item: Element, steps_of: StepsOf) -> Iterator[tuple[str, float]]:
    """Yield selectors for a run of passages like this one, together with any subheadings between them."""
    for level, ancestor in enumerate(ancestors(item)):
        if ancestor.tag not in ("ul", "ol", "li"):
            for anchor, step in product(steps_of(ancestor), steps_of(item)):
                cost = _combined_cost(anchor.cost, step.cost) + level * _PER_LEVEL
                yield f"{anchor.css} :is({step.css}, h3, h4, h5)", cost


def ancestors(node: Node) -> Iterator[Element]:
    """Yield the nearest elements around a node, without the body, whose classes describe the whole page."""
    around = (one for one in node.ancestors if isinstance(one, Element) and one.tag not in ("html", "body"))
    return islice(around, _MAX_LEVELS)


def _after_neighbour(element: Element, steps_of: StepsOf) -> Iterator[tuple[str, float]]:
    path: list[str] = []
    for level, inner in enumerate([element, *islice(ancestors(element), 2)]):
        path.insert(0, steps_of(inner)[0].css)
        neighbour = next((node for node in inner.previous_siblings if isinstance(node, Element)), None)
        for anchor in steps_of(neighbour) if neighbour is not None else ():
            if anchor.cost < BARE and anchor not in steps_of(inner):  # or it would only mean "the second"
                cost = _combined_cost(anchor.cost, BARE) + _NEIGHBOUR + level * _PER_CHILD_STEP
                yield f"{anchor.css} + {' > '.join(path)}", cost


def _by_position(element: Element, steps_of: StepsOf) -> Iterator[tuple[str, float]]:
    """Yield the last resort: a count of elements from a named ancestor, as for the third step of a breadcrumb."""
    path: list[str] = []
    for inner, ancestor in pairwise([element, *islice(ancestors(element), _MAX_COUNTED)]):
        earlier = sum(isinstance(node, Element) and node.tag == inner.tag for node in inner.previous_siblings)
        if earlier > _MAX_EARLIER and inner.tag != "td":
            return  # the columns of a table keep their places, but a long run of tags or options does not
        path.insert(0, steps_of(inner)[0].css + (f"{BY_POSITION}({earlier + 1})" if earlier else ""))
        for anchor in steps_of(ancestor):
            if anchor.cost < BARE and BY_POSITION in (selector := " > ".join([anchor.css, *path])):
                yield selector, _POSITION + anchor.cost + len(path) * _PER_CHILD_STEP


def _combined_cost(one: float, other: float) -> float:
    return min(one, other) + _WEAKER_STEP * max(one, other)
