"""Decide which statements a restricted connection refuses, from what SQLite reports as it compiles them."""

from __future__ import annotations

from collections.abc import Collection

import apsw

from squeal.permissions import Permission, require
from squeal.store.schema import PREFIX

_HARMLESS = (
    *(apsw.SQLITE_SELECT, apsw.SQLITE_READ, apsw.SQLITE_FUNCTION, apsw.SQLITE_RECURSIVE),
    *(apsw.SQLITE_TRANSACTION, apsw.SQLITE_SAVEPOINT, apsw.SQLITE_DETACH),
)
_ON_TABLES = (
    *(apsw.SQLITE_INSERT, apsw.SQLITE_UPDATE, apsw.SQLITE_DELETE, apsw.SQLITE_REINDEX),
    *(apsw.SQLITE_CREATE_TABLE, apsw.SQLITE_CREATE_TEMP_TABLE, apsw.SQLITE_DROP_TEMP_TABLE),
    *(apsw.SQLITE_CREATE_VIEW, apsw.SQLITE_CREATE_TEMP_VIEW, apsw.SQLITE_DROP_TEMP_VIEW),
    *(apsw.SQLITE_CREATE_INDEX, apsw.SQLITE_CREATE_TEMP_INDEX, apsw.SQLITE_DROP_TEMP_INDEX),
)
_DESCRIBING_PRAGMAS = (
    *("table_info", "table_xinfo", "table_list", "function_list"),
    *("index_info", "index_xinfo", "index_list", "foreign_key_list"),
)
_NATIVE_CODE = ("load_extension", "fts3_tokenizer")
_RAW_TABLES = (PREFIX, "sqlite_stat", "sqlite_dbpage", "dbstat")  # how their names begin
_USE_TEMPORARY = "only temporary tables may be changed here (CREATE TEMP TABLE makes one)"


def authorize(denied: Collection[Permission], action: int, first: str, second: str, schema: str | None) -> None:
    """Raise if an action of SQLite's authorizer callback needs a permission that is denied. Names are in lower case."""
    if action == apsw.SQLITE_READ and first.startswith("pragma_"):
        action, first = apsw.SQLITE_PRAGMA, first.removeprefix("pragma_")
    needs = _needs(action, first, second, schema)
    if missing := [permission for permission in needs if permission in denied]:
        require(missing, denied, needs[missing[0]])


def authorize_vacuum(denied: Collection[Permission]) -> None:
    """VACUUM is the one statement about which SQLite does not ask. It renumbers rows, or writes a copy of the store."""
    require((Permission.FILES, Permission.WRITES), denied, "VACUUM rewrites or copies the store")


def _needs(action: int, first: str, second: str, schema: str | None) -> dict[Permission, str]:
    """Return the permissions that an action needs, each with the reason."""
    if action == apsw.SQLITE_PRAGMA:
        if first in _DESCRIBING_PRAGMAS:
            return {}
        # PRAGMA temp_store, for one, drops the temporary views that hide the signed-in pages.
        why = f"PRAGMA {first} could change the store, reach files or show hidden pages (DESCRIBE t lists columns)"
        return dict.fromkeys((Permission.WRITES, Permission.FILES, Permission.LOGINS), why)
    if action == apsw.SQLITE_ATTACH:
        return {Permission.FILES: "ATTACH opens a file"}
    if action == apsw.SQLITE_FUNCTION and second in _NATIVE_CODE:
        return {Permission.FILES: f"{second} loads code"}
    if action == apsw.SQLITE_READ and first.startswith(_RAW_TABLES):
        return {Permission.LOGINS: f"{first} may hold what the user's logins fetched (query the relations instead)"}
    if action == apsw.SQLITE_CREATE_VTABLE:
        why = "a virtual table can read and change other tables"
        return {Permission.WRITES: why, Permission.LOGINS: why}
    if action in _HARMLESS or _is_callers_own(action, first, schema):
        return {}
    return {Permission.WRITES: _USE_TEMPORARY}


def _is_callers_own(action: int, name: str, schema: str | None) -> bool:
    if action == apsw.SQLITE_ALTER_TABLE:
        return name == "temp"  # for this action, the name is that of the schema
    if name == "sqlite_master":  # SQLite's own bookkeeping, for an action that it asks about too
        return action in (apsw.SQLITE_INSERT, apsw.SQLITE_UPDATE, apsw.SQLITE_DELETE)
    return action in _ON_TABLES and schema == "temp" and not name.startswith(PREFIX)
