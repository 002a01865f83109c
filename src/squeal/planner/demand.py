"""Write a binding as a demand query, which selects the distinct values that a relation must be filled for.

It applies every filter that can be evaluated by then. Its result is what the magic-sets rewriting calls a magic set.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sqlglot import exp

from squeal.planner import tree
from squeal.planner.binding import Binding, Input
from squeal.planner.context import Member
from squeal.planner.dialect import ColumnKey, render
from squeal.planner.joins import Joined, Leaf
from squeal.planner.signature import Access
from squeal.planner.tokens import quote_name


@dataclass(frozen=True)
class Demand:
    access: Access
    sql: str  # one column for each of `access.inputs`; NULL for an option that is not fixed
    reads: frozenset[str]  # aliases of the sources that the values come from
    is_literal: bool  # the values are written in the statement or passed as parameters
    # Where the first terms of the ORDER BY are known: how many, and a query for those and then the columns of `sql`.
    sort_keys: int = 0
    sort_keys_sql: str = ""


@dataclass
class _Component:
    """A connected component of the join graph: members and conditions that refer to each other."""

    aliases: set[str]
    members: list[Member] = field(default_factory=list)
    conditions: list[exp.Expr] = field(default_factory=list)


def demand_query(binding: Binding) -> Demand:
    writer = _SqlWriter(binding)
    values = {given.key: writer.text_of(given) for given in binding.inputs}
    selected = ", ".join(f"{values.get(key, 'NULL')} COLLATE BINARY" for key in binding.access.inputs)
    main, *others = _components(binding, ())
    parts = [part for member in main.members for part in member.parts()] + [given.value for given in binding.inputs]
    reads = {alias for member in main.members for alias in member.joined.aliases} | tree.aliases_defined(*parts)
    sql = f"SELECT DISTINCT {selected}{writer.from_where(main, others)}"
    demand = Demand(binding.access, sql, frozenset(reads), binding.is_literal)
    if not binding.sort_keys:
        return demand
    main, *others = _components(binding, binding.sort_keys)
    sql = f"SELECT {', '.join(map(writer.sql, binding.sort_keys))}, {selected}{writer.from_where(main, others)}"
    return replace(demand, sort_keys=len(binding.sort_keys), sort_keys_sql=sql)


def text_of(given: Input) -> exp.Expr:
    """Return an input's value as the fill function gets it: an id is turned into its text."""
    value = given.value.copy()
    return tree.call(given.key.kind, value) if given.by_id else exp.Paren(this=value)


def _components(binding: Binding, also_selected: Iterable[exp.Expr]) -> list[_Component]:
    """Split a binding's context into connected components. The first is the one that gives the values."""
    values = tree.free_aliases(*(given.value for given in binding.inputs), *also_selected)
    needed = values | tree.free_aliases(*binding.context.conditions)
    members: list[Member] = []
    for member in reversed(binding.context.members):
        if member.on is None or member.joined.aliases & needed:  # an optional member filters nothing itself
            members.insert(0, member)
            needed |= member.free_aliases

    edges = [values | {binding.alias}]
    edges += [member.free_aliases | member.joined.aliases for member in members]
    edges += [tree.free_aliases(condition) or {binding.alias} for condition in binding.context.conditions]
    components: list[_Component] = []
    for edge in edges:
        touching = [component for component in components if component.aliases & edge]
        components = [component for component in components if not component.aliases & edge]
        components.append(_Component(set(edge).union(*(component.aliases for component in touching))))
    for component in components:
        component.members = [member for member in members if member.joined.aliases <= component.aliases]
        component.conditions = [
            condition
            for condition, edge in zip(binding.context.conditions, edges[1 + len(members) :], strict=True)
            if edge <= component.aliases
        ]
    return sorted(components, key=lambda component: binding.alias not in component.aliases)


class _SqlWriter:
    """Writes parts of a binding's context as SQL, with the relation's own key columns replaced by their values."""

    def __init__(self, binding: Binding) -> None:
        self._replacements: dict[ColumnKey, str] = {}
        self._laterals = {joined: _used_columns(binding, joined) for joined in _lateral_members(binding)}
        for joined, columns in self._laterals.items():
            for position, column in enumerate(columns):
                collate = f" COLLATE {tree.collation(column)}" if tree.is_collated(column) else ""
                value = f"(({quote_name(min(joined.aliases))}.value ->> {position}){collate})"
                self._replacements[column.table, column.name] = value
        for given in binding.inputs:
            key, text = given.key, self.text_of(given)
            self._replacements[binding.alias, key.column] = text
            if key.twin:
                twin = self.sql(tree.bracketed(given.value)) if given.by_id else f"{key.kind}_id({text})"
                self._replacements[binding.alias, key.twin] = twin

    def sql(self, node: exp.Expr) -> str:
        return render(node, self._replacements)

    def text_of(self, given: Input) -> str:
        return self.sql(text_of(given))

    def from_where(self, component: _Component, others: Sequence[_Component] = ()) -> str:
        """Write a component. Each of the `others` only has to have a row, so it is tested once, and not joined."""
        sql = ""
        for member in component.members:
            if member.on is None:
                sql += f"{',' if sql else ' FROM'} {self._member(member.joined)}"
            else:
                on = _all(member.on, self._replacements)
                sql = f"{sql or ' FROM (SELECT 1)'} LEFT JOIN {self._member(member.joined)} ON {on}"
        tests = [_all(component.conditions, self._replacements)] if component.conditions else []
        tests += [f"EXISTS (SELECT 1{self.from_where(other)})" for other in others]
        return f"{sql} WHERE {' AND '.join(tests)}" if tests else sql

    def _member(self, joined: Joined) -> str:
        if joined not in self._laterals:
            return _joined(joined, self._replacements)
        # SQLite has no LATERAL, but the argument of a table-valued function may use the row before it.
        outside = {column: sql for column, sql in self._replacements.items() if column[0] not in joined.aliases}
        row = ", ".join(map(render, self._laterals[joined]))
        rows = f"SELECT json_group_array(json_array({row})) FROM {_joined(joined, outside)}"
        return f"json_each(({rows})) AS {quote_name(min(joined.aliases))}"


def _joined(joined: Joined, replacements: Mapping[ColumnKey, str]) -> str:
    if not isinstance(joined, Leaf):
        side = ("", "LEFT", "RIGHT", "FULL")[joined.keeps_left + 2 * joined.keeps_right]
        left, right = _joined(joined.left, replacements), _joined(joined.right, replacements)
        return f"({left} {side} JOIN {right} ON {_all(joined.on, replacements)})"
    source = joined.source
    if isinstance(source, exp.Values):
        sql = f"(VALUES {', '.join(render(row, replacements) for row in source.expressions)})"
    elif isinstance(source, exp.Subquery):
        sql = f"({render(source.this, replacements)})"
    else:
        sql = f"{quote_name(source.text('db'))}." * bool(source.text("db")) + render(source.this, replacements)
    return f"{sql} AS {quote_name(source.alias)}"


def _all(conditions: Iterable[exp.Expr], replacements: Mapping[ColumnKey, str]) -> str:
    return " AND ".join(f"({render(condition, replacements)})" for condition in conditions) or "1"


def _lateral_members(binding: Binding) -> list[Joined]:
    """Return the subqueries and the joins that use the columns of other sources."""
    return [
        joined
        for joined in (member.joined for member in binding.context.members)
        if not (isinstance(joined, Leaf) and isinstance(joined.source, exp.Table))
        and tree.free_aliases(*joined.parts()) - joined.aliases
    ]


def _used_columns(binding: Binding, joined: Joined) -> list[exp.Column]:
    parts = [*binding.context.conditions, *binding.sort_keys, *(given.value for given in binding.inputs)]
    parts += [part for member in binding.context.members for part in member.parts()]
    return list(dict.fromkeys(c for part in parts for c in tree.free_columns(part) if c.table in joined.aliases))
