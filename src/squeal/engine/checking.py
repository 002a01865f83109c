"""Have SQLite compile a statement without running it, to learn whether it is valid and what it touches."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import apsw

from squeal.engine import restrictions
from squeal.errors import ProgrammingError
from squeal.permissions import Permission
from squeal.planner.tokens import Token
from squeal.store.database import Store
from squeal.store.schema import PREFIX
from squeal.store.strings import INSERTED_PARTS

_CHANGES_ROWS = (apsw.SQLITE_INSERT, apsw.SQLITE_UPDATE, apsw.SQLITE_DELETE)
_CREATES = (apsw.SQLITE_CREATE_TABLE, apsw.SQLITE_CREATE_TEMP_TABLE, apsw.SQLITE_CREATE_VTABLE)
_CREATES_VIEW = (apsw.SQLITE_CREATE_VIEW, apsw.SQLITE_CREATE_TEMP_VIEW)
_DROPS = (apsw.SQLITE_DROP_TABLE, apsw.SQLITE_DROP_TEMP_TABLE, apsw.SQLITE_DROP_VTABLE)
_CHANGES_DEFINITION = (  # the table is the second argument of these
    *(apsw.SQLITE_ALTER_TABLE, apsw.SQLITE_CREATE_INDEX, apsw.SQLITE_DROP_INDEX),
    *(apsw.SQLITE_CREATE_TRIGGER, apsw.SQLITE_CREATE_TEMP_TRIGGER),
)
_FORMAT_PRAGMAS = ("application_id", "user_version", "schema_version", "journal_mode", "writable_schema")

# Relations of later releases must not be added here: a program that makes a table of that name has to keep working.
RESERVED_NAMES = frozenset(
    """att bookmark cell element header health hits homepage link list metadata moved near_duplicate page page_version
    pagerank parse rcontains recommendation redirect relevance resource rlink similar sitemap snapshot spam_signal tag
    urls valstring""".split()  # noqa: SIM905
)


@dataclass
class Checked:
    """What a statement reads, writes and returns, as SQLite's authorizer callback reported it."""

    columns: list[str] = field(default_factory=list)
    views: set[str] = field(default_factory=set)  # those that it reads; all these names are in lower case
    writes: set[str] = field(default_factory=set)
    drops: set[str] = field(default_factory=set)
    functions: set[str] = field(default_factory=set)
    created: str | None = None  # a table or a view
    created_in: str = "main"
    is_view: bool = False
    selects: bool = False
    renames: tuple[str, str] | None = None
    changes_store: bool = False
    changes_rows: bool = False  # an INSERT, UPDATE or DELETE


def check_table_name(name: str) -> None:
    if name.lower() in RESERVED_NAMES:
        raise ProgrammingError(f"{name} is one of Squeal's relations; choose another name")
    _check_is_users(name)


def refuse_files(verb: str) -> None:
    """Refuse a statement that could reach files. A connection with the setting `confined` calls this."""
    if verb in ("ATTACH", "VACUUM", "PRAGMA", "INPUT", "OUTPUT"):
        raise ProgrammingError(f"{verb} could read or write files, which is not allowed here; use `squeal query`")


def _check_is_users(name: str) -> None:
    if name.lower().startswith(PREFIX):
        raise ProgrammingError(f"{name} cannot be changed: names that start with {PREFIX} belong to the store")


def compile_only(
    store: Store, sql: str, parameters: Sequence[Any] | Mapping[str, Any], inspect: Callable[[apsw.Cursor], None]
) -> None:
    """Compile `sql`, and let `inspect` see its cursor at the moment when it would begin to run."""

    def stop_before_running(cursor: apsw.Cursor, *_: object) -> bool:
        inspect(cursor)
        return False

    cursor = store.db.cursor()
    cursor.exec_trace = stop_before_running
    try:
        with suppress(apsw.ExecTraceAbort):
            cursor.execute(sql, parameters, can_cache=False)
    finally:
        cursor.close(force=True)


def check(store: Store, sql: str, tokens: Sequence[Token], denied: Collection[Permission] = ()) -> Checked:
    """Compile a statement, and raise if it is wrong or needs a permission that is `denied`."""
    checked, parameters = Checked(), [None for token in tokens if token.kind == "parameter"]

    def authorize(action: int, first: str | None, second: str | None, schema: str | None, view: str | None) -> int:
        name = (first or "").lower()
        if denied:
            restrictions.authorize(denied, action, name, (second or "").lower(), schema)
        is_in_store = schema in (None, "main", "temp") and not name.startswith("sqlite_")
        if view:
            checked.views.add(view.lower())
        if action == apsw.SQLITE_FUNCTION:
            checked.functions.add((second or "").lower())
        elif action == apsw.SQLITE_SELECT:
            checked.selects = True
        elif action == apsw.SQLITE_PRAGMA and name in _FORMAT_PRAGMAS and second is not None:
            raise ProgrammingError(f"PRAGMA {name} is part of the store's format and cannot be set")
        elif action in _CHANGES_DEFINITION:
            _check_is_users(second or "")
        elif action in (*_CREATES, *_CREATES_VIEW) and is_in_store:
            check_table_name(first or "")
            checked.writes.add(name)
            checked.created_in = schema or "main"
            checked.created, checked.is_view = checked.created or first, action in _CREATES_VIEW
        elif action in (*_CHANGES_ROWS, *_DROPS):
            checked.changes_store = True
            if is_in_store and (action, name) != (apsw.SQLITE_INSERT, INSERTED_PARTS):
                _check_is_users(name)
                (checked.drops if action in _DROPS else checked.writes).add(name)
        return apsw.SQLITE_OK

    def describe(cursor: apsw.Cursor) -> None:
        checked.columns = [column[0] for column in cursor.get_description()]
        checked.changes_store &= not cursor.is_readonly
        checked.changes_rows = checked.changes_store and tokens[0].keyword not in ("CREATE", "DROP", "ALTER")

    if [token.keyword for token in tokens[-3:-1]] == ["RENAME", "TO"]:
        check_table_name(tokens[-1].value)
        checked.renames = tokens[-4].value, tokens[-1].value
    store.db.authorizer = authorize
    try:
        compile_only(store, sql, parameters, describe)
    finally:
        store.db.authorizer = None
    if denied:
        _check_unreported(store, sql, parameters, denied, checked)
    return checked


def _check_unreported(
    store: Store, sql: str, parameters: Sequence[None], denied: Collection[Permission], checked: Checked
) -> None:
    """Refuse what the authorizer does not hear of: VACUUM, and whatever follows the first statement in `sql`."""
    from apsw.ext import query_info

    compiled = query_info(store.db, sql, parameters)
    if compiled.query_remaining:
        raise ProgrammingError("SQLite reads this as several statements; send them one at a time")
    if not (compiled.is_readonly or checked.changes_store):  # the latter run in a transaction, as VACUUM cannot
        program = query_info(store.db, sql, parameters, explain=True).explain or ()
        if any(instruction.opcode == "Vacuum" for instruction in program):
            restrictions.authorize_vacuum(denied)
