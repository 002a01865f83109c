"""Index the normalised URLs of a table that is searched once for each row of another.

SQLite cannot index `squeal_url(t.u)`, so under a LEFT JOIN or in a correlated subquery it would normalise all of `t`
again for every outer row. Such a table is read through a copy that has the normal form as a column.
"""

from __future__ import annotations

from collections import defaultdict

from sqlglot import exp

from squeal.planner import tree
from squeal.planner.names import Names
from squeal.planner.url_comparisons import NORMALIZE


def index_compared_urls(statement: exp.Expr, names: Names) -> None:
    sources = {node.alias: node for node in statement.walk() if tree.is_source(node)}
    calls: defaultdict[str, list[exp.Expr]] = defaultdict(list)
    for equality in statement.find_all(exp.EQ):
        for side, other in ((equality.this, equality.expression), (equality.expression, equality.this)):
            value = tree.bare(side.expressions[0]) if tree.function_name(side) == NORMALIZE else None
            if isinstance(value, exp.Column) and _is_searched(sources[value.table], tree.free_aliases(other), names):
                calls[value.table].append(side)
    for alias, found in calls.items():
        _read_through_copy(statement, sources[alias], found, names)


def _is_searched(source: exp.Expr, searching: set[str], names: Names) -> bool:
    block = source.find_ancestor(*tree.BLOCKS)
    if not searching or not isinstance(block, exp.Select) or source.args.get("joins"):
        return False
    is_recursive = source.alias in names.self_references.values()
    changes = tree.aliases_defined(source) & (names.relations.keys() | names.self_references.keys())
    if tree.free_aliases(source) or (changes and not is_recursive):
        return False
    is_optional = isinstance(source.parent, exp.Join) and source.parent.side in ("LEFT", "FULL")
    return is_optional or not searching <= tree.aliases_defined(block)


def _read_through_copy(statement: exp.Expr, source: exp.Expr, calls: list[exp.Expr], names: Names) -> None:
    inner, alias = source.alias, names.new_alias(f"{source.alias} indexed")
    values: dict[str, exp.Expr] = {}
    for call in calls:
        name = f"{tree.bare(call.expressions[0]).name} as a URL"
        values[name] = call.copy()
        call.replace(tree.column(alias, name))
    names.indexed[alias] = tuple(values)
    for column in list(statement.find_all(exp.Column)):
        if column.table == inner:
            values[column.name] = column.copy()
            column.set("table", tree.name(alias))
    items: list[exp.Expr] = [exp.Alias(this=value, alias=tree.name(name)) for name, value in values.items()]
    tree.wrap(
        source,
        lambda table: tree.aliased(exp.Subquery(this=exp.Select(expressions=items, from_=exp.From(this=table))), alias),
    )
