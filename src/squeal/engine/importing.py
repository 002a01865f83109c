"""Put a user's file into the store as a table."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import apsw

from squeal.engine.catalog import Catalog
from squeal.engine.checking import RESERVED_NAMES, check_table_name
from squeal.errors import DataError, IntegrityError, ProgrammingError
from squeal.formats.tables import Table, sql_name
from squeal.pages.trust import hosts_written_in
from squeal.planner.tokens import quote_name
from squeal.store import user_tables
from squeal.store.database import Store
from squeal.store.schema import PREFIX

IfExists = Literal["fail", "replace", "append"]


@dataclass(frozen=True)
class ImportedTable:
    name: str
    columns: list[str]
    rows: int
    notices: list[str]


def table_name_for(path: Path) -> str:
    name = sql_name(path.stem if path.name != "-" else "stdin")
    return f"my_{name}" if name in RESERVED_NAMES or name.startswith((PREFIX, "sqlite_")) else name


def store_table(store: Store, catalog: Catalog, table: Table, name: str, if_exists: IfExists) -> ImportedTable:
    check_table_name(name)
    target = f"main.{quote_name(name)}"
    hosts = hosts_written_in(value for row in table.rows for value in row)
    try:
        with store.writing():
            exists = catalog.has("main", name)
            if exists and if_exists == "fail":
                raise ProgrammingError(f"the table {name} exists; replace it, append to it, or choose another name")
            if exists and if_exists == "replace":
                store.rows(f"DROP TABLE {target}")
                user_tables.forget(store, name)
            if not exists or if_exists == "replace":
                definitions = (f"{quote_name(c)} {kind}" for c, kind in zip(table.columns, table.types, strict=True))
                store.rows(f"CREATE TABLE {target} ({', '.join(definitions)})")
            columns, marks = ", ".join(map(quote_name, table.columns)), ", ".join("?" * len(table.columns))
            store.db.executemany(f"INSERT INTO {target} ({columns}) VALUES ({marks})", table.rows)
            user_tables.remember_hosts(store, name, hosts)
    except apsw.Error as error:
        kind = IntegrityError if isinstance(error, apsw.ConstraintError) else DataError
        raise kind(f"nothing was imported into {name}: {error}") from error
    return ImportedTable(name, table.columns, len(table.rows), table.notices)
