"""The names that a statement can use: relations, and the user's tables and views.

Each relation is registered with SQLite as an empty virtual table. No row ever comes from one. They let SQLite
check a statement as the user typed it, and let stored views mention relations; and since a real table hides a
virtual one, a user's table keeps its name when a later release adds a relation.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import apsw

from squeal.errors import NotSupportedError
from squeal.planner.signature import Signature
from squeal.planner.tokens import quote_name
from squeal.relations.relation import Relation
from squeal.store.database import Store
from squeal.store.schema import PREFIX

_USERS_OWN = f"name NOT GLOB '{PREFIX}*' AND name NOT GLOB 'sqlite_*'"


class Catalog:
    def __init__(self, store: Store, relations: Iterable[Relation]) -> None:
        self._store = store
        self.relations = {relation.name: relation for relation in relations}
        self.compiled: set[str] = set()  # the relations in what SQLite has compiled since this was cleared
        for relation in self.relations.values():
            placeholder: Any = _Placeholder(relation, self.compiled)
            store.db.create_module(relation.name, placeholder, eponymous_only=True, read_only=True)

    def version(self) -> object:
        """Return a value that changes whenever a name may have come to mean something else."""
        temporary = self._store.rows(f"SELECT sql FROM temp.sqlite_schema WHERE {_USERS_OWN}")
        files = self._store.rows("SELECT name, file FROM pragma_database_list WHERE name <> 'temp'")
        return temporary, [(*file, self._store.value(f"PRAGMA {quote_name(file[0])}.schema_version")) for file in files]

    def user_tables(self) -> list[str]:
        rows = self._store.rows(
            f"SELECT name FROM pragma_table_list WHERE type <> 'shadow' AND {_USERS_OWN} ORDER BY name"
        )
        return [name for (name,) in rows]

    def temporary_tables(self) -> list[str]:
        return [name for (name,) in self._store.rows(f"SELECT name FROM temp.sqlite_schema WHERE {_USERS_OWN}")]

    def function_names(self) -> list[str]:
        sql = f"SELECT DISTINCT name FROM pragma_function_list WHERE {_USERS_OWN} AND name GLOB '[a-z]*' ORDER BY 1"
        return [name for (name,) in self._store.rows(sql)]

    def has(self, schema: str, name: str) -> bool:
        return self.schema_of(schema, name) is not None

    def relation(self, name: str) -> Signature | None:
        relation = self.relations.get(name)
        return relation.signature if relation and not self.schema_of("", name) else None

    def view(self, schema: str, name: str) -> str | None:
        found = self.schema_of(schema, name)
        sql = f"SELECT sql FROM {quote_name(found or '')}.sqlite_schema WHERE type = 'view' AND name = ? COLLATE NOCASE"
        return self._store.value(sql, (name,)) if found else None

    def columns(self, schema: str, name: str) -> tuple[Sequence[str], Sequence[str]]:
        rows = self._store.rows("SELECT name, hidden = 1 FROM pragma_table_xinfo(?, ?)", (name, schema or None))
        hidden = [column for column, is_hidden in rows if is_hidden]
        return [column for column, is_hidden in rows if not is_hidden], [*hidden, "rowid", "oid", "_rowid_"]

    def collations(self, schema: str, name: str) -> Mapping[str, str]:
        try:
            describe = self._store.db.column_metadata
            return {
                column: describe(schema or None, name, column)[1].upper() for column in self.columns(schema, name)[0]
            }
        except apsw.SQLError:  # a view or a table-valued function has no such facts
            return {}

    def schema_of(self, schema: str, name: str) -> str | None:
        found: str | None = self._store.value(
            "SELECT schema FROM pragma_table_list(?1) WHERE ?2 IN ('', schema) ORDER BY schema <> 'temp'",
            (name, schema),
        )
        return found


@dataclass(frozen=True)
class _Placeholder:
    """An empty virtual table for a relation. It is both the module and the table of SQLite's interface."""

    relation: Relation
    compiled: set[str]

    def Connect(self, *_: object) -> tuple[str, _Placeholder]:
        columns = (f"{quote_name(c.name)} {c.type.replace('URL', 'TEXT')}" for c in self.relation.columns)
        # WITHOUT ROWID, so that SQLite rejects `rowid` as it would on a view.
        key = quote_name(self.relation.columns[0].name)
        return f"CREATE TABLE x ({', '.join(columns)}, PRIMARY KEY ({key})) WITHOUT ROWID", self

    def BestIndex(self, *_: object) -> None:
        self.compiled.add(self.relation.name)

    def Open(self) -> NoReturn:
        raise NotSupportedError(f"{self.relation.name} cannot be read from a trigger, RETURNING or ON CONFLICT")

    def Disconnect(self) -> None:
        pass
