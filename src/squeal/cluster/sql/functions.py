"""Translate function calls. The commonest become Spark's own, and SQLite itself evaluates the rest."""

from __future__ import annotations

import string
from collections.abc import Sequence

from squeal.cluster.sql.values import (
    DECLARED_TYPES,
    Type,
    Value,
    as_condition,
    as_number,
    as_text,
    as_value,
    common_type,
    comparable,
    in_sqlite,
    lowered,
    quoted,
    sort_key,
    unify,
    unsupported,
)
from squeal.planner.url_comparisons import NORMALIZE
from squeal.relations.functions import PLUS, Function

# The types that SQLite's own functions give. Squeal's functions declare theirs.
_NAMES: dict[Type, str] = {
    "text": """char concat concat_ws date datetime format hex json json_array json_extract json_object json_quote
        json_type ltrim printf quote replace rtrim strftime substr substring time timediff trim typeof""",
    "int": "glob instr json_array_length json_valid like octet_length sign unicode unixepoch",
    "real": "acos asin atan atan2 cos exp julianday ln log log10 log2 mod pow power round sin sqrt tan",
}
_RESULTS = {name: kind for kind, names in _NAMES.items() for name in names.split()}
_HOST = r"^[a-z][a-z0-9+.-]*://(?:[^/?@]*@)?(\[[^\]]*\]|[^/?:]*)"


def scalar(name: str, arguments: Sequence[Value], declared: Function | None = None) -> Value:
    """Translate a call of one of SQLite's functions, or of one that Squeal has `declared`."""
    if name in ("min", "max", "nullif") and any(value.is_collated for value in arguments):
        raise unsupported(f"{name}() of several values cannot compare them by a collation")
    match name, arguments:
        case "coalesce" | "ifnull", _:
            values, kind = unify(arguments)
            return Value(f"coalesce({', '.join(values)})", kind)
        case "iif" | "if", [test, *outcomes] if len(outcomes) <= 2:
            values, kind = unify(outcomes)
            return Value(f"if({as_condition(test)}, {values[0]}, {[*values, 'NULL'][1]})", kind)
        case "nullif", [value, other]:
            return Value(
                f"if({' = '.join(comparable(value, other))}, NULL, {as_value(value).sql})", as_value(value).type
            )
        case "min" | "max", _:
            values, kind = unify(arguments)
            any_null = " OR ".join(f"{value} IS NULL" for value in values)
            return Value(f"if({any_null}, NULL, {'least' if name == 'min' else 'greatest'}({', '.join(values)}))", kind)
        case "abs" | "ceil" | "ceiling" | "floor", [value]:
            number = as_number(value)
            return Value(f"CAST({name}({number.sql}) AS {'BIGINT' if number.type == 'int' else 'DOUBLE'})", number.type)
        case "length", [value]:
            return Value(f"CAST(length({as_text(value).sql}) AS BIGINT)", "int")
        case "lower", [value]:
            return Value(lowered(value), "text")
        case "upper", [value]:
            return Value(
                f"translate({as_text(value).sql}, '{string.ascii_lowercase}', '{string.ascii_uppercase}')", "text"
            )
        case "random", []:
            return Value("xxhash64(rand())", "int")
        case "likely" | "unlikely" | "likelihood", [value, *_]:
            return Value(value.sql, value.type)
        case "host", [value] if value.type == "url":
            return Value(f"nullif(regexp_extract({value.sql}, {quoted(_HOST)}, 1), '')", "text")
        case _, [value] if name == NORMALIZE and value.type == "url":
            return Value(value.sql, "url")
        case "url", [value] if value.is_number:
            raise unsupported("it has no ids, so url() takes only text")
        case _, [left, right] if name == PLUS:
            kind = "text" if left.is_text or right.is_text else common_type([left.type, right.type, "int"])
            return in_sqlite(f"{PLUS}(?, ?)", arguments, kind)
    if declared and not declared.is_portable:
        raise unsupported(f"the function {name} needs the store or the statement's notices")
    if not declared and name not in _RESULTS:
        raise unsupported(f"it has no function {name}")
    kind = DECLARED_TYPES[declared.returns] if declared else _RESULTS[name]
    return in_sqlite(f"{name}({', '.join('?' * len(arguments))})", arguments, kind)


def aggregate(
    name: str,
    arguments: Sequence[Value],
    is_distinct: bool,
    only_if: str | None,
    over: str,
    order: str,
    declared: Function | None,
) -> Value:
    """Translate an aggregate or window function. `over` is the OVER clause and `order` the call's own sort keys."""
    if only_if:  # Spark has no FILTER in a window, but every aggregate passes over nulls
        first = as_value(arguments[0]) if arguments else Value("1", "int")
        arguments = [first._replace(sql=f"if({only_if}, {first.sql}, NULL)", constant=None), *arguments[1:]]
    if is_distinct and name not in ("count", "min", "max") and arguments[0].is_collated:
        raise unsupported(f"{name}(DISTINCT ...) cannot compare text by a collation")

    def call(function: str, *values: str) -> str:
        return f"{function}({'DISTINCT ' * is_distinct}{', '.join(values)}){over}"

    match name, [as_value(value) for value in arguments]:
        case "count", values:
            return Value(call("count", sort_key(values[0]) if values else "1"), "int")
        case "sum", [value]:
            return Value(call("sum", as_number(value).sql), as_number(value).type)
        case "total", [value]:
            return Value(f"coalesce(CAST({call('sum', as_number(value).sql)} AS DOUBLE), 0D)", "real")
        case "avg" | "median", [value] if name == "avg" or not over:  # Spark's median has no window frame
            return Value(call(name, as_number(value).sql), "real")
        case _, [value] if declared and declared.is_portable:
            array = Value(f"to_json({call('collect_list', as_number(value).sql)})", "text")
            return in_sqlite(f"SELECT {name}(value) FROM json_each(?)", [array], DECLARED_TYPES[declared.returns])
        case "min" | "max", [value] if value.is_collated:
            return Value(f"{name}_by({value.sql}, {sort_key(value)}){over}", value.type)
        case "min" | "max" | "first_value" | "last_value", [value]:
            return Value(call(name, value.sql), value.type)
        case "group_concat" | "string_agg", [value, *separator] if not separator or separator[0].constant:
            items, between = call("collect_list", as_text(value).sql), as_text(separator[0]).sql if separator else "','"
            if order:
                joined = call("listagg", as_text(value).sql, between)
                return Value(f"{joined} WITHIN GROUP (ORDER BY {order})", "text")
            return Value(f"if(size({items}) = 0, NULL, array_join({items}, {between}))", "text")
        case "row_number" | "rank" | "dense_rank" | "ntile", values:
            return Value(f"CAST({call(name, *(f'CAST({value.sql} AS INT)' for value in values))} AS BIGINT)", "int")
        case "percent_rank" | "cume_dist", []:
            return Value(call(name), "real")
        case "lag" | "lead" | "nth_value", [value, *rest]:
            (shifted, *default), kind = unify([value, *rest[1:]])
            return Value(call(name, shifted, *(f"CAST({steps.sql} AS INT)" for steps in rest[:1]), *default), kind)
    raise unsupported(f"it has no aggregate {name} in this form")
