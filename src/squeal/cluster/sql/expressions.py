"""Translate the expressions of one query block."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from sqlglot import exp

from squeal.cluster.sql import functions, operators
from squeal.cluster.sql.values import (
    Schema,
    Value,
    as_condition,
    as_number,
    as_value,
    comparable,
    in_sqlite,
    literal,
    unify,
    unsupported,
)
from squeal.planner import tree
from squeal.planner.dialect import render
from squeal.planner.early_stop import PENDING
from squeal.planner.url_comparisons import NORMALIZE
from squeal.planner.volatile import ONCE, is_random

Scope = Mapping[str, Mapping[str, Value]]  # alias -> column -> its value


class Translated(NamedTuple):
    sql: str
    schema: Schema


def pending_view(slot: int) -> str:
    """Return the name of the view that holds the URLs which an incremental step has not filled yet."""
    return f"{PENDING}_{slot}"


@dataclass(frozen=True)
class Expressions:
    scope: Scope
    evaluate: Callable[[str], object]  # a constant expression, in SQLite
    subquery: Callable[[exp.Expr, Scope], Translated]
    block: exp.Expr | None = None
    is_grouped: bool = False  # whether a row here stands for a group of the block's rows

    def condition(self, node: exp.Expr) -> str:
        return as_condition(self.value(node))

    def value(self, node: exp.Expr) -> Value:
        node = tree.bare(node)
        if _is_constant(node):
            constant = literal(self.evaluate(render(node)))
            return constant._replace(type="url") if tree.function_name(node) == NORMALIZE else constant
        if self.is_grouped and self.block and node in tree.grouping(self.block):
            return replace(self, is_grouped=False).value(node)
        if self.is_grouped and self.block and _is_of_one_row(node, self.block):
            return self._from_one_row(replace(self, is_grouped=False).value(node), self.block)
        result = self._operation(node)
        return Value(f"(NOT {as_condition(result)})", "bool") if node.args.get("negate") else result

    def ordering(self, term: exp.Expr, value: Value | None = None) -> str:
        direction = "DESC" if term.args.get("desc") else "ASC"
        nulls = "FIRST" if term.args.get("nulls_first") else "LAST"
        return f"{as_value(value or self.value(term.this)).sql} {direction} NULLS {nulls}"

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
                return self._first_value(tree.query_of(node))
            case exp.Collate():
                return self._collated(node)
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
        by = as_value(rows.value(call.expressions[0])).sql
        if isinstance(call.parent, exp.Filter):
            by = f"if({rows.condition(call.parent.expression.this)}, {by}, NULL)"
        return value._replace(sql=f"if(count({by}) = 0, any_value({value.sql}), {call.name}_by({value.sql}, {by}))")

    def _compared(self, node: exp.Binary) -> Value:
        left, right = self.value(node.this), self.value(node.expression)
        if type(node) in operators.COMPARISONS and any(map(_ignores_case, (node.this, node.expression))):
            left, right = (Value(functions.lowered(side), "text") if side.is_text else side for side in (left, right))
        return operators.binary(node, left, right)

    def _collated(self, node: exp.Collate) -> Value:
        value, parent = self.value(node.this), node.parent
        if not value.is_text or node.expression.name.lower() == "binary":
            return value
        if _ignores_case(node) and (isinstance(parent, exp.Ordered) or type(parent) in operators.COMPARISONS):
            return Value(functions.lowered(value), "text")
        raise unsupported("it has COLLATE NOCASE only in comparisons and ORDER BY")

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
        needle = as_value(self.value(node.this))
        if query := node.args.get("query"):
            rows = self.subquery(tree.query_of(query), self.scope)
            sought, item = comparable(needle, Value("c0", next(iter(rows.schema.values())), is_column=True))
            return Value(f"({sought} IN (SELECT {item} FROM ({rows.sql})))", "bool")
        items = [comparable(needle, self.value(item)._replace(is_column=False))[1] for item in node.expressions]
        return Value(f"({needle.sql} IN ({', '.join(items)}))" if items else "false", "bool")

    def _first_value(self, query: exp.Expr) -> Value:
        rows = self.subquery(query, self.scope)
        is_one_row = isinstance(query, exp.Select) and tree.is_aggregated(query) and not tree.grouping(query)
        sql = rows.sql if is_one_row else f"SELECT c0 FROM ({rows.sql}) LIMIT 1"
        return Value(f"({sql})", next(iter(rows.schema.values())))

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
            return functions.scalar(name, [self.value(argument) for argument in arguments])
        inner = self if window else replace(self, is_grouped=False)
        order = ""
        if arguments and isinstance(last := arguments[-1], exp.Order):
            arguments[-1], order = last.this, ", ".join(map(inner.ordering, last.expressions))
        is_distinct = bool(arguments) and isinstance(arguments[0], exp.Distinct)
        values = [inner.value(one.expressions[0] if isinstance(one, exp.Distinct) else one) for one in arguments]
        over = f" OVER ({self._window(window)})" if window else ""
        return functions.aggregate(name, values, is_distinct, only_if and inner.condition(only_if), over, order)

    def _window(self, window: exp.Expr) -> str:
        defined = {one.name.lower(): one for one in (self.block and self.block.args.get("windows")) or ()}
        parts = dict(window.args)
        while base := defined.pop(parts.pop("alias").name.lower(), None) if parts.get("alias") else None:
            parts = base.args | {name: part for name, part in parts.items() if part}
        keys: Sequence[exp.Expr] = parts.get("partition_by") or ()
        terms = [self.ordering(term) for term in parts["order"].expressions] if parts.get("order") else ["1"]
        partition = f"PARTITION BY {', '.join(as_value(self.value(key)).sql for key in keys)} " if keys else ""
        return f"{partition}ORDER BY {', '.join(terms)} {render(parts['spec']) if parts.get('spec') else ''}"


def _ignores_case(node: exp.Expr) -> bool:
    return isinstance(node := tree.bare(node), exp.Collate) and node.expression.name.lower() == "nocase"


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
