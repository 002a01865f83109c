"""Compare two answers to a query by their keys, and lay out the changes as rows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from squeal.errors import ProgrammingError, one_of
from squeal.store.watches import Values

Key = tuple[Any, ...]
Groups = dict[Key, list[Values]]  # the distinct rows that have each key; usually one


class RowChange(NamedTuple):
    change: str  # added, removed or changed
    key: dict[str, Any]
    new: dict[str, Any] | None
    old: dict[str, Any] | None


def key_columns(wanted: Sequence[str], columns: Sequence[str]) -> list[str]:
    """Return the key as the query spells it, and check that the changes will have a name for each column."""
    spelling = {column.lower(): column for column in columns}
    names = (name for given in wanted for name in ([given.lower()] if given.lower() in spelling else split(given)))
    key = list(dict.fromkeys(spelling[one_of("column for the key", name, spelling)] for name in names))
    for name, times in Counter(column.lower() for column in header(columns, key)).items():
        if times > 1:
            raise ProgrammingError(
                f"the changes would have two columns called {name} (a watch adds change, and old_ before each column "
                "outside the key); give the query's column another name with AS"
            )
    return key


def split(names: str) -> list[str]:
    """Return the names in a list with commas, in lower case."""
    return [name.strip() for name in names.lower().split(",")]


def header(columns: Sequence[str], key: Sequence[str]) -> list[str]:
    """Return the columns of a table of changes.

    >>> header(["name", "price"], ["name"])
    ['change', 'name', 'price', 'old_price']
    """
    return ["change", *columns, *(f"old_{column}" for column in columns if column not in key)]


def as_row(change: RowChange, columns: Sequence[str]) -> tuple[Any, ...]:
    """Return the values under `header`. A removed row has no new ones, so it shows as it was last seen."""
    latest, old = change.new or change.old or {}, change.old or {}
    old_values = (old.get(column) for column in columns if column not in change.key)
    return change.change, *(latest[column] for column in columns), *old_values


def grouped(rows: Iterable[Values], key: Sequence[str]) -> Groups:
    """Group rows as GROUP BY does, so that null is a key like any other. Identical rows count once."""
    groups: Groups = {}
    for row in {_identity(row): row for row in rows}.values():
        groups.setdefault(tuple(row[column] for column in key), []).append(row)
    return groups


def differing(old: Groups, new: Groups) -> list[Key]:
    """Return the keys whose rows are not the same, in the order of the new answer and then of the old."""
    return [key for key in new | old if _identities(old.get(key, [])) != _identities(new.get(key, []))]


def compare(old: Groups, new: Groups, key: Sequence[str]) -> Iterator[RowChange]:
    """Yield the changes. Among rows that share a key, a change is told only if one row went and one came."""
    for values in differing(old, new):
        before, after = old.get(values, []), new.get(values, [])
        named, went, came = dict(zip(key, values, strict=True)), _without(before, after), _without(after, before)
        if len(went) == len(came) == 1:
            yield RowChange("changed", named, came[0], went[0])
        else:
            yield from (RowChange("removed", named, None, row) for row in went)
            yield from (RowChange("added", named, row, None) for row in came)


def with_keys_from(groups: Groups, other: Groups, keys: Iterable[Key]) -> Groups:
    """Return `groups`, except that these keys have the rows that they have in `other`, if any."""
    merged = groups | {key: other.get(key, []) for key in keys}
    return {key: rows for key, rows in merged.items() if rows}


def _without(rows: list[Values], others: list[Values]) -> list[Values]:
    unwanted = _identities(others)
    return [row for row in rows if _identity(row) not in unwanted]


def _identities(rows: list[Values]) -> set[frozenset[tuple[str, Any]]]:
    return set(map(_identity, rows))


def _identity(row: Values) -> frozenset[tuple[str, Any]]:
    return frozenset(row.items())
