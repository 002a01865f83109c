"""Write a binding as a demand query, which selects the distinct values that a relation must be filled for.

It applies every filter that can be evaluated by then. Its result is what the magic-sets rewriting calls a magic set.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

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


@dataclass
class _Component:
    """A connected component of the join graph: members and conditions that refer to each other."""

    aliases: set[str]
    members: list[Member] = field(default_factory=list)
    conditions: list[exp.Expr] = field(default_factory=list)


def demand_query(binding: Binding) -> Demand:
    main, *others = _components(binding)
    writer = _SqlWriter(binding)
    values = {given.key: writer.text_of(given) for given in binding.inputs}
    # A component that only has to be non-empty is tested once, instead of multiplying the rows.
    tests = [f"EXISTS (SELECT 1{writer.from_where(component, [])})" for component in others]
    selected = ", ".join(f"{values.get(key, 'NULL')} COLLATE BINARY" for key in binding.access.inputs)
    parts = [part for member in main.members for part in member.parts()] + [given.value for given in binding.inputs]
    reads = {alias for member in main.members for alias in member.joined.aliases} | tree.aliases_defined(*parts)
    return Demand(
        binding.access,
        f"SELECT DISTINCT {selected}{writer.from_where(main, tests)}",
        frozenset(reads),
        binding.is_literal,
    )


def text_of(given: Input) -> exp.Expr:
    """Return an input's value as the fill function gets it: an id is turned into its text."""
    value = given.value.copy()
    return tree.call(given.key.kind, value) if given.by_id else exp.Paren(this=value)


def _components(binding: Binding) -> list[_Component]:
    """Split a binding's context into connected components. The first is the one that gives the values."""
    values = tree.free_aliases(*(given.value for given in binding.inputs))
    needed = values | tree.free_aliases(*binding.context.conditions)
    members: list[Member] = []
    for member in reversed(binding.context.members):
        if member.on is None or member.joined.aliases & needed:  # an optional member filters nothing itself
            members.insert(0, member)
            needed |= tree.free_aliases(*member.parts())

    edges = [values | {binding.alias}]
    edges += [member.joined.aliases | tree.free_aliases(*member.parts()) for member in members]  # type: ignore[misc]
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
        for member in binding.context.members:
            if source := _lateral(member.joined):
                for position, output in enumerate(_outputs(source)):
                    self._replacements[source.alias, output] = f"({quote_name(source.alias)}.value ->> {position})"
        for given in binding.inputs:
            key, text = given.key, self.text_of(given)
            self._replacements[binding.alias, key.column] = text
            if key.twin:
                twin = self._sql(tree.bracketed(given.value)) if given.by_id else f"{key.kind}_id({text})"
                self._replacements[binding.alias, key.twin] = twin

    def text_of(self, given: Input) -> str:
        return self._sql(text_of(given))

    def from_where(self, component: _Component, tests: list[str]) -> str:
        sql = ""
        for member in component.members:
            if member.on is None:
                sql += f"{',' if sql else ' FROM'} {self._joined(member.joined)}"
            else:
                sql = f"{sql or ' FROM (SELECT 1)'} LEFT JOIN {self._joined(member.joined)} ON {self._all(member.on)}"
        if component.conditions:
            tests = [self._all(component.conditions), *tests]
        return f"{sql} WHERE {' AND '.join(tests)}" if tests else sql

    def _joined(self, joined: Joined) -> str:
        if not isinstance(joined, Leaf):
            side = ("", "LEFT", "RIGHT", "FULL")[joined.keeps_left + 2 * joined.keeps_right]
            return f"({self._joined(joined.left)} {side} JOIN {self._joined(joined.right)} ON {self._all(joined.on)})"
        source = joined.source
        sql = self._sql(source if isinstance(source, exp.Values) else source.this)
        if _lateral(joined):
            # SQLite has no LATERAL, but the argument of a table-valued function may use the row before it.
            row = ", ".join(map(quote_name, _outputs(source)))
            sql = f"json_each((SELECT json_group_array(json_array({row})) FROM ({sql})))"
        elif not isinstance(source, exp.Table):
            sql = f"({sql})"
        elif source.db:
            sql = f"{quote_name(source.db)}.{sql}"
        return f"{sql} AS {quote_name(source.alias)}"

    def _all(self, conditions: Iterable[exp.Expr]) -> str:
        return " AND ".join(f"({self._sql(condition)})" for condition in conditions) or "1"

    def _sql(self, node: exp.Expr) -> str:
        if isinstance(node, exp.Values):
            return "VALUES " + ", ".join(self._sql(row) for row in node.expressions)
        return render(node, self._replacements)


def _lateral(joined: Joined) -> exp.Expr | None:
    """Return the source if it is a lateral subquery: one that uses the columns of other sources."""
    if isinstance(joined, Leaf) and not isinstance(joined.source, exp.Table) and tree.free_aliases(*joined.parts()):
        return joined.source
    return None


def _outputs(source: exp.Expr) -> list[str]:
    return tree.value_columns(source) if isinstance(source, exp.Values) else tree.outputs(source.this)
