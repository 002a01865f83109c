"""The Python functions that Spark SQL calls. They run on executors, an Arrow batch at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from squeal.cluster.documents import document_of
from squeal.cluster.sql.values import IN_SQLITE
from squeal.pages.pages import why_refused
from squeal.store.database import Store

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

FROM_DOCUMENT = "squeal_from_document"  # takes the name of an attribute of `Document`, and a page as a struct

_Rows = Sequence[tuple[Any, ...]]


def register(spark: SparkSession) -> None:
    from pyspark.sql.functions import arrow_udf

    for name, (function, kind) in _UDFS.items():
        spark.udf.register(name, arrow_udf(_on_columns(function, kind), kind))


def _on_columns(function: Callable[[_Rows], Iterable[Any]], kind: str) -> Any:
    """Make a function of Arrow arrays out of one that takes rows of arguments, and gives a value for each."""
    import pyarrow

    def call(*columns: Any) -> Any:
        rows = list(zip(*(column.to_pylist() for column in columns), strict=True))
        return pyarrow.array(function(rows) if rows else [], "int64" if kind == "long" else kind)

    call.__annotations__ = {"columns": pyarrow.Array, "return": pyarrow.Array}  # Spark tells a UDF's kind by these
    return call


@cache
def _sqlite() -> Store:
    """Return an empty store that has Squeal's functions, from the same declarations as the embedded engine."""
    from squeal.relations.functions import functions

    store = Store(Path(":memory:"))
    for function in functions(store):
        function.register(store.db)
    return store


def _evaluated(kind: str, rows: _Rows) -> list[Any]:
    """Have SQLite evaluate the expression with which every row starts, for the arguments that follow it."""
    results = _sqlite().db.executemany(f"SELECT CAST(({rows[0][0]}) AS {kind})", [row[1:] for row in rows])
    return [value for (value,) in results]


def _from_documents(rows: _Rows) -> list[Any]:
    return [(document := document_of(page)) and getattr(document, name) for name, page in rows]


_UDFS: dict[str, tuple[Callable[[_Rows], Iterable[Any]], str]] = {
    f"{IN_SQLITE}int": (partial(_evaluated, "INTEGER"), "long"),
    f"{IN_SQLITE}real": (partial(_evaluated, "REAL"), "double"),
    f"{IN_SQLITE}text": (partial(_evaluated, "TEXT"), "string"),
    FROM_DOCUMENT: (_from_documents, "string"),
    "squeal_why_refused": (lambda rows: [why_refused(url) for (url,) in rows], "string"),
}
