"""Read a lazy sequence of rows only as far as its conditions allow: see `Access.numbered_by`.

A row's number is not known before the fill, but the number of each key's next row is. A condition that sets an upper
bound is rewritten to test that, so the demand gives just the keys whose next row, or a later one, can matter:

    p.page_no BETWEEN 2 AND 3    becomes    squeal_next_number(..., p.url) <= 3
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator

from sqlglot import exp

from squeal.planner import tree
from squeal.planner.ordering import ascending_value
from squeal.planner.signature import Access, Key

NEXT_NUMBER = "squeal_next_number"  # its arguments: the use's alias, the access's name, and a value for each input


def on_next_row(
    conditions: Iterable[exp.Expr], alias: str, access: Access, given: Container[Key]
) -> Iterator[exp.Expr]:
    """Yield the conditions, with those that bound the number from above turned into tests of the next number."""
    assert access.numbered_by
    number = tree.column(alias, access.numbered_by)
    inputs = [tree.column(alias, key.column) if key in given else exp.Null() for key in access.inputs]
    call = tree.call(NEXT_NUMBER, *map(exp.Literal.string, (alias, access.name)), *inputs)
    next_number = exp.Cast(this=call, to=exp.Var(this="INTEGER"))  # to compare as the column would

    def rewritten(condition: exp.Expr) -> exp.Expr:
        if isinstance(condition, exp.And | exp.Or):
            return tree.connect(map(rewritten, tree.operands(condition, type(condition))), type(condition))
        copy = condition.copy()
        if (value := ascending_value(copy)) and tree.bare(value) == number:
            value.replace(next_number.copy())
        elif bounds := _upper_bounds(condition, number):
            tests = (operator(this=next_number.copy(), expression=tree.bracketed(bound)) for operator, bound in bounds)
            return tree.connect(tests, exp.Or)
        return copy

    for condition in conditions:
        yield from tree.conjuncts(rewritten(condition))


def _upper_bounds(condition: exp.Expr, number: exp.Expr) -> list[tuple[type[exp.Expr], exp.Expr]]:
    """Return pairs of `<` or `<=` and a value, of which `number` meets one wherever `condition` holds."""
    if isinstance(condition, exp.In | exp.Between) and tree.bare(condition.this) == number:
        highest = condition.expressions if isinstance(condition, exp.In) else [condition.args["high"]]
        return [(exp.LTE, value) for value in highest]
    for (side, other), strict, loose in zip(
        tree.both_ways(condition), (exp.LT, exp.GT), (exp.LTE, exp.GTE), strict=True
    ):
        if isinstance(condition, (strict, loose, exp.EQ, exp.NullSafeEQ)) and tree.bare(side) == number:
            return [(exp.LT if isinstance(condition, strict) else exp.LTE, other)]
    return []
