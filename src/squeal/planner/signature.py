"""What the planner knows about the world: the declarations of relations, and the names in the store."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol


@dataclass(frozen=True)
class Key:
    """A defining column. Its `twin`, an id column, binds alike; the fill function always gets the text."""

    column: str
    twin: str | None = None
    kind: Literal["url", "value"] = "url"
    by_pattern: bool = False  # bound by LIKE instead of =, so the fill function gets the pattern


@dataclass(frozen=True)
class Access:
    """One way to fill a relation: from values for all of `keys`, and for any of `options` that are fixed."""

    keys: tuple[Key, ...]
    options: tuple[Key, ...] = ()
    first_hand: bool = True  # False if the rows rest on a search, so that they may be incomplete
    # Two uses of such an access that are joined on one of these columns ask for pages that match both values.
    pairs_on: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return " and ".join(key.column for key in self.keys)

    @property
    def inputs(self) -> tuple[Key, ...]:
        return self.keys + self.options


@dataclass(frozen=True)
class Signature:
    name: str
    columns: tuple[str, ...]
    url_columns: frozenset[str] = frozenset()
    accesses: tuple[Access, ...] = ()
    # A relation over the store fetches nothing, and is no less complete when unbound. Binding it only says
    # when its rows are final: the strings behind known ids are there, but others may come with the next page.
    over_store: bool = False
    one_row_per_key: bool = False
    # When relations could bind each other and nothing binds any, the lowest is read from the store.
    unbound_order: int = 1
    is_personal: bool = False  # its values, and what they lead to, are never told to an outside helper


class Catalog(Protocol):
    """Look-ups take a name in lower case."""

    def relation(self, name: str) -> Signature | None:
        """The relation of that name, unless a user's table or view hides it."""

    def view(self, schema: str, name: str) -> str | None:
        """The CREATE statement of a user's view."""

    def columns(self, schema: str, name: str) -> tuple[Sequence[str], Sequence[str]]:
        """The ordinary and the hidden columns of a table or table-valued function."""
