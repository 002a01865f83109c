"""Translate the expressions of one query block."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from sqlglot import exp

from squeal.cluster.sql import functions, operators
from squeal.cluster.sql.values import (
    Translated,
    Value,
    as_condition,
    as_number,
    comparable,
    in_sqlite,
    literal,
    sort_key,
    unify,
    unsupported,
)
from squeal.planner import tree
from squeal.planner.dialect import render
from squeal.planner.early_stop import PENDING
from squeal.planner.url_comparisons import NORMALIZE
from squeal.planner.volatile import ONCE, is_random
from squeal.relations.functions import Function

Scope = Mapping[str, Mapping[str, Value]]  # alias -> column -> its value


def pending_view(slot: int) -> str:
    """Return the name of the view that holds the URLs which an incremental step has not filled yet."""
    return f"{PENDING}_{slot}"


@dataclass(frozen=True)
class Expressions:
    scope: Scope
    evaluate: Callable[[str], object]  # a constant expression, in SQLite
    subquery: Callable[[exp.Expr, Scope], Translated]
    declared: Mapping[str, Function]  # Squeal's functions, by name
    block: exp.Expr | None = None
    is_grouped: bool = False  # whether a row here stands for a group of the block's rows

    def condition(self, node: exp.Expr) -> str:
        return as_condition(self.value(node))

    def value(self, node: exp.Expr) -> Value:
        value, inner = self._value(tree.bare(node)), node
        while isinstance(inner, exp.Paren | exp.Cast | exp.Pos):
            inner = inner.this
        if isinstance(inner, exp.Column):
            return value._replace(collation=self._column(inner).collation, is_collation_written=False)
        written = tree.collation(inner) if value.type != "bool" else None
        return value._replace(collation=written, is_collation_written=bool(written))

    def ordering(self, term: exp.Expr, value: Value | None = None) -> str:
        direction = "DESC" if term.args.get("desc") else "ASC"
        nulls = "FIRST" if term.args.get("nulls_first") else "LAST"
        return f"{sort_key(value or self.value(term.this))} {direction} NULLS {nulls}"

    def _value(self, node: exp.Expr) -> Value:
        if _is_constant(node):
            constant = literal(self.evaluate(render(node)))
            return constant._replace(type="url") if tree.function_name(node) == NORMALIZE else constant
        if self.is_grouped and self.block and node in tree.grouping(self.block):
            value = replace(self, is_grouped=False).value(node)
            return self._from_one_row(value, self.block) if value.is_collated else value
        if self.is_grouped and self.block and _is_of_one_row(node, self.block):
            return self._from_one_row(replace(self, is_grouped=False).value(node), self.block)
        result = self._operation(node)
        return Value(f"(NOT {as_condition(result)})", "bool") if node.args.get("negate") else result

    def _operation(self, node: exp.Expr) -> Value:
        match node:
            case exp.Column():
                return self._column(node)
            case exp.Anonymous() | exp.Filter() | exp.Window():
                return self._call(node)
            case exp.Not():
                return Value(f"(NOT {self.condition(node.this)})", "bool")
            case exp.And() | exp.Or():  # flat, as a chain may be long
                parts = map(self.condition, node.flatten(unnest=False))
                return Value(f"({f' {node.key.upper()} '.join(parts)})", "bool")
            case exp.BitwiseNot():
                return in_sqlite("~?", [self.value(node.this)], "int")
            case exp.Neg():
                return Value(f"(- {(number := as_number(self.value(node.this))).sql})", number.type)
            case exp.Cast():
                return operators.converted(self.value(node.this), node.args["to"].name)
            case exp.Case():
                return self._case(node)
            case exp.Between():
                above = self._compared(exp.GTE(this=node.this.copy(), expression=node.args["low"].copy()))
                below = self._compared(exp.LTE(this=node.this.copy(), expression=node.args["high"].copy()))
                return Value(f"({above.sql} AND {below.sql})", "bool")
            case exp.In():
                return self._membership(node)
            case exp.Exists():
                return Value(f"EXISTS ({self.subquery(tree.query_of(node.this), self.scope).sql})", "bool")
            case exp.Subquery():
                return self._first_row(tree.query_of(node))[0]
            case exp.Collate():
                return self.value(node.this)
            case exp.Pos():
                return self.value(node.this)._replace(is_column=False)
            case exp.Escape():
                operands = [self.value(part) for part in (node.this.this, node.this.expression, node.expression)]
                return in_sqlite(f"? {'NOT ' * bool(node.this.args.get('negate'))}LIKE ? ESCAPE ?", operands, "int")
            case exp.Is() if isinstance(node.expression, exp.Boolean):
                return Value(f"({self.condition(node.this)} <=> {node.expression.this})", "bool")
            case exp.Binary():
                return self._compared(node)
        raise unsupported(f"it cannot evaluate {render(node)[:80]}")

    def _column(self, node: exp.Column) -> Value:
        value = self.scope.get(node.table, {}).get(node.name)
        if value is None:
            raise unsupported(f"the column {node.name} is an id, or holds both text and numbers, or blobs")
        return value

    def _from_one_row(self, value: Value, block: exp.Expr) -> Value:
        """Pick an ungrouped column's value as SQLite does: beside a lone min() or max(), from the extreme row."""
        calls = filter(tree.is_aggregate_call, tree.own_nodes(block))
        extremes = {render(call).lower(): call for call in calls if tree.function_name(call) in ("min", "max")}
        if len(extremes) != 1:
            return value._replace(sql=f"any_value({value.sql})")
        (call,), rows = extremes.values(), replace(self, is_grouped=False)
        by = sort_key(rows.value(call.expressions[0]))
        if isinstance(call.parent, exp.Filter):
            by = f"if({rows.condition(call.parent.expression.this)}, {by}, NULL)"
        return value._replace(sql=f"if(count({by}) = 0, any_value({value.sql}), {call.name}_by({value.sql}, {by}))")

    def _compared(self, node: exp.Binary) -> Value:
        left, right = self._row(node.this), self._row(node.expression)
        return operators.compared_rows(node, left, right) if left[1:] else operators.binary(node, left[0], right[0])

    def _row(self, node: exp.Expr) -> list[Value]:
        """Translate the items of a row value. A scalar is a row of one."""
        query = tree.query_of(node)
        if isinstance(query, tree.QUERIES) and len(tree.branches(query)[0].expressions) > 1:
            return self._first_row(query)
        return [self.value(item) for item in tree.row_values(node)]

    def _case(self, node: exp.Case) -> Value:
        branches = node.args["ifs"]
        tests = [
            exp.EQ(this=node.this.copy(), expression=one.this.copy()) if node.this else one.this for one in branches
        ]
        outcomes = [*(one.args["true"] for one in branches), node.args.get("default") or exp.Null()]
        values, kind = unify([self.value(outcome) for outcome in outcomes])
        cases = " ".join(
            f"WHEN {self.condition(test)} THEN {value}" for test, value in zip(tests, values, strict=False)
        )
        return Value(f"(CASE {cases} ELSE {values[-1]} END)", kind)

    def _membership(self, node: exp.In) -> Value:
        needle = self._row(node.this)
        if query := node.args.get("query"):
            return self._among(node, needle, self.subquery(tree.query_of(query), self.scope))
        if not node.expressions:
            return Value("false", "bool")
        if needle[1:]:
            tests = (operators.compared_rows(exp.EQ(), needle, self._row(item)).sql for item in node.expressions)
            return Value(f"({' OR '.join(tests)})", "bool")
        # Only the left side gives an affinity and a collation.
        values = (Value(value.sql, value.type, constant=value.constant) for value in map(self.value, node.expressions))
        items = [comparable(needle[0], value)[1] for value in values]
        return Value(f"({sort_key(needle[0])} IN ({', '.join(items)}))", "bool")

    def _among(self, node: exp.In, needle: Sequence[Value], rows: Translated) -> Value:
        pairs = [comparable(*pair) for pair in zip(needle, rows.values, strict=True)]
        sought, items = (", ".join(side) for side in zip(*pairs, strict=True))
        test = f"(({sought}) IN (SELECT {items} FROM ({rows.sql})))"
        # Spark's IN gives false where SQL's gives null. Its NOT IN is true only where SQL's is.
        return Value(test if _only_truth_counts(node) else f"if({test}, true, if(NOT {test}, false, NULL))", "bool")

    def _first_row(self, query: exp.Expr) -> list[Value]:
        is_one_row = isinstance(query, exp.Select) and tree.is_aggregated(query) and not tree.grouping(query)
        if not is_one_row and not isinstance(query, exp.Values):
            limit = query.args.get("limit")
            most = exp.NEQ(this=exp.paren(limit.expression), expression=exp.Literal.number(0)) if limit else 1
            query.set("limit", exp.Limit(expression=exp.convert(most)))
        rows = self.subquery(query, self.scope)
        if is_one_row and len(rows.values) == 1:
            return [rows.values[0]._replace(sql=f"({rows.sql})", is_column=False)]
        # The aggregate shows Spark that there is one row at most.
        return [
            one._replace(sql=f"(SELECT first({one.sql}) FROM ({rows.sql}))", is_column=False) for one in rows.values
        ]

    def _call(self, node: exp.Expr) -> Value:
        window = node if isinstance(node, exp.Window) else None
        call = node.this if window else node
        only_if, call = (call.expression.this, call.this) if isinstance(call, exp.Filter) else (None, call)
        name, arguments = call.name.lower(), [one for one in call.expressions if not isinstance(one, exp.Star)]
        if name == ONCE:
            if is_random(arguments[-1]):
                raise unsupported("a random value must come from a subquery that uses no outer column")
            return self.value(arguments[-1])
        if name == PENDING:
            key = functions.scalar("coalesce", [self.value(arguments[1]), literal("")])
            return Value(
                f"({key.sql} IN (SELECT coalesce(url, '') FROM {pending_view(int(arguments[0].name))}))", "bool"
            )
        if not window and not tree.is_aggregate_call(call):
            return functions.scalar(name, [self.value(argument) for argument in arguments], self.declared.get(name))
        inner = self if window else replace(self, is_grouped=False)
        order = ""
        if arguments and isinstance(last := arguments[-1], exp.Order):
            arguments[-1], order = last.this, ", ".join(map(inner.ordering, last.expressions))
        is_distinct = bool(arguments) and isinstance(arguments[0], exp.Distinct)
        values = [inner.value(one.expressions[0] if isinstance(one, exp.Distinct) else one) for one in arguments]
        over = f" OVER ({self._window(window)})" if window else ""
        test = only_if and inner.condition(only_if)
        return functions.aggregate(name, values, is_distinct, test, over, order, self.declared.get(name))

    def _window(self, window: exp.Expr) -> str:
        defined = {one.name.lower(): one for one in (self.block and self.block.args.get("windows")) or ()}
        parts = dict(window.args)
        while base := defined.pop(parts.pop("alias").name.lower(), None) if parts.get("alias") else None:
            parts = base.args | {name: part for name, part in parts.items() if part}
        keys: Sequence[exp.Expr] = parts.get("partition_by") or ()
        terms = [self.ordering(term) for term in parts["order"].expressions] if parts.get("order") else ["1"]
        partition = f"PARTITION BY {', '.join(sort_key(self.value(key)) for key in keys)} " if keys else ""
        return f"{partition}ORDER BY {', '.join(terms)} {render(parts['spec']) if parts.get('spec') else ''}"


def _only_truth_counts(test: exp.Expr) -> bool:
    """Return whether a test, or its direct negation, is where null means the same as false."""
    node = test.parent if isinstance(test.parent, exp.Not) and not test.args.get("negate") else test
    while isinstance(node.parent, exp.Paren | exp.And | exp.Or):
        node = node.parent
    return isinstance(node.parent, exp.Where | exp.Join)


def _is_of_one_row(node: exp.Expr, block: exp.Expr) -> bool:
    """Return whether `node` is a column of the block, or a subquery that uses one."""
    is_leaf = isinstance(node, exp.Column | exp.Subquery | exp.Exists)
    return is_leaf and bool(tree.free_aliases(node) & tree.aliases_defined(block))


def _is_constant(node: exp.Expr) -> bool:
    return not any(
        isinstance(part, (exp.Column, exp.Window, exp.Star, exp.Tuple, *tree.QUERIES))
        or tree.is_aggregate_call(part)
        or tree.function_name(part) in ("random", "randomblob", PENDING)
        for part in node.walk()
    )
