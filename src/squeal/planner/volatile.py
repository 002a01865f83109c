"""Evaluate only once whatever could give two answers, so that a demand query and the final query agree.

A subquery with LIMIT or `random()` is *hoisted*: moved out of the statement and materialised in a table of its own.
So is a recursive CTE, which the engine runs a round at a time. A correlated subquery cannot move. It is *memoised*
instead, in `squeal_once(number, outer values..., value)`, which returns the first value that it saw for those.
A correlated recursive CTE is left to SQLite, and its relations are filled over and over until it finds no new key.
"""

from __future__ import annotations

from dataclasses import dataclass

from sqlglot import exp

from squeal.planner import tree
from squeal.planner.names import Names

ONCE = "squeal_once"

# The similarities change with each page that is fetched.
_RANDOM = frozenset({"random", "randomblob", "content_similarity", "link_similarity", "semantic_similarity"})
_CLOCK = frozenset({"date", "time", "datetime", "julianday", "unixepoch", "strftime", "timediff"})


@dataclass(eq=False)
class Hoisted:
    """A subquery that was moved out of the statement, which now reads `table` in its place."""

    table: str
    label: str
    query: exp.Expr
    is_recursive: bool
    uses: int = 0

    @property
    def batch_table(self) -> str:
        """Return the table that the recursive branches read in place of the CTE. It holds the rows being expanded."""
        return f"{self.table}_batch"


def is_random(node: exp.Expr) -> bool:
    """Return whether evaluating `node` again may give another value."""
    return any(tree.function_name(part) in _RANDOM for part in tree.walk(node, prune=_is_memoized))


def hoist_volatile(statement: exp.Expr, root: exp.Expr, names: Names) -> dict[str, Hoisted]:
    """Rewrite `statement`, whose own query is `root`. Return what was moved out, by the alias that reads it."""
    hoisted: dict[str, Hoisted] = {}
    by_identity: dict[object, Hoisted] = {}
    for query in reversed(tree.find_all(statement, *tree.QUERIES)):  # innermost first
        if query is root or isinstance(query.parent, exp.SetOperation):
            continue
        holder = query.parent
        assert holder is not None
        is_recursive = tree.is_source(holder) and holder.alias in names.self_references.values()
        if not (is_recursive or holder.alias in names.indexed or is_random(query) or query.args.get("limit")):
            continue
        if tree.free_aliases(query):
            _keep_in_place(query, holder, is_recursive, names)
            continue
        if not tree.is_source(holder):
            tree.wrap(query, lambda inner: tree.select_from(inner, names.new_alias("subquery")))
            holder = query.parent
            assert holder is not None
        moved = Hoisted(f"squeal_once_{len(by_identity) + 1}", holder.alias, query, is_recursive)
        moved = by_identity.setdefault(names.identities.get(holder.alias, moved), moved)
        moved.uses += 1
        hoisted[holder.alias] = moved
        _point_self_references(query, holder.alias, moved.batch_table, names)
        table = exp.Table(this=tree.name(moved.table), alias=holder.args["alias"], joins=holder.args.get("joins"))
        holder.replace(table)
        query.pop()
    return hoisted


def limit_row_subqueries(statement: exp.Expr, names: Names) -> None:
    """Give the query in `(a, b) = (query)` a LIMIT of 1. Only its first row counts, and that must be chosen once."""
    for row in tree.find_all(statement, exp.Tuple):
        comparison = row.find_ancestor(exp.EQ, exp.NEQ, exp.NullSafeEQ, exp.NullSafeNEQ)
        for side, other in tree.both_ways(comparison) if comparison else ():
            is_assignment = comparison and isinstance(comparison.parent, exp.Update)
            if tree.bare(side) is row and isinstance(other := tree.bare(other), exp.Subquery) and not is_assignment:
                query = tree.query_of(other)
                if query.args.get("limit"):
                    query = tree.select_from(query, names.new_alias("subquery"))
                query.set("limit", exp.Limit(expression=exp.Literal.number(1)))
                other.set("this", query)


def memoize_volatile_values(statement: exp.Expr, names: Names) -> None:
    """Fix the time for the whole statement, and a random value wherever it could be a key."""
    for node in tree.walk(statement):
        if _reads_clock(node):
            _memoize(node, node, names)
    for equality in tree.find_all(statement, exp.EQ):
        for side, other in tree.both_ways(equality):
            is_key = isinstance(side, exp.Column) and side.table in names.relations
            if is_key and is_random(other) and not tree.find_all(other, *tree.QUERIES):
                _memoize(other, other, names)


def _reads_clock(node: exp.Expr) -> bool:
    if isinstance(node, exp.CurrentDate | exp.CurrentTime | exp.CurrentTimestamp):
        return True
    arguments = node.expressions
    return tree.function_name(node) in _CLOCK and (
        not arguments or any(argument.is_string and argument.name.lower() == "now" for argument in arguments)
    )


def _is_memoized(node: exp.Expr) -> bool:
    return tree.function_name(node) == ONCE


def _memoize(node: exp.Expr, depends_on: exp.Expr, names: Names) -> None:
    names.memoized += 1
    columns = dict.fromkeys(column.copy() for column in tree.free_columns(depends_on))
    tree.wrap(node, lambda value: tree.call(ONCE, exp.Literal.number(names.memoized), *columns, value))


def _keep_in_place(query: exp.Expr, holder: exp.Expr, is_recursive: bool, names: Names) -> None:
    """Make a correlated subquery, which cannot be moved out, give the same rows each time."""
    if is_recursive:
        reads_web = bool(tree.aliases_defined(query) & names.relations.keys())
        for reference in _point_self_references(query, holder.alias, holder.alias, names):
            reference.meta[tree.ROWS_SO_FAR] = reads_web
        definition = exp.CTE(this=query, alias=exp.TableAlias(this=tree.name(holder.alias)))
        everything = tree.select_from(query.copy(), names.new_alias(holder.alias))
        source = everything.args["from_"].this
        source.replace(tree.aliased(exp.Table(this=tree.name(holder.alias)), source.alias))
        everything.set("with_", exp.With(expressions=[definition], recursive=True))
        holder.set("this", everything)
    elif not is_random(query):
        return  # the same plan over the same rows gives the same LIMIT
    elif holder.arg_key == "query" and len(tree.outputs(query)) == 1:
        _memoize_list(query, holder, names)
    elif not tree.is_source(holder) and len(tree.outputs(query)) == 1:
        _memoize(holder, query, names)


def _memoize_list(query: exp.Expr, holder: exp.Expr, names: Names) -> None:
    """Rewrite `IN (query)` as `IN (SELECT value FROM json_each(squeal_once(..., the rows as JSON)))`."""
    rows = tree.select_from(query, names.new_alias("subquery"))
    tree.wrap(rows.expressions[0].this, lambda value: tree.call("json_group_array", value))
    array, alias = exp.Subquery(this=rows), names.new_alias("item")
    items = tree.aliased(exp.Table(this=tree.call("json_each", array)), alias)
    holder.set("this", tree.select({"value": tree.column(alias, "value")}, items))
    _memoize(array, query, names)


def _point_self_references(query: exp.Expr, alias: str, table: str, names: Names) -> list[exp.Table]:
    """Make a recursive CTE's references to itself read `table`, and return them."""
    references = [found for found in tree.find_all(query, exp.Table) if names.self_references.get(found.alias) == alias]
    for reference in references:
        reference.set("this", tree.name(table))
    return references
