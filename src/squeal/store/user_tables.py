"""What the store remembers about the user's tables: the hosts written into them, and who made them."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from squeal.store.database import Store, as_json

PAGES = ""  # stands for the stored pages themselves, which an unbound relation reads

_RECORDS = ("squeal_written_host", "squeal_procedure_table")


def remember_hosts(store: Store, table: str, hosts: Collection[str]) -> None:
    """Let a later query of this table fetch these hosts even if their addresses are private."""
    if new := hosts and set(hosts) - written_hosts(store, [table]):
        with store.writing():
            rows = [(table, host) for host in new]
            store.db.executemany("INSERT OR IGNORE INTO squeal_written_host VALUES (?, ?)", rows)


def written_hosts(store: Store, tables: Iterable[str]) -> set[str]:
    sql = "SELECT host FROM squeal_written_host WHERE table_name IN (SELECT value FROM json_each(?))"
    return {host for (host,) in store.rows(sql, (as_json(tables),))}


def set_made_by_procedure(store: Store, table: str, is_so: bool) -> None:
    store.rows("DELETE FROM squeal_procedure_table WHERE table_name = ?", (table,))
    if is_so:
        store.rows("INSERT INTO squeal_procedure_table VALUES (?)", (table,))


def was_made_by_procedure(store: Store, table: str) -> bool:
    return bool(store.value("SELECT 1 FROM squeal_procedure_table WHERE table_name = ?", (table,)))


def forget(store: Store, table: str) -> None:
    for record in _RECORDS:
        store.rows(f"DELETE FROM {record} WHERE table_name = ?", (table,))


def rename(store: Store, old: str, new: str) -> None:
    for record in _RECORDS:
        store.rows(f"UPDATE OR REPLACE {record} SET table_name = ? WHERE table_name = ?", (new, old))
