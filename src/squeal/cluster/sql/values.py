"""Translated expressions with their types. SQLite types each value, and Spark each column, so types are inferred."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from squeal.errors import NotSupportedError

# `url` is text that is known to be normalised. `bool` is Spark's, and becomes `int` wherever it is used as a value.
Type = Literal["null", "bool", "int", "real", "text", "url"]
Schema = dict[str, Type]  # in Spark, column n of every table is called `c<n>`

SPARK_TYPES = {"null": "STRING", "int": "BIGINT", "real": "DOUBLE", "text": "STRING", "url": "STRING"}
IN_SQLITE = "squeal_sqlite_"  # with `int`, `real` or `text`: the functions that have SQLite evaluate an expression


class Value(NamedTuple):
    sql: str
    type: Type
    is_column: bool = False  # so that it has an affinity
    constant: tuple[object] | None = None

    @property
    def is_text(self) -> bool:
        return self.type in ("text", "url")

    @property
    def is_number(self) -> bool:
        return self.type in ("bool", "int", "real")


def unsupported(what: str) -> NotSupportedError:
    return NotSupportedError(f"a lake cannot answer this: {what}")


def quoted(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def type_of(value: object) -> Type:
    if isinstance(value, bytes):
        raise unsupported("it has no blobs")
    return (
        "null" if value is None else "text" if isinstance(value, str) else "int" if isinstance(value, int) else "real"
    )


def literal(value: object) -> Value:
    kind = type_of(value)
    if isinstance(value, float):
        sql = f"CAST('{repr(value) if math.isfinite(value) else 'Infinity' if value > 0 else '-Infinity'}' AS DOUBLE)"
    else:
        sql = "NULL" if value is None else quoted(value) if isinstance(value, str) else f"({value}L)"
    return Value(sql, kind, constant=(value,))


def as_value(value: Value) -> Value:
    """Turn one of Spark's booleans into 0 or 1, which is what SQLite has."""
    return Value(f"CAST({value.sql} AS BIGINT)", "int") if value.type == "bool" else value


def in_sqlite(template: str, arguments: Sequence[Value], result: Type) -> Value:
    """Have SQLite evaluate `template`, which has a `?` for each argument. That is exact, but slower than Spark."""
    listed = ", ".join([quoted(template), *(cast(as_value(value), as_value(value).type).sql for value in arguments)])
    return Value(f"{IN_SQLITE}{'text' if result == 'url' else result}({listed})", result)


def cast(value: Value, kind: Type) -> Value:
    return value if value.type == kind != "null" else Value(f"CAST({value.sql} AS {SPARK_TYPES[kind]})", kind)


def as_text(value: Value) -> Value:
    if value.type == "real":
        return in_sqlite("CAST(? AS TEXT)", [value], "text")
    return value if value.is_text else cast(as_value(value), "text")


def as_number(value: Value) -> Value:
    if value.is_text:
        raise unsupported("text is used as a number; CAST it AS INTEGER or AS REAL")
    return cast(value, "int") if value.type == "null" else as_value(value)


def as_condition(value: Value) -> str:
    if value.is_text:
        value = in_sqlite("CAST(? AS REAL)", [value], "real")
    return value.sql if value.type == "bool" else f"({as_number(value).sql} <> 0)"


def common_type(types: Iterable[Type]) -> Type:
    kinds = {"int" if kind == "bool" else kind for kind in types} - {"null"}
    if kinds & {"int", "real"} and kinds & {"text", "url"}:
        raise unsupported("one column would hold both text and numbers; CAST one of them")
    order: tuple[Type, ...] = ("text", "url", "real", "int")
    return next((kind for kind in order if kind in kinds), "null")


def unify(values: Sequence[Value]) -> tuple[list[str], Type]:
    """Cast the values to their common type, and return their SQL and that type."""
    kind = common_type(value.type for value in values)
    return [value.sql if kind == "null" else cast(value, kind).sql for value in values], kind


def comparable(left: Value, right: Value) -> tuple[str, str]:
    """Convert two operands by SQLite's type affinity: a column makes the other side text, or a number, like itself."""
    if (left.is_text and right.is_number) or (left.is_number and right.is_text):
        text, number = (left, right) if left.is_text else (right, left)
        if text.is_column and not number.is_column:
            number = as_text(number)
        elif number.is_column and text.constant and _is_numeral(str(text.constant[0])):
            text = literal(float(str(text.constant[0])))
        else:
            raise unsupported("text is compared with a number; CAST one of them")
        left, right = (text, number) if left.is_text else (number, text)
    return as_value(left).sql, as_value(right).sql


def _is_numeral(text: str) -> bool:
    return text.isascii() and text.strip().removeprefix("-").replace(".", "", 1).isdigit()
