"""All that the planner knows about the world: the declarations of relations, and the names in the store."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol


@dataclass(frozen=True)
class Key:
    """A defining column: one whose values a relation needs before it can produce rows.

    `twin` names an id column that binds in the same way. The fill function always gets the text, never the id.
    """

    column: str
    twin: str | None = None
    kind: Literal["url", "value"] = "url"
    by_pattern: bool = False  # bound by LIKE instead of =, so the fill function gets the pattern


def column_names(keys: Iterable[Key]) -> set[str]:
    """Return the columns through which these keys can be bound: their own, and their id columns."""
    return {name for key in keys for name in (key.column, key.twin) if name}


@dataclass(frozen=True)
class Access:
    """A binding pattern: one way to fill a relation, given values for all of `keys` and perhaps for some `options`."""

    keys: tuple[Key, ...]
    options: tuple[Key, ...] = ()
    first_hand: bool = True  # False if the rows rest on a search, so that they may be incomplete
    # Two uses of such an access that are joined on one of these columns ask for pages that match both values.
    pairs_on: tuple[str, ...] = ()
    # Such an access is a last resort, which leaves the relation unbound: it applies `keys` to every stored page.
    over_store: bool = False
    # Set if each key's rows are a lazy sequence: the INTEGER column that numbers them 1, 2, 3 and so on. The fill
    # function is then a generator that gets one key, and is read only as far as the statement needs. Before it fetches
    # a page it may yield the URL in place of a row, so that the pages of all keys can be fetched as one batch.
    numbered_by: str | None = None

    @property
    def name(self) -> str:
        return " and ".join(key.column for key in self.keys)

    @property
    def inputs(self) -> tuple[Key, ...]:
        return self.keys + self.options


@dataclass(frozen=True)
class Signature:
    """The part of a relation's declaration that the planner reads."""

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
    # Set if the rows of an unbound use are just those that this access, whose first key is the URL, gives for each
    # stored page. Its filters and its LIMIT can then choose the pages before they are parsed.
    scanned_by: Access | None = None
    parsed_columns: frozenset[str] = frozenset()  # those for which SQLite has a page parsed as it reaches the row


class Catalog(Protocol):
    """The names that a statement can use. Look-ups take a name in lower case."""

    def relation(self, name: str) -> Signature | None:
        """Return the relation of that name, unless a user's table or view hides it."""

    def schema_of(self, schema: str, name: str) -> str | None:
        """Return the schema in which a user's table or view is found, if it is. An empty `schema` stands for any."""

    def view(self, schema: str, name: str) -> str | None:
        """Return the CREATE statement of a user's view, or None if there is no such view."""

    def columns(self, schema: str, name: str) -> tuple[Sequence[str], Sequence[str]]:
        """Return the ordinary and the hidden columns of a table or table-valued function."""

    def collations(self, schema: str, name: str) -> Mapping[str, str]:
        """Return the collation of each column of a table, in upper case."""
