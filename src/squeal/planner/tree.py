"""Helpers that build and inspect sqlglot trees.

They assume that names have been resolved, so that an alias means one source in the whole statement. A *source* is a
table, subquery or VALUES list in a FROM clause. A *block* is one SELECT, UPDATE or DELETE, without its subqueries.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from typing import TypeVar

from sqlglot import exp

QUERIES = (exp.Select, exp.SetOperation)
BLOCKS = (exp.Select, exp.Update, exp.Delete)  # the nodes that have sources and a WHERE

IS_URL = "is_url"  # meta key of a column: it is a URL column of a relation
COMPARES_URLS = "compares_urls"  # meta key of a comparison: a side comes from such a column
COLLATION = "collation"  # meta key of a column whose collation is not BINARY: the collation's name
AGGREGATE_OF = "aggregate_of"  # meta key of a call that stands for a result alias: a source of the alias's block
# Meta key of a correlated recursive CTE's reference to itself, and of the query that stands for that in a demand.
ROWS_SO_FAR = "rows_so_far"
NORMAL_FORM_OF = "normal_form_of"  # meta key of an indexed column: the name of the column whose URL it normalises

Node = TypeVar("Node", bound=exp.Expr)

_LEAVES = frozenset({exp.Column, exp.Identifier, exp.Literal, exp.TableAlias, exp.Var})
_SOURCES = (exp.Table, exp.Subquery, exp.Values)
_AGGREGATES = frozenset(
    """avg count group_concat json_group_array json_group_object jsonb_group_array jsonb_group_object max
    median min percentile percentile_cont percentile_disc stddev string_agg sum total""".split()  # noqa: SIM905
)


def walk(root: exp.Expr, prune: Callable[[exp.Expr], bool] | None = None) -> list[exp.Expr]:
    """Return the nodes of a tree, outermost first, and none under those to `prune`.

    Planning is mostly walking. This is several times faster than sqlglot's own walk, as it does not enter names.
    """
    nodes = [root]
    for node in nodes:
        if type(node) not in _LEAVES and not (prune and prune(node)):
            for child in node.args.values():
                if type(child) is list:
                    nodes += child
                elif isinstance(child, exp.Expr):
                    nodes.append(child)
    return nodes


def find_all(root: exp.Expr, *types: type[Node]) -> list[Node]:
    return [node for node in walk(root) if isinstance(node, types)]


def name(text: str) -> exp.Identifier:
    return exp.Identifier(this=text, quoted=True)


def column(alias: str, column_name: str, collation_name: str | None = None) -> exp.Column:
    node = exp.Column(this=name(column_name), table=name(alias))
    if collation_name not in (None, "BINARY"):
        node.meta[COLLATION] = collation_name
    return node


def columns_of(query: exp.Expr, alias: str) -> list[exp.Column]:
    """Return the columns that `(query) AS alias` has."""
    return [column(alias, item.alias, collation(item.this)) for item in branches(query)[0].expressions]


def call(function: str, *arguments: exp.Expr) -> exp.Anonymous:
    return exp.Anonymous(this=function, expressions=list(arguments))


def bracketed(node: exp.Expr) -> exp.Paren:
    """Return a copy of `node` in brackets, which is safe to use as an operand anywhere."""
    return exp.Paren(this=node.copy())


def aliased(source: exp.Expr, alias: str) -> exp.Expr:
    source.set("alias", exp.TableAlias(this=name(alias)))
    return source


def derived_table(query: exp.Expr, alias: str) -> exp.Expr:
    """Build `(query) AS alias`."""
    return aliased(exp.Subquery(this=query), alias)


def select(values: Mapping[str, exp.Expr], source: exp.Expr) -> exp.Select:
    """Build `SELECT value AS name, ... FROM source`."""
    items = [exp.Alias(this=value, alias=name(output)) for output, value in values.items()]
    return exp.Select(expressions=items, from_=exp.From(this=source))


def select_from(query: exp.Expr, alias: str) -> exp.Select:
    """Build `SELECT * FROM (query) AS alias`, with the `*` expanded."""
    return select({found.name: found for found in columns_of(query, alias)}, derived_table(query, alias))


def wrap(node: exp.Expr, build: Callable[[exp.Expr], exp.Expr]) -> None:
    """Replace `node` with something built around it."""
    hole = node.replace(exp.Null())
    hole.replace(build(node))


def connect(conditions: Iterable[exp.Expr], connector: type[exp.Connector] = exp.And) -> exp.Expr:
    """Join one or more conditions with AND, or with OR."""
    parts: list[exp.Expr] = [exp.Paren(this=condition) for condition in conditions]
    return reduce(lambda left, right: connector(this=left, expression=right), parts)


def add_filter(block: exp.Expr, condition: exp.Expr) -> None:
    where = block.args.get("where")
    block.set("where", exp.Where(this=connect([where.this, condition]) if where else condition))


def row_values(value: exp.Expr) -> list[exp.Expr]:
    """Return the items of a row value such as `(a, b)`. A scalar counts as a row of one."""
    value = bare(value)
    return list(value.expressions) if isinstance(value, exp.Tuple) else [value]


def equalities(left: Iterable[exp.Expr], right: Iterable[exp.Expr]) -> list[exp.Expr]:
    """Build `a = b` for each pair of items of two rows."""
    return [exp.EQ(this=bracketed(a), expression=bracketed(b)) for a, b in zip(left, right, strict=False)]


def both_ways(comparison: exp.Expr) -> list[tuple[exp.Expr, exp.Expr]]:
    """Return a comparison's operands as (left, right) and as (right, left)."""
    return [(comparison.this, comparison.expression), (comparison.expression, comparison.this)]


def bare(node: exp.Expr) -> exp.Expr:
    """Return `node` without the brackets around it."""
    while isinstance(node, exp.Paren):
        node = node.this
    return node


def plain(node: exp.Expr) -> exp.Expr:
    """Return `node` without what leaves its value the same: brackets, COLLATE and a leading `+`."""
    while isinstance(node, exp.Paren | exp.Collate | exp.Pos):
        node = node.this
    return node


def collation(value: exp.Expr) -> str | None:
    """Return the name of the collation that SQLite gives a value, or None if nothing gives it one."""
    while isinstance(value, exp.Paren | exp.Cast | exp.Pos):
        value = value.this
    return value.meta.get(COLLATION, "BINARY") if isinstance(value, exp.Column) else _written_collation(value)


def _written_collation(value: exp.Expr) -> str | None:
    """Find the leftmost COLLATE, which holds for every expression around it."""
    stack = [value]
    while stack:
        node = stack.pop()
        if isinstance(node, exp.Collate):
            return str(node.expression.name).upper()
        if isinstance(node, exp.Window | exp.Filter | exp.Order):
            stack.append(node.this)
        elif not isinstance(node, (*QUERIES, *_LEAVES)):
            stack += node.iter_expressions(reverse=True)
    return None


def is_collated(value: exp.Expr) -> bool:
    """Return whether texts that differ may compare as equal in this value, as they do under NOCASE."""
    return collation(value) not in (None, "BINARY")


def compound_collations(query: exp.Expr) -> list[str]:
    """Return, for each result column, the collation by which a compound query compares its rows."""
    columns = zip(*(branch.expressions for branch in branches(query)), strict=True)
    return [next(filter(None, (collation(item.this) for item in items)), "BINARY") for items in columns]


def function_name(node: exp.Expr) -> str | None:
    return node.name.lower() if isinstance(node, exp.Anonymous) else None


def operands(node: exp.Expr, connector: type[exp.Connector]) -> list[exp.Expr]:
    """Flatten a chain of ANDs, or of ORs, into its parts, looking through brackets and NOT."""
    found, stack = [], [node]
    while stack:
        part = _simplified(bare(stack.pop()))
        if isinstance(part, connector):
            stack += [part.expression, part.this]
        else:
            found.append(part)
    return found


def _simplified(node: exp.Expr) -> exp.Expr:
    """Push a NOT inwards (De Morgan's laws), and drop wrappers such as `likely()` that do not change what is true."""
    if function_name(node) in ("likely", "unlikely", "likelihood"):
        return _simplified(bare(node.expressions[0]))
    if isinstance(node, exp.Is) and node.expression == exp.true() and not node.args.get("negate"):
        return _simplified(bare(node.this))
    if isinstance(node, exp.EQ | exp.NullSafeEQ):
        return _without_row_equality(node)
    if not isinstance(node, exp.Not):
        return node
    inner = bare(node.this)
    if isinstance(inner, exp.Not):
        return _simplified(bare(inner.this))
    if isinstance(inner, exp.NEQ | exp.NullSafeNEQ):
        opposite = exp.EQ if isinstance(inner, exp.NEQ) else exp.NullSafeEQ
        return _simplified(opposite(this=inner.this.copy(), expression=inner.expression.copy()))
    if isinstance(inner, exp.And | exp.Or):
        left, right = (exp.Not(this=bracketed(side)) for side in (inner.this, inner.expression))
        return (exp.Or if isinstance(inner, exp.And) else exp.And)(this=left, expression=right)
    return node


def _without_row_equality(node: exp.Expr) -> exp.Expr:
    """Rewrite `(a, b) = (c, d)` as `a = c AND b = d`, and `(a, b) = (query)` as `(a, b) IN (query)`.

    The second holds because `limit_row_subqueries` has left such a query one row at most. IN cannot match a NULL, so
    with IS each item is compared with its own column of the query.
    """
    for row, other in both_ways(node):
        row, other = bare(row), bare(other)
        if isinstance(row, exp.Tuple) and isinstance(other, exp.Tuple):
            pairs = zip(row.expressions, other.expressions, strict=True)
            return bare(connect(type(node)(this=bracketed(a), expression=bracketed(b)) for a, b in pairs))
        if isinstance(row, exp.Tuple) and isinstance(other, exp.Subquery) and isinstance(node, exp.EQ):
            return exp.In(this=row.copy(), query=other.copy())
        if isinstance(row, exp.Tuple) and isinstance(other, exp.Subquery):
            values = (exp.Subquery(this=_one_column(query_of(other), n)) for n in range(len(row.expressions)))
            pairs = zip(row.expressions, values, strict=True)
            return connect(exp.NullSafeEQ(this=bracketed(a), expression=b) for a, b in pairs)
    return node


def _one_column(query: exp.Expr, position: int) -> exp.Select:
    """Build a SELECT of one result column of `query`."""
    narrowed = select_from(query.copy(), "squeal_row")
    narrowed.set("expressions", [narrowed.expressions[position]])
    return narrowed


def conjuncts(clause: exp.Expr | None) -> list[exp.Expr]:
    """Return the conditions of a WHERE, HAVING or ON that must all hold."""
    if clause is None:
        return []
    return operands(clause.this if isinstance(clause, exp.Where | exp.Having) else clause, exp.And)


def query_of(node: exp.Expr) -> exp.Expr:
    """Return the query inside any number of brackets."""
    while isinstance(node, exp.Subquery | exp.Paren):
        node = node.this
    return node


def branches(query: exp.Expr) -> list[exp.Expr]:
    """Return the SELECTs of a compound query from left to right. A simple query is its own only branch."""
    found = []
    while isinstance(query, exp.SetOperation):
        found.append(query.expression)
        query = query.this
    return [query, *reversed(found)]


def outputs(query: exp.Expr) -> list[str]:
    """Return the names of a query's result columns."""
    return [projection.alias for projection in branches(query)[0].expressions]


def order_terms(query: exp.Expr) -> list[exp.Ordered]:
    return list(query.args["order"].expressions) if query.args.get("order") else []


def sorted_by(term: exp.Ordered, block: exp.Expr) -> exp.Expr:
    """Return a copy of what an ORDER BY term sorts by, with a result column in place of its number."""
    holder = exp.Paren(this=term.this.copy())
    if (key := plain(holder)).is_int:
        key.replace(bracketed(block.expressions[int(key.name) - 1].unalias()))
    return bare(holder)


def value_columns(values: exp.Values) -> list[str]:
    return [f"column{number + 1}" for number in range(len(values.expressions[0].expressions))]


def is_source(node: exp.Expr) -> bool:
    return isinstance(node, _SOURCES) and bool(node.args.get("alias"))


def aliases_defined(*nodes: exp.Expr) -> set[str]:
    """Return the aliases of the sources inside any of `nodes`."""
    return {source.alias for node in nodes for source in walk(node) if isinstance(source, _SOURCES)} - {""}


def free_columns(node: exp.Expr) -> list[exp.Column]:
    """Return the columns that `node` takes from sources outside it."""
    nodes = walk(node)
    inside = {"", *(source.alias for source in nodes if isinstance(source, _SOURCES))}
    return [found for found in nodes if type(found) is exp.Column and found.table not in inside]


def free_aliases(*nodes: exp.Expr) -> set[str]:
    """Return the aliases of the outside sources that any of `nodes` refers to."""
    return {found.table for node in nodes for found in free_columns(node)}


def has_own_recursion(query: exp.Expr) -> bool:
    """Return whether the query holds a correlated recursive CTE that reads a relation."""
    return any(table.meta.get(ROWS_SO_FAR) for table in find_all(query, exp.Table))


def own_nodes(node: exp.Expr) -> list[exp.Expr]:
    """Return the nodes under `node` without entering its subqueries."""
    return walk(node, prune=lambda child: child is not node and isinstance(child, QUERIES))


def is_aggregate_call(node: exp.Expr) -> bool:
    function = function_name(node)
    if function not in _AGGREGATES or (function in ("min", "max") and len(node.expressions) > 1):
        return False
    outer = node.parent if isinstance(node.parent, exp.Filter) and node.arg_key == "this" else node
    return not (isinstance(outer.parent, exp.Window) and outer.arg_key == "this")


def is_aggregated(block: exp.Expr) -> bool:
    grouped = block.args.get("group") or block.args.get("having")
    return bool(grouped) or any(map(is_aggregate_call, _result_nodes(block)))


def _result_nodes(block: exp.Expr) -> list[exp.Expr]:
    """Return the nodes of the clauses in which a window function, or without HAVING an aggregate, may stand."""
    return [node for part in (*block.expressions, *order_terms(block)) for node in own_nodes(part)]


def windows(block: exp.Expr) -> list[exp.Window]:
    return [node for node in _result_nodes(block) if isinstance(node, exp.Window)]


def partition(window: exp.Window, block: exp.Expr) -> list[exp.Expr]:
    """Return the PARTITION BY expressions of a window, which it may take from one that the WINDOW clause names."""
    for named in reversed(block.args.get("windows") or []):
        if named.name.lower() == window.alias.lower():
            window = named
    return [bare(term) for term in window.args.get("partition_by") or []]


def grouping(block: exp.Expr) -> list[exp.Expr]:
    """Return the GROUP BY expressions, with `GROUP BY 1` replaced by the result column that it means."""
    terms = [bare(term) for term in block.args["group"].expressions] if block.args.get("group") else []
    return [bare(block.expressions[int(term.name) - 1].this) if term.is_int else term for term in terms]
