"""The Python functions that Spark SQL calls. They run on executors."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from squeal.cluster.sql.values import IN_SQLITE
from squeal.document import read_stored
from squeal.pages.pages import why_refused
from squeal.store.database import Store


@cache
def _sqlite() -> Store:
    from squeal.relations.functions import functions

    store = Store(Path(":memory:"))
    for function in functions(store):
        function.register(store.db)
    return store


def _evaluating(kind: str) -> Callable[..., Any]:
    return lambda template, *arguments: _sqlite().value(f"SELECT CAST(({template}) AS {kind})", arguments)


def _document_part(name: str) -> Callable[..., Any]:
    def read(url: str, contents: str | None, content_type: str | None, is_html: bool) -> Any:
        document = None if contents is None else read_stored(url, contents.encode(), content_type, "UTF-8", is_html)
        return document and getattr(document, name)

    return read


UDFS: dict[str, tuple[Callable[..., Any], str]] = {
    f"{IN_SQLITE}int": (_evaluating("INTEGER"), "long"),
    f"{IN_SQLITE}real": (_evaluating("REAL"), "double"),
    f"{IN_SQLITE}text": (_evaluating("TEXT"), "string"),
    "squeal_text": (_document_part("text"), "string"),
    "squeal_markdown": (_document_part("markdown"), "string"),
    "squeal_why_refused": (why_refused, "string"),
}
