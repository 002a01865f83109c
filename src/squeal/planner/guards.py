"""Find when the expression around a subquery needs its value, so that nothing is fetched for the other rows."""

from __future__ import annotations

from collections.abc import Iterator

from sqlglot import exp

from squeal.planner import tree


def guards(path: list[exp.Expr]) -> Iterator[exp.Expr]:
    """Yield the conditions under which CASE, AND, OR, FILTER, coalesce or iif needs the value of `path[0]` at all."""
    for step in path:
        parent = step.parent
        if isinstance(parent, exp.Filter) and step.arg_key == "this":
            yield from tree.conjuncts(parent.expression)
        elif isinstance(step, exp.Filter | exp.Window) or tree.is_aggregate_call(step):
            return  # the conditions further out are about another row
        elif isinstance(parent, exp.Connector):
            other = parent.this if step is parent.expression else parent.expression
            if isinstance(parent, exp.Or):
                yield _is_not_true(other)
            elif only_truth_matters(parent):
                yield from tree.conjuncts(other)
        elif isinstance(parent, exp.If) and step.arg_key == "true" and parent.parent and not parent.parent.this:
            yield from tree.conjuncts(parent.this)
        elif isinstance(parent, exp.Case) and not parent.this:
            earlier = parent.args["ifs"][: step.index] if step.arg_key == "ifs" else parent.args["ifs"]
            yield from (_is_not_true(branch.this) for branch in earlier)
        elif parent and tree.function_name(parent) in ("coalesce", "ifnull"):
            for argument in parent.expressions[: step.index]:
                yield exp.Is(this=tree.bracketed(argument), expression=exp.Null())
        elif parent and tree.function_name(parent) == "iif" and len(parent.expressions) <= 3 and step.index:
            test = parent.expressions[0]
            yield from tree.conjuncts(test) if step.index == 1 else [_is_not_true(test)]


def _is_not_true(condition: exp.Expr) -> exp.Expr:
    return tree.call("iif", condition.copy(), exp.Literal.number(0), exp.Literal.number(1))


def only_truth_matters(condition: exp.Expr) -> bool:
    """Return whether NULL and false have the same effect where `condition` stands."""
    while isinstance(condition.parent, exp.Paren | exp.Connector):
        condition = condition.parent
    return isinstance(condition.parent, exp.Where | exp.Having) or condition.arg_key == "on"
