"""Choose the rules for each field: of those that give the examples' values, the ones most likely to hold elsewhere."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import Enum
from itertools import islice
from typing import NamedTuple

from turbohtml import Node

from squeal.document.wrappers.candidates import Candidate, candidates
from squeal.document.wrappers.places import comparison_key
from squeal.document.wrappers.rules import ExamplePage, Rule

Value = str | list[str] | None  # None says that the page lacks the field

# These were set by judgement, and checked with benchmarks/examples.py.
_APART = 2.4  # the most that a place costs for being far from another field's
_NEAR = 4  # the number of shared ancestors that halves that
_NEARLY_CHEAPEST = 0.5  # a rule within this of a field's cheapest shows where the field may stand
_SURE = 0.9  # a rule this cheap names the field, so it is a fallback for where the best one finds nothing
_MAX_TRIED = 1500  # rules for each field and example


class Fit(float, Enum):
    """How well a rule gives a value, as a cost."""

    EXACT = 0.0
    FIRST_OF_SEVERAL = 2.0  # later matches give other values, so the rule depends on the order of the page
    LONGER_LIST = 3.0  # the example gave only the first items


class Example(NamedTuple):
    page: ExamplePage
    values: Mapping[str, Value]


def induce(examples: Sequence[Example]) -> dict[str, list[Rule]]:
    """Return each field's rules, of which the first that gives a value counts. There are none if none fits."""
    fields = dict.fromkeys(field for example in examples for field in example.values)
    options = {field: _decision_list(field, [one for one in examples if field in one.values]) for field in fields}
    likely = {field: _likely_nodes(choices[0]) for field, choices in options.items() if choices}

    def choose(field: str, choices: Sequence[Candidate]) -> list[Rule]:
        # A value often stands in several places. The fields of one thing tend to stand together.
        others = [nodes for name, nodes in likely.items() if name != field and nodes]
        best, *rest = sorted(choices, key=lambda one: one.cost + _APART * _distance(one.node, others))
        if len(options[field]) > 1:  # a fallback would come before the rule for the next layout
            return [best.rule]
        fallbacks = (one.rule for one in rest if one.cost <= _SURE and not _are_nested(one.node, best.node))
        return list(dict.fromkeys([best.rule, *islice(fallbacks, 1)]))

    return {field: [rule for choices in options[field] for rule in choose(field, choices)] for field in fields}


def fit(page: ExamplePage, rule: Rule, value: Value) -> Fit | None:
    """Return how well a rule gives a value, or None if it does not."""
    read = page.values(rule)
    if not value:
        return None if any(read) else Fit.EXACT

    def compared(text: str) -> str:
        return comparison_key((rule.is_url and page.absolute(text)) or text)

    if isinstance(value, str):
        wanted = compared(value)
        if comparison_key(next(read, None) or "") != wanted:
            return None
        has_others = any(text and comparison_key(text) != wanted for text in read)
        return Fit.FIRST_OF_SEVERAL if has_others else Fit.EXACT
    items = filter(None, read)
    if any(comparison_key(next(items, "")) != compared(item) for item in value):
        return None
    return Fit.LONGER_LIST if any(items) else Fit.EXACT


def _decision_list(field: str, examples: Sequence[Example]) -> list[list[Candidate]]:
    """Return the choices for each of a field's rules. One rule is enough unless the examples differ in layout.

    This is sequential covering. Each rule is right on as many of the remaining examples as can be, and gives
    nothing on the rest of them.
    """
    proposed: dict[Rule, Candidate] = {}
    for page, values in examples:
        if value := values[field]:
            for one in candidates(page, field, value)[:_MAX_TRIED]:
                proposed.setdefault(one.rule, one)
    choices = []
    while any(example.values[field] for example in examples):
        covers = _covers(field, sorted(proposed.values(), key=lambda one: one.cost), examples)
        if not covers:
            return []
        covered = max(covers, key=len)
        choices.append(list(covers[covered].values()))
        examples = [example for index, example in enumerate(examples) if index not in covered]
    return choices


def _covers(
    field: str, proposed: Sequence[Candidate], examples: Sequence[Example]
) -> dict[frozenset[int], dict[Node | None, Candidate]]:
    """Group the rules that are wrong on no example by those that they are right on. Keep the best for each node."""
    positive = frozenset(index for index, example in enumerate(examples) if example.values[field])
    covers: dict[frozenset[int], dict[Node | None, Candidate]] = {}
    for cost, rule, node in proposed:
        if (known := covers.get(positive, {}).get(node)) and known.cost <= cost:
            continue
        fits = [fit(page, rule, values[field]) for page, values in examples]
        covered = frozenset(index for index in positive if fits[index] is not None)
        other_pages = (example.page for index, example in enumerate(examples) if index not in covered)
        if covered and not any(any(page.values(rule)) for page in other_pages):
            best = covers.setdefault(covered, {})
            cost += max(filter(None, fits), default=0)
            if node not in best or cost < best[node].cost:
                best[node] = Candidate(cost, rule, node)
    return covers


def _likely_nodes(choices: Sequence[Candidate]) -> list[Node]:
    least = min(one.cost for one in choices)
    return [one.node for one in choices if one.node is not None and one.cost <= least + _NEARLY_CHEAPEST]


def _are_nested(one: Node | None, other: Node | None) -> bool:
    return one is not None and other is not None and bool({one, other} & {*one.ancestors, *other.ancestors})


def _distance(node: Node | None, others: Sequence[Sequence[Node]]) -> float:
    """Return how far a node is from each other field, from 0 to 1 by the ancestors that they share, summed."""
    own = set(node.ancestors if node is not None else ())
    shared = (max(len(own.intersection(other.ancestors)) for other in nodes) for nodes in others)
    return sum(_NEAR / (count + _NEAR) for count in shared)
