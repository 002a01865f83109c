"""Translated expressions with their types. SQLite types each value, and Spark each column, so types are inferred."""

from __future__ import annotations

import math
import string
from collections.abc import Collection, Iterable, Sequence
from typing import Literal, NamedTuple

from squeal.errors import NotSupportedError

# `url` is text that is known to be normalised. `bool` is Spark's, and becomes `int` wherever it is used as a value.
Type = Literal["null", "bool", "int", "real", "text", "url"]
Schema = dict[str, Type]  # in Spark, column n of every table is called `c<n>`

SPARK_TYPES = {"null": "STRING", "int": "BIGINT", "real": "DOUBLE", "text": "STRING", "url": "STRING"}
DECLARED_TYPES: dict[str, Type] = {"URL": "url", "TEXT": "text", "INTEGER": "int", "REAL": "real"}
IN_SQLITE = "squeal_sqlite_"  # with `int`, `real` or `text`: the functions that have SQLite evaluate an expression


class Value(NamedTuple):
    sql: str
    type: Type
    is_column: bool = False  # so that it has an affinity
    constant: tuple[object] | None = None
    collation: str | None = None  # that of its column, or of a COLLATE in it
    is_collation_written: bool = False  # so that it prevails over a column's

    @property
    def is_text(self) -> bool:
        return self.type in ("text", "url")

    @property
    def is_collated(self) -> bool:
        """Whether texts that differ may be equal in it."""
        return self.is_text and self.collation not in (None, "BINARY")

    @property
    def is_number(self) -> bool:
        return self.type in ("bool", "int", "real")


class Translated(NamedTuple):
    """A query or a table in Spark."""

    sql: str
    schema: Schema
    collations: Sequence[str | None] = ()  # of its columns, if any is not BINARY
    written: Collection[int] = ()  # the places of the columns that have a COLLATE

    @property
    def values(self) -> list[Value]:
        """Its columns, as the right side of an IN has them."""
        collations = self.collations or ["BINARY"] * len(self.schema)
        return [
            Value(f"c{n}", kind, is_column=True, collation=collations[n], is_collation_written=n in self.written)
            for n, kind in enumerate(self.schema.values())
        ]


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


def lowered(value: Value) -> str:
    """Return the SQL for `lower(value)`. Like SQLite's, it changes only ASCII letters."""
    return f"translate({as_text(value).sql}, '{string.ascii_uppercase}', '{string.ascii_lowercase}')"


def sort_key(value: Value) -> str:
    """Return the SQL for what a value is compared, sorted and grouped by under its collation."""
    if not value.is_collated:
        return as_value(value).sql
    if value.collation not in ("NOCASE", "RTRIM"):
        raise unsupported(f"it has no collation {value.collation}")
    return lowered(value) if value.collation == "NOCASE" else f"trim(TRAILING ' ' FROM {value.sql})"


def comparable(left: Value, right: Value) -> tuple[str, str]:
    """Convert two operands by SQLite's rules, so that Spark compares them in the same way.

    A column makes the other side text, or a number, like itself. A written collation comes before a column's, and
    then the left one before the right.
    """
    collation = (right if right.is_collation_written > left.is_collation_written else left).collation or right.collation
    if (left.is_text and right.is_number) or (left.is_number and right.is_text):
        text, number = (left, right) if left.is_text else (right, left)
        if text.is_column and not number.is_column:
            number = as_text(number)
        elif number.is_column and text.constant and _is_numeral(str(text.constant[0])):
            text = literal(float(str(text.constant[0])))
        else:
            raise unsupported("text is compared with a number; CAST one of them")
        left, right = (text, number) if left.is_text else (number, text)
    return sort_key(left._replace(collation=collation)), sort_key(right._replace(collation=collation))


def _is_numeral(text: str) -> bool:
    return text.isascii() and text.strip().removeprefix("-").replace(".", "", 1).isdigit()
