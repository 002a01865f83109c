"""Spare the columns of a part of a page that a view or a subquery selects and nothing reads: projection pushdown.

    SELECT v.title FROM (SELECT a.title AS title, a.markdown AS markdown FROM article AS a) AS v
    SELECT v.title FROM (SELECT a.title AS title, NULL AS markdown FROM article AS a) AS v

SQLite does as much for its own tables, but a relation is filled before SQLite sees the statement.
"""

from __future__ import annotations

from sqlglot import exp

from squeal.planner import tree
from squeal.planner.names import Names


def drop_unused_columns(statement: exp.Expr, names: Names) -> None:
    if not (parts := {alias for alias, relation in names.relations.items() if relation.scanned_by}):
        return
    subqueries = [node for node in tree.find_all(statement, exp.Subquery) if tree.is_source(node)]
    sources = parts | {subquery.alias for subquery in subqueries}

    def identity(alias: str) -> object:
        return names.identities.get(alias, alias)  # the uses of one view may come to share one evaluation

    while True:
        read = {(identity(column.table), column.name) for column in tree.find_all(statement, exp.Column)}
        unused = [
            output
            for subquery in subqueries
            for output in _droppable_outputs(subquery.this)
            if output.this.table in sources and (identity(subquery.alias), output.alias) not in read
        ]
        if not unused:
            return
        for output in unused:
            output.set("this", exp.Null())


def _droppable_outputs(query: exp.Expr) -> list[exp.Expr]:
    """Return the result columns that only pass a column on, and that do not decide which rows the query gives."""
    if not isinstance(query, exp.Select) or query.args.get("distinct") or query.args.get("group"):
        return []
    terms = [tree.plain(term.this) for term in tree.order_terms(query)]
    sorted_by = {int(term.name) for term in terms if term.is_int}
    numbered = enumerate(query.expressions, 1)
    return [output for number, output in numbered if isinstance(output.this, exp.Column) and number not in sorted_by]
