"""What was recommended to whom, and what they did with it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass, fields, replace

from squeal.store.database import Store, now


@dataclass(frozen=True)
class Recommendation:
    url: str
    title: str | None
    folder: str  # the interest that it is for
    score: float
    method: str
    reason: str
    cycle: int
    feedback: str | None = None  # add, delete, read or ignore

    @property
    def is_open(self) -> bool:
        return self.feedback not in ("add", "delete")


_COLUMNS = ", ".join(field.name for field in fields(Recommendation))


def history(store: Store, owner: str) -> list[Recommendation]:
    """Return all that was recommended to the owner, oldest first."""
    sql = f"SELECT {_COLUMNS} FROM squeal_recommendation WHERE owner = ? ORDER BY id"
    return [Recommendation(*row) for row in store.rows(sql, (owner,))]


def last_cycle(store: Store, owner: str) -> int:
    return int(store.value("SELECT coalesce(max(cycle), 0) FROM squeal_cycle WHERE owner = ?", (owner,)))


def last_cycle_ended_at(store: Store, owner: str) -> int | None:
    ended_at: int | None = store.value("SELECT at FROM squeal_cycle WHERE owner = ? ORDER BY cycle DESC", (owner,))
    return ended_at


def add_cycle(
    store: Store, owner: str, chosen: Iterable[Recommendation], ignored: Iterable[str]
) -> list[Recommendation]:
    """Record a cycle and return its recommendations, less any that another process has made meanwhile."""
    sql = f"""INSERT OR IGNORE INTO squeal_recommendation (owner, {_COLUMNS})
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id"""
    ignore = "UPDATE squeal_recommendation SET feedback = 'ignore' WHERE owner = ? AND url = ? AND feedback IS NULL"
    with store.writing():
        store.db.executemany(ignore, [(owner, url) for url in ignored])
        cycle = last_cycle(store, owner) + 1
        store.rows("INSERT INTO squeal_cycle VALUES (?, ?, ?)", (owner, cycle, now()))
        numbered = [replace(one, cycle=cycle) for one in chosen]
        return [one for one in numbered if store.rows(sql, (owner, *astuple(one)))]


def set_feedback(store: Store, owner: str, feedback: Mapping[str, str], seen_cycle: int) -> None:
    sql = "UPDATE squeal_recommendation SET feedback = ?, seen_cycle = ? WHERE owner = ? AND url = ?"
    with store.writing():
        store.db.executemany(sql, [(action, seen_cycle, owner, url) for url, action in feedback.items()])


def passed_over(store: Store, owner: str, folders: Iterable[str]) -> set[str]:
    """Return the URLs that were left alone while their owner acted on another in the same folder."""
    sql = """SELECT url FROM squeal_recommendation WHERE owner = ?1 AND folder = ?2 AND feedback IS NULL
        AND cycle <= (SELECT max(seen_cycle) FROM squeal_recommendation WHERE owner = ?1 AND folder = ?2)"""
    return {url for folder in folders for (url,) in store.rows(sql, (owner, folder))}


def mark_exported(store: Store, owner: str, urls: Iterable[str]) -> None:
    """Record an export. From now on, one of these that is missing from an imported file counts as deleted."""
    sql = "UPDATE squeal_recommendation SET exported = 1 WHERE owner = ? AND url = ?"
    with store.writing():
        store.db.executemany(sql, [(owner, url) for url in urls])


def exported(store: Store, owner: str) -> set[str]:
    return {
        url for (url,) in store.rows("SELECT url FROM squeal_recommendation WHERE owner = ? AND exported", (owner,))
    }
