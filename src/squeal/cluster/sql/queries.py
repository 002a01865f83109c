"""Translate whole queries as the planner writes them: every column has its source's alias, and no CTE is left."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import count

from sqlglot import exp

from squeal.cluster.sql import correlation
from squeal.cluster.sql.expressions import Expressions, Scope
from squeal.cluster.sql.values import Translated, Type, Value, as_value, cast, common_type, sort_key, unify, unsupported
from squeal.planner import tree
from squeal.planner.dialect import parse, render
from squeal.planner.tokens import Edit, Edited, tokenize
from squeal.relations.functions import Function

_Sources = dict[str, dict[str, Value]]


class Translator:
    def __init__(
        self, table: Callable[[str], Translated], evaluate: Callable[[str], object], functions: Iterable[Function]
    ) -> None:
        """The function `table` gives the Spark view and schema for a name, and `evaluate` a constant's value."""
        self._table = table
        self._evaluate = evaluate
        self._functions = {function.name: function for function in functions}
        self._aliases = count()

    def translate(self, sql: str) -> Translated:
        # `parse` would number the parameters afresh, and a step has only some of its statement's.
        numbered = [Edit(one.start, one.end, f"?{one.text[2:]}") for one in tokenize(sql) if one.kind == "parameter"]
        try:
            query = parse(Edited.apply(sql, numbered).text)
            correlation.prepare(query)
            return self._query(query, {})
        except RecursionError:
            raise unsupported("it is nested too deeply") from None

    def expression(self, sql: str, scope: Scope) -> Value:
        return self._writer(scope).value(parse(f"SELECT {sql}").expressions[0].unalias())

    def _writer(self, scope: Scope, block: exp.Expr | None = None) -> Expressions:
        return Expressions(scope, self._evaluate, self._query, self._functions, block)

    def _query(self, node: exp.Expr, outer: Scope) -> Translated:
        if node.args.get("with_"):
            raise unsupported("a recursive CTE cannot use columns of an outer query")
        if isinstance(node, exp.Values):
            return self._values(node, outer)
        return self._compound(node, outer) if isinstance(node, exp.SetOperation) else self._select(node, outer)

    def _select(self, node: exp.Expr, outer: Scope) -> Translated:
        sources: _Sources = {}
        clauses = ""
        if first := node.args.get("from_"):
            clauses = f" FROM {self._joined(first.this, node.args.get('joins') or (), sources, outer)}"
        rows = self._writer({**outer, **sources}, node)
        if where := node.args.get("where"):
            clauses += f" WHERE {rows.condition(where.this)}"
        if groups := [sort_key(rows.value(term)) for term in tree.grouping(node)]:
            clauses += f" GROUP BY {', '.join(groups)}"
        results = replace(rows, is_grouped=tree.is_aggregated(node))
        items = _items(node, sources, results)
        terms = tree.order_terms(node)
        # Sort keys and HAVING become further columns, because Spark resolves less in those clauses than SQLite does.
        values = [*items.values(), *(as_value(results.value(_sort_expression(term, node))) for term in terms)]
        order = [results.ordering(term, values[n]._replace(sql=f"c{n}")) for n, term in enumerate(terms, len(items))]
        selected, test = [f"{value.sql} AS c{n}" for n, value in enumerate(values)], ""
        if node.parent and not results.is_grouped and any(map(correlation.has_correlated_subquery, node.expressions)):
            # A filter that Spark pushes through these columns can nest one subquery in another, which it then gets
            # wrong. It pushes none through a value that it takes to be random.
            selected = [f"if(spark_partition_id() < 0, NULL, {value.sql}) AS c{n}" for n, value in enumerate(values)]
        if (having := node.args.get("having")) and tree.windows(node):
            clauses += f" HAVING {results.condition(having.this)}"
        elif having:
            selected, test = [*selected, f"{results.condition(having.this)} AS kept"], " WHERE kept"
        sql = f"SELECT {', '.join(selected)}{clauses}"
        wanted = ", ".join(f"c{n}" for n in range(len(items)))
        if node.args.get("distinct"):
            keys = [sort_key(value._replace(sql=f"c{n}")) for n, value in enumerate(items.values())]
            kept = (f"c{n}" if f"c{n}" in keys else f"any_value(c{n}) AS c{n}" for n in range(len(values)))
            sql, test = f"SELECT {', '.join(kept)} FROM ({sql}){test} GROUP BY {', '.join(keys)}", ""
        if order or test or node.args.get("limit"):
            sql = self._ordered(node, wanted, f"({sql}){test}", order)
        schema = {name: value.type for name, value in items.items()}
        written = {n for n, value in enumerate(items.values()) if value.is_collation_written}
        return Translated(sql, schema, [one.collation for one in items.values()], written)

    def _compound(self, node: exp.SetOperation, outer: Scope) -> Translated:
        sides = [self._query(side, outer) for side in (node.this, node.expression)]
        types = [common_type(pair) for pair in zip(*(side.schema.values() for side in sides), strict=True)]
        operator = node.key.upper() + ("" if node.args.get("distinct") else " ALL")
        sql = f" {operator} ".join(f"({retyped(side, types)})" for side in sides)
        terms = tree.order_terms(node)
        if not all(tree.plain(term.this).is_int for term in terms):
            raise unsupported("the ORDER BY of a compound takes plain result columns")
        if node.args.get("distinct") and any(value.is_collated for side in sides for value in side.values):
            raise unsupported(f"{node.key.upper()} cannot compare text by a collation")
        if len({tuple(one.is_collated and one.collation for one in side.values) for side in sides}) > 1:
            raise unsupported("the two sides of a UNION ALL have different collations; write COLLATE on both")
        rows = sides[0]._replace(schema=dict(zip(sides[0].schema, types, strict=True)))
        order = []
        for term in terms:
            column = rows.values[int(tree.plain(term.this).name) - 1]
            key = column._replace(collation=tree.collation(term.this) or column.collation)
            order.append(self._writer({}).ordering(term, key))
        wanted = ", ".join(value.sql for value in rows.values)
        return rows._replace(sql=self._ordered(node, wanted, f"({sql})", order))

    def _values(self, node: exp.Values, outer: Scope) -> Translated:
        writer = self._writer(outer)
        rows = [[writer.value(item) for item in row.expressions] for row in node.expressions]
        columns, types = zip(*(unify(column) for column in zip(*rows, strict=True)), strict=True)
        structs = (", ".join(f"{value} AS c{n}" for n, value in enumerate(row)) for row in zip(*columns, strict=True))
        sql = f"SELECT inline(array({', '.join(f'struct({fields})' for fields in structs)}))"
        return Translated(sql, dict(zip(tree.value_columns(node), types, strict=True)))

    def _ordered(self, node: exp.Expr, wanted: str, rows: str, order: Sequence[str]) -> str:
        """Select the wanted columns from `rows`, with a query's ORDER BY, LIMIT and OFFSET."""
        limit, offset = self._bound(node.args.get("limit")), self._bound(node.args.get("offset")) or 0
        terms = ", ".join(order)
        if (limit is not None or offset) and tree.free_aliases(node):
            # Spark may apply a correlated subquery's LIMIT once, and not for each outer row.
            numbered = f"SELECT *, row_number() OVER (ORDER BY {terms or 0}) - {offset} AS place FROM {rows}"
            return f"SELECT {wanted} FROM ({numbered}) WHERE place > 0" + f" AND place <= {limit}" * (limit is not None)
        clauses = {"ORDER BY": terms or None, "LIMIT": limit, "OFFSET": offset or None}
        ending = "".join(f" {name} {value}" for name, value in clauses.items() if value is not None)
        return f"SELECT {wanted} FROM {rows}{ending}"

    def _bound(self, clause: exp.Expr | None) -> int | None:
        """Return the number in a LIMIT or an OFFSET, or None if it sets no bound."""
        if not clause:
            return None
        if clause.expression.find(*tree.QUERIES):
            raise unsupported("LIMIT and OFFSET take no subquery")
        number = self._evaluate(f"CAST({render(clause.expression)} AS INTEGER)")
        if not isinstance(number, int) or not 0 <= number < 2**62:  # beyond that, it is a way to say "all"
            return None
        if number >= 2**30:
            raise unsupported("LIMIT and OFFSET go up to a billion")
        return number

    def _joined(self, first: exp.Expr, joins: Sequence[exp.Join], sources: _Sources, outer: Scope) -> str:
        sql = self._source(first, sources, outer)
        for join in (*(first.args.get("joins") or ()), *joins):
            right = self._joined(join.this, (), sources, outer)
            scope = self._writer({**outer, **sources})
            sql += f" {join.side} JOIN {right} ON {scope.condition(join.args['on']) if join.args.get('on') else 'true'}"
        return sql

    def _source(self, node: exp.Expr, sources: _Sources, outer: Scope) -> str:
        inner = node.this if isinstance(node, exp.Subquery) else node
        if isinstance(node, exp.Subquery) and not node.alias and not isinstance(inner, tree.QUERIES):
            return f"({self._joined(inner, (), sources, outer)})"
        if not isinstance(inner, exp.Table):
            rows = self._query(tree.query_of(inner), outer)
            rows = rows._replace(sql=f"({rows.sql})")
        elif isinstance(inner.this, exp.Identifier):
            rows = self._table(inner.name)
        else:
            raise unsupported(f"it has no table-valued functions, such as {inner.this.name}")
        alias = f"t{next(self._aliases)}"
        sources[node.alias] = {
            name: Value(f"{alias}.{one.sql}", one.type, is_column=True, collation=one.collation or "BINARY")
            for name, one in zip(rows.schema, rows.values, strict=True)
        }
        return f"{rows.sql} AS {alias}"


def retyped(rows: Translated, types: Sequence[Type]) -> str:
    """Return the SQL for these rows with their columns cast to `types`."""
    pairs = enumerate(zip(rows.schema.values(), types, strict=True))
    columns = (f"{cast(Value(f'c{n}', old), new).sql} AS c{n}" for n, (old, new) in pairs)
    return f"SELECT {', '.join(columns)} FROM ({rows.sql})"


def _items(select: exp.Expr, sources: _Sources, writer: Expressions) -> dict[str, Value]:
    if isinstance(select.expressions[0], exp.Star):
        return {name: value for columns in sources.values() for name, value in columns.items()}
    items: dict[str, Value] = {}
    for number, item in enumerate(select.expressions):
        name = item.alias if isinstance(item, exp.Alias) and item.alias not in items else f"column {number}"
        items[name] = as_value(writer.value(item.unalias()))
    return items


def _sort_expression(term: exp.Expr, select: exp.Expr) -> exp.Expr:
    """Return what an ORDER BY term sorts by, with a result column in place of its number."""
    copy = term.copy()
    key = copy.this.this if isinstance(copy.this, exp.Collate) else copy.this
    if key.is_int:
        key.replace(select.expressions[int(key.name) - 1].unalias().copy())
    result: exp.Expr = copy.this
    return result
