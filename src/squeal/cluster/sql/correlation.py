"""Spark turns a correlated subquery into a join, and can do so only in some places. Refuse the others by name."""

from __future__ import annotations

from collections.abc import Iterator

from sqlglot import exp

from squeal.cluster.sql.values import unsupported
from squeal.planner import tree


def prepare(statement: exp.Expr) -> None:
    """Move the subqueries that can be moved to where Spark takes them, and raise if any other is out of place."""
    for block in tree.find_all(statement, exp.Select):
        _move_from_on_to_where(block)
    for query in _subqueries(statement):
        if outer := tree.free_aliases(query):
            _check(query, outer)


def _subqueries(node: exp.Expr) -> Iterator[exp.Expr]:
    """Yield the queries that stand in expressions, and not in a FROM."""
    for query in tree.find_all(node, *tree.QUERIES):
        holder = _holder(query)
        if query is not node and holder and not (isinstance(holder, exp.SetOperation) or tree.is_source(holder)):
            yield query


def has_correlated_subquery(node: exp.Expr) -> bool:
    return any(tree.free_aliases(query) for query in _subqueries(node))


def _move_from_on_to_where(block: exp.Select) -> None:
    """Move an inner join's conditions that have subqueries or outer columns, unless another join pads its rows."""
    own = _own_aliases(block)
    for join in [node for node in tree.own_nodes(block) if isinstance(node, exp.Join) and not node.side]:
        on = join.args.get("on")
        is_misplaced = on and (tree.find_all(on, *tree.QUERIES) or tree.free_aliases(on) - own)
        if on and is_misplaced and not any(_is_padded(*step) for step in _path(join, block)):
            tree.add_filter(block, on.pop())


def _path(node: exp.Expr, ancestor: exp.Expr) -> Iterator[tuple[exp.Expr, exp.Expr]]:
    """Yield each node on the way up to an ancestor, with its parent."""
    while node is not ancestor and (parent := node.parent):
        yield node, parent
        node = parent


def _check(query: exp.Expr, outer: set[str]) -> None:
    block = query.find_ancestor(exp.Select)
    if not block or not outer <= _own_aliases(block):
        raise unsupported("a subquery uses a column from more than one level outside it")
    if isinstance(join := query.find_ancestor(exp.Join, exp.Select), exp.Join):
        _check_in_on(query, outer, join)
    for column in tree.free_columns(query):
        _check_outer_column(column, query)


def _check_in_on(query: exp.Expr, outer: set[str], join: exp.Join) -> None:
    test, right = _holder(query), tree.aliases_defined(join.this)
    if isinstance(test, exp.In) and query.parent is test.args.get("query"):
        outer = outer | tree.free_aliases(test.this)
    elif not isinstance(test, exp.Exists):
        raise unsupported("the ON of an outer or bracketed join takes a correlated subquery only in EXISTS or IN")
    if outer & right and outer - right:
        raise unsupported("a subquery in the ON of an outer or bracketed join uses both sides of the join")


def _check_outer_column(column: exp.Column, query: exp.Expr) -> None:
    """Check each node on the way from an outer query's column up to the subquery that uses it."""
    for node, parent in _path(column, query):
        if isinstance(parent, exp.Window):
            raise unsupported("a window in a subquery uses a column of the outer query")
        is_result = isinstance(parent, exp.Select) and node.arg_key not in ("from_", "joins", "where")
        if is_result and tree.is_aggregated(parent):
            raise unsupported("a subquery with an aggregate uses a column of the outer query outside WHERE and ON")
        if _is_padded(node, parent):
            raise unsupported("the optional side of an outer join in a subquery uses a column of the outer query")


def _is_padded(node: exp.Expr, parent: exp.Expr) -> bool:
    """Tell whether a node is all or part of a side that one of its parent's joins may pad with nulls."""
    if isinstance(parent, exp.Join):
        return node is parent.this and parent.side in ("LEFT", "FULL")
    later = (parent.args.get("joins") or []) if node.arg_key in ("from_", "this", "joins") else []
    return any(join.side in ("RIGHT", "FULL") for join in later[0 if node.index is None else node.index + 1 :])


def _holder(query: exp.Expr) -> exp.Expr | None:
    """Return the node in which a query stands, its brackets aside."""
    holder = query.parent
    while isinstance(holder, exp.Subquery) and not holder.alias:
        holder = holder.parent
    return holder


def _own_aliases(block: exp.Expr) -> set[str]:
    return {node.alias for node in tree.own_nodes(block) if tree.is_source(node)}
