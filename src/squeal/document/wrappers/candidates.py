"""The rules that lead to a value on one page, each with its cost."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from turbohtml import Element, Node

from squeal.document.wrappers import labels, names, selectors
from squeal.document.wrappers.patterns import patterns
from squeal.document.wrappers.places import Place, comparison_key, places
from squeal.document.wrappers.rules import ExamplePage, Rule

# These add to the cost of a selector. They were set by judgement, and checked with benchmarks/examples.py.
_NAMED = -0.7  # the rule has the field's name in it
_SUBHEADED = -0.8  # a list of passages takes in its subheadings
_ATTRIBUTE = 1.4  # the value is an attribute, which the user is less likely to have meant than a text
_IN_MENU = 1.0  # a menu has the same words on every page
_UNSCOPED = 0.6  # a list takes every match on the page, so it is safer inside a container
_UNION = 1.0  # a list needs several selectors
_PART = 1.5  # the value is cut out of a longer text
_TRIMMED = 0.4  # it is cut from punctuation alone
_ENTITY = 1.5  # the whole cost of a JSON path
_PER_KEY = 0.1  # in that path

_PROSE = 300  # characters around a value that add 1 to its cost
_MAX_PROSE_COST = 2
_MAX_KINDS = 4  # of element in one list
_MAX_PER_KIND = 300  # selectors tried
_PASSAGE = 60  # the mean length, in characters, from which the items of a list are prose
_SYNONYMS = ({"title", "name", "headline", "h1"}, {"description", "summary", "excerpt"}, {"author", "byline"})


class Candidate(NamedTuple):
    cost: float
    rule: Rule
    node: Node | None  # where the value stands; None in an entity


def candidates(page: ExamplePage, field: str, value: str | list[str]) -> list[Candidate]:
    """Return rules that match a value, or an item of a list, the cheapest first. They may match much else too."""
    if isinstance(value, str):
        return _cheapest_first(_leading_to(page, field, value))
    is_prose = sum(map(len, value)) >= _PASSAGE * len(value)
    # The first item may be a subheading, which the longest is not.
    seeds = dict.fromkeys([value[0], max(value, key=len)])
    found = [one for item in seeds for one in _leading_to(page, field, item, in_list=True, is_prose=is_prose)]
    return _cheapest_first([*found, *_union(page, field, value)])


def _cheapest_first(found: Iterable[Candidate]) -> list[Candidate]:
    return sorted(found, key=lambda one: (one.cost, len(one.rule.selector)))


def _leading_to(
    page: ExamplePage, field: str, value: str, in_list: bool = False, is_prose: bool = False
) -> Iterator[Candidate]:
    field_words = {word.removesuffix("s") for word in names.words(field) if len(word) > 2}
    field_words = field_words.union(*(group for group in _SYNONYMS if group & field_words))
    steps_of = cache(lambda element: names.steps(element, [value, *page.headline]))
    for place in places(page, value):
        if in_list and _holds_items(place):
            continue
        cuts = _patterns_for(place, value)
        found = _entity_rules(place, in_list) if place.node is None else _node_rules(place, steps_of, is_prose)
        for cost, rule in found:
            if any(text in rule.selector for text in page.headline):
                continue  # the headline is no label
            for pattern, extra in cuts:
                whole = rule._replace(pattern=pattern)
                yield Candidate(cost + extra + _wording_cost(whole, field_words, in_list), whole, place.node)


def _patterns_for(place: Place, value: str) -> list[tuple[str | None, float]]:
    """Return the patterns that cut a value out of its place, with their costs. A whole text needs no pattern."""
    rest = place.before + place.after
    if not rest:
        return [(None, 0)]
    part = _PART + min(len(rest) / _PROSE, _MAX_PROSE_COST) if re.search(r"\w", rest) else _TRIMMED
    return [(pattern, part + cost) for pattern, cost in patterns(place.before, value, place.after)]


def _wording_cost(rule: Rule, field_words: set[str], in_list: bool) -> float:
    """Favour a rule that mentions its field, and doubt one that would take a list from the whole page."""
    written = f"{rule.selector} {rule.attribute or ''} {rule.pattern or ''}".lower()
    if any(word in written for word in field_words):
        return _NAMED
    is_unscoped = in_list and rule.language == "css" and " " not in rule.selector
    return _UNSCOPED if is_unscoped else 0


def _holds_items(place: Place) -> bool:
    """Return whether a place is a list rather than its item. With only one item, the two have the same text."""
    node = place.node
    return isinstance(node, Element) and not place.name and node.tag != "li" and node.select_one("li") is not None


def _entity_rules(place: Place, in_list: bool) -> Iterator[tuple[float, Rule]]:
    path = place.name or ""
    with_wildcard = [f"{path[: index.start()]}[*]{path[index.end() :]}" for index in re.finditer(r"\[\d+\]", path)]
    for selector in with_wildcard if in_list else [path]:
        if not re.search(r"\[[1-9]", selector):  # a later item is a position
            yield _ENTITY + _PER_KEY * selector.count("."), Rule("entity", selector, is_url=place.is_url)


def _node_rules(place: Place, steps_of: selectors.StepsOf, is_prose: bool) -> Iterator[tuple[float, Rule]]:
    node, attribute = place.node, place.name
    assert node is not None
    by_css: list[tuple[str, float]] = []
    by_label = list(labels.after_label(node))
    extra = 0.0
    if isinstance(node, Element):
        if attribute:
            extra += _ATTRIBUTE
        if node.closest("nav, select, .menu") is not None:
            extra += _IN_MENU
        by_css += selectors.leading_to(node, steps_of)
        if not attribute:
            by_label += labels.opening_with(node, place.before)
        if is_prose and not attribute:
            by_css += ((css, cost + _SUBHEADED) for css, cost in selectors.with_subheadings(node, steps_of))
    for css, cost in by_css:
        yield cost + extra, Rule("css", css, attribute, place.is_url)
    if not attribute or names.is_plain(attribute):
        for path, cost in by_label:
            yield cost + extra, Rule("xpath", f"{path}/@{attribute}" if attribute else path, None, place.is_url)


def _union(page: ExamplePage, field: str, items: list[str]) -> Iterator[Candidate]:
    """Cover a list that has several kinds of element with a selector for each kind, by greedy set cover."""
    left = Counter(map(comparison_key, items))
    parts: list[Candidate] = []
    for item in items:
        if left[comparison_key(item)]:
            tried = _cheapest_first(_leading_to(page, field, item))[:_MAX_PER_KIND]
            options = [(one, read) for one in tried if (read := _items_read(page, one.rule, left))]
            if not options or len(parts) == _MAX_KINDS:
                return
            part, read = max(options, key=lambda option: option[1].total())
            parts.append(part)
            left -= read
    if len(parts) > 1:
        selector = ", ".join(part.rule.selector for part in parts)
        yield Candidate(max(part.cost for part in parts) + _UNION, Rule("css", selector), parts[0].node)


def _items_read(page: ExamplePage, rule: Rule, items: Counter[str]) -> Counter[str] | None:
    """Return the items that a plain selector reads, or None if it reads anything else."""
    if rule != Rule("css", rule.selector):
        return None
    read: Counter[str] = Counter()
    for text in map(comparison_key, filter(None, page.values(rule))):
        read[text] += 1
        if read[text] > items[text]:
            return None
    return read
