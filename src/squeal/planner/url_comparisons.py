"""Normalise every value that is compared with a URL column.

p.url = t.address    becomes    p.url = squeal_url(t.address)
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from sqlglot import exp

from squeal.planner import tree
from squeal.planner.names import Names

NORMALIZE = "squeal_url"

_COMPARISONS = (exp.EQ, exp.NEQ, exp.NullSafeEQ, exp.NullSafeNEQ)


def normalize_compared_urls(statement: exp.Expr, names: Names) -> None:
    origins = _Origins(statement, names)
    for node in list(statement.find_all(*_COMPARISONS, exp.In, exp.Case)):
        if isinstance(node.parent, exp.Update):
            continue  # an assignment
        sides = [tree.bare(side) for side in _compared(node)]
        traced = [[origins.of(side, position) for position in range(_width(side))] for side in sides]
        for position, kinds in enumerate(zip(*traced, strict=False)):
            if any(True in kind for kind in kinds):
                with _list_detached(node):
                    for side, kind in zip(sides, kinds, strict=True):
                        if False in kind:
                            _normalize(side, position, names)


@contextmanager
def _list_detached(node: exp.Expr) -> Iterator[None]:
    """sqlglot walks a whole list to replace one item, so each item of an IN list gets a parent of its own meanwhile."""
    holders = [exp.Paren(this=item) for item in node.expressions] if isinstance(node, exp.In) else []
    yield
    if holders:
        node.set("expressions", [holder.this for holder in holders])


def _compared(node: exp.Expr) -> list[exp.Expr]:
    if isinstance(node, exp.Case):
        return [node.this, *(branch.this for branch in node.args["ifs"])] if node.this else []
    if isinstance(node, exp.In):
        return [node.this, *node.expressions, *filter(None, [node.args.get("query")])]
    return [node.this, node.expression]


def _width(side: exp.Expr) -> int:
    """A row value has several columns, and each is compared on its own."""
    if isinstance(side, exp.Subquery):
        return len(tree.outputs(tree.query_of(side)))
    return len(side.expressions) if isinstance(side, exp.Tuple) else 1


def _normalize(side: exp.Expr, position: int, names: Names) -> None:
    values = [side.expressions[position] if isinstance(side, exp.Tuple) else side]
    if isinstance(side, exp.Subquery):
        query = tree.query_of(side)
        if _compares_its_own_rows(query):
            side.set("this", query := tree.select_from(query, names.new_alias("compared")))
        values = [branch.expressions[position].this for branch in tree.branches(query)]
    for value in values:
        tree.wrap(value, lambda inner: tree.call(NORMALIZE, inner))


def _compares_its_own_rows(query: exp.Expr) -> bool:
    """If so, it is normalised from outside, which cannot change what it groups, sorts or removes."""
    if any(query.args.get(clause) for clause in ("group", "order", "limit")):
        return True
    if isinstance(query, exp.Union):
        return _compares_its_own_rows(query.this) or _compares_its_own_rows(query.expression)
    return isinstance(query, exp.SetOperation)


class _Origins:
    def __init__(self, statement: exp.Expr, names: Names) -> None:
        self._names = names
        self._subqueries = {node.alias: node.this for node in statement.find_all(exp.Subquery) if node.alias}

    def of(self, side: exp.Expr, position: int) -> set[bool]:
        """For each place that one column of `side` may come from, whether it is a URL column."""
        if isinstance(side, exp.Subquery):
            return set(self._trace_output(tree.query_of(side), position, frozenset()))
        return set(self._trace(side.expressions[position] if isinstance(side, exp.Tuple) else side, frozenset()))

    def _trace(self, value: exp.Expr, seen: frozenset[exp.Expr]) -> Iterator[bool]:
        value = tree.bare(value)
        if isinstance(value, exp.Null) or value in seen:
            return
        if isinstance(value, exp.Subquery):
            yield from self._trace_output(tree.query_of(value), 0, seen)
        elif tree.function_name(value) in ("coalesce", "ifnull", "min", "max"):
            for argument in value.expressions:
                yield from self._trace(argument, seen)
        elif not isinstance(value, exp.Column):
            yield tree.function_name(value) == NORMALIZE
        elif relation := self._names.relations.get(value.table):
            yield value.name in relation.url_columns
        elif query := self._subqueries.get(self._names.self_references.get(value.table, value.table)):
            yield from self._trace_output(query, tree.outputs(query).index(value.name), seen | {value})
        else:
            yield False

    def _trace_output(self, query: exp.Expr, position: int, seen: frozenset[exp.Expr]) -> Iterator[bool]:
        for branch in tree.branches(query):
            yield from self._trace(branch.expressions[position].this, seen)
