"""The tables that the SQL of a plan reads: the user's own, and those that its steps make."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from squeal import urls
from squeal.cluster.lake import Lake
from squeal.cluster.sql.queries import Translator
from squeal.cluster.sql.values import SPARK_TYPES, Schema, Translated, Type, common_type, type_of, unsupported
from squeal.engine.catalog import Catalog
from squeal.engine.execution import Execution
from squeal.errors import NotSupportedError
from squeal.planner.early_stop import PENDING
from squeal.planner.steps import Use
from squeal.planner.tokens import quote_name, tokenize
from squeal.relations.functions import Function
from squeal.store.schema import PREFIX

_COLUMN_TYPES = {"BIGINT": "long", "DOUBLE": "double", "STRING": "string"}
_SLOT = f"{PREFIX}slot_"
_MADE_BY_STEPS = (_SLOT, f"{PREFIX}once_", PENDING)


def slot_table(use: Use) -> str:
    return f"{_SLOT}{use.slot}"


class Tables:
    """The tables' columns and types. That is enough to translate a plan, and needs no Spark until `send_to`."""

    def __init__(self, catalog: Catalog, functions: Iterable[Function], local: Execution) -> None:
        """The execution `local` runs no step. It has SQLite evaluate constants, and read the user's tables."""
        self.catalog, self.local = catalog, local
        self.translator = Translator(self.get, lambda constant: local.select(f"SELECT {constant}")[0][0], functions)
        self._lake: Lake | None = None
        self._tables: dict[str, Translated] = {}
        self._unsent: dict[str, list[Sequence[Any]]] = {}  # the rows of the user's tables

    def send_to(self, lake: Lake) -> None:
        """From now on, send each table of the user's that is read to this lake's session."""
        self._lake = lake

    def get(self, name: str) -> Translated:
        if name not in self._tables:
            self._read_users_table(name)
        table = self._tables[name]
        if self._lake and name in self._unsent:
            columns = {f"c{n}": _COLUMN_TYPES[SPARK_TYPES[kind]] for n, kind in enumerate(table.schema.values())}
            self._tables[name] = table._replace(sql=self._lake.view_of(self._unsent.pop(name), columns))
        return self._tables[name]

    def define(self, name: str, rows: Translated) -> None:
        self._tables[name] = rows._replace(sql=f"({rows.sql})")

    @staticmethod
    def is_local(sql: str) -> bool:
        """Tell whether a query reads nothing that a step makes, so that SQLite can answer it."""
        names = (token.value for token in tokenize(sql) if token.kind in ("word", "quoted"))
        return not any(name.startswith(_MADE_BY_STEPS) for name in names)

    def _read_users_table(self, name: str) -> None:
        """Read a table of the user's. A column of mixed types is left out, and fails only statements that use it."""
        rows = self.local.select(f"SELECT * FROM {quote_name(name)}")
        schema: Schema = {}
        places = []
        for place, column in enumerate(self.catalog.columns("", name)[0]):
            with suppress(NotSupportedError):
                schema[column] = _column_type([row[place] for row in rows])
                places.append(place)
        if not schema:
            raise unsupported(f"each column of {name} holds both text and numbers, or blobs")
        collations = self.catalog.collations("", name)
        self._tables[name] = Translated(name, schema, [collations.get(column, "BINARY") for column in schema])
        self._unsent[name] = [[row[place] for place in places] for row in rows]


def _column_type(values: Sequence[Any]) -> Type:
    """Return the type of a column. Spark can compare URLs that are in normal form already without calling Python."""
    kind = common_type(map(type_of, values))
    is_normal = kind == "text" and all(value is None or urls.normalize(value) == value for value in values)
    return "url" if is_normal else kind
