"""Find out how much of an ORDER BY is known before a fetch.

To ask for the first rows is to filter on the sort keys, only with a bound that is not known yet. So each key travels
down to the relations as a condition of its own, a *marker*, under the same rules as any filter:

    ORDER BY l.position DESC LIMIT 3    gives the marker    squeal_sort_key(0, 1, l.position)

If it reaches a relation and can be evaluated in the demand, that tells where each key's rows will come in the answer.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import count, takewhile

from sqlglot import exp

from squeal.planner import tree

_MARKER = "squeal_sort_key"  # its arguments: the term's number, whether it is descending, and its value


def sort_markers(block: exp.Expr, can_filter_on: Callable[[exp.Expr], bool]) -> list[exp.Expr]:
    """Return a marker for each term of a limited block's ORDER BY that could stand in its WHERE."""
    markers: list[exp.Expr] = []
    for number, term in enumerate(tree.order_terms(block) if block.args.get("limit") else ()):
        value = tree.sorted_by(term, block)
        is_of_one_row = not block.args.get("distinct") or (tree.bare(term.this).is_int and not tree.is_collated(value))
        value = tree.plain(value)
        if is_of_one_row and can_filter_on(value) and not tree.find_all(value, exp.Select):
            numbers = map(exp.Literal.number, (number, int(bool(term.args.get("desc")))))
            markers.append(tree.call(_MARKER, *numbers, value))
    return markers


def is_marker(condition: exp.Expr) -> bool:
    return tree.function_name(condition) == _MARKER


def ascending_value(condition: exp.Expr) -> exp.Expr | None:
    """Return the value of a marker whose order is ascending, and None for any other condition."""
    return condition.expressions[2] if is_marker(condition) and condition.expressions[1].name == "0" else None


def leading_sort_keys(conditions: Iterable[exp.Expr]) -> tuple[exp.Expr, ...]:
    """Return the values of the first terms of the ORDER BY, up to one that has no marker among the conditions."""
    values = {int(marker.expressions[0].name): marker.expressions[2] for marker in filter(is_marker, conditions)}
    return tuple(values[number] for number in takewhile(values.__contains__, count()))
