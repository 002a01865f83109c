"""Translate operators, given their translated operands."""

from __future__ import annotations

import string
from collections.abc import Sequence

from sqlglot import exp

from squeal.cluster.sql.values import (
    Type,
    Value,
    as_number,
    as_text,
    cast,
    common_type,
    comparable,
    in_sqlite,
    lowered,
    quoted,
    unsupported,
)

COMPARISONS = {
    exp.EQ: "=",
    exp.NEQ: "<>",
    exp.LT: "<",
    exp.LTE: "<=",
    exp.GT: ">",
    exp.GTE: ">=",
    exp.NullSafeEQ: "<=>",
}

_ARITHMETIC = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*"}
_IN_SQLITE: dict[type, tuple[str, Type]] = {
    exp.Glob: ("GLOB", "int"),
    exp.RegexpLike: ("REGEXP", "int"),
    exp.JSONExtract: ("->", "text"),
    exp.JSONExtractScalar: ("->>", "text"),
    exp.BitwiseAnd: ("&", "int"),
    exp.BitwiseOr: ("|", "int"),
    exp.BitwiseLeftShift: ("<<", "int"),
    exp.BitwiseRightShift: (">>", "int"),
}
_TO_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


def binary(node: exp.Binary, left: Value, right: Value) -> Value:
    kind = type(node)
    if kind in COMPARISONS:
        return Value("({} {operator} {})".format(*comparable(left, right), operator=COMPARISONS[kind]), "bool")
    if kind in _IN_SQLITE:
        return in_sqlite(f"? {_IN_SQLITE[kind][0]} ?", [left, right], _IN_SQLITE[kind][1])
    match node:
        case exp.Is() | exp.NullSafeNEQ():
            same = "({} <=> {})".format(*comparable(left, right))
            return Value(same if isinstance(node, exp.Is) else f"(NOT {same})", "bool")
        case exp.DPipe():
            return Value(f"concat({as_text(left).sql}, {as_text(right).sql})", "text")
        case exp.Like():
            return Value(f"({lowered(left)} LIKE {_pattern(right)})", "bool")
        case exp.Add() | exp.Sub() | exp.Mul() | exp.Div() | exp.Mod():
            return _arithmetic(node, as_number(left), as_number(right))
    raise unsupported(f"it has no {node.key} operator")


def compared_rows(node: exp.Binary, left: Sequence[Value], right: Sequence[Value]) -> Value:
    """Translate a comparison of two row values: item by item, or for an inequality as words in a dictionary."""
    pairs = list(zip(left, right, strict=True))
    if isinstance(node, exp.EQ | exp.Is | exp.NullSafeEQ | exp.NEQ | exp.NullSafeNEQ):
        connector = " OR " if isinstance(node, exp.NEQ | exp.NullSafeNEQ) else " AND "
        return Value(f"({connector.join(binary(node, *pair).sql for pair in pairs)})", "bool")
    sql = binary(node, *pairs.pop()).sql
    for pair in reversed(pairs):
        sql = f"if({binary(exp.EQ(), *pair).sql}, {sql}, {binary(node, *pair).sql})"
    return Value(sql, "bool")


def converted(value: Value, type_name: str) -> Value:
    """Translate a CAST, with SQLite's rules for reading the name of a type."""
    name = type_name.upper()
    if any(part in name for part in ("CHAR", "CLOB", "TEXT")) and "INT" not in name:
        return as_text(value)._replace(is_column=True)
    kind: Type = "int" if "INT" in name else "real"
    if kind == "real" and not any(part in name for part in ("REAL", "FLOA", "DOUB")):
        raise unsupported(f"it casts to INTEGER, REAL and TEXT, not to {type_name}")
    result = in_sqlite(f"CAST(? AS {kind})", [value], kind) if value.is_text else cast(value, kind)
    return result._replace(is_column=True)


def _pattern(value: Value) -> str:
    """Translate a LIKE pattern. A backslash is an escape to Spark, but an ordinary character to SQLite."""
    if value.constant and value.is_text:
        return quoted(str(value.constant[0]).translate(_TO_LOWER).replace("\\", "\\\\"))
    backslash = "\\"
    return f"replace({lowered(value)}, {quoted(backslash)}, {quoted(2 * backslash)})"


def _arithmetic(node: exp.Binary, left: Value, right: Value) -> Value:
    kind = common_type([left.type, right.type])
    if isinstance(node, exp.Mod):  # of the whole parts
        return cast(Value(f"({cast(left, 'int').sql} % {cast(right, 'int').sql})", "int"), kind)
    operator = _ARITHMETIC.get(type(node)) or ("div" if kind == "int" else "/")
    return Value(f"({left.sql} {operator} {right.sql})", kind)
