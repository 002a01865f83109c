"""Choose the order in which relations are filled: a greedy strategy for sideways information passing.

Once filled, a relation is an ordinary table that later demands may read. Each step keeps the statement's answer
the same, so any order is correct; a good one learns early what rules out later fetches.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from sqlglot import exp

from squeal.planner import tree
from squeal.planner.binding import Binding, find_bindings
from squeal.planner.context import Context, Contexts
from squeal.planner.joins import Leaf
from squeal.planner.signature import Signature, column_names

# The ways to look for a binding, best first: whether only by fetching, in a lenient context, by a thorough search.
_ATTEMPTS = (
    (True, False, False),
    (True, False, True),
    (True, True, True),
    (False, False, False),
    (False, True, False),
)


@dataclass(frozen=True)
class Choice:
    source: exp.Expr
    bindings: list[Binding]
    reads_store: bool  # nothing binds it, or only some of its rows are bound
    scans: bool = False  # the bindings range over the stored pages: see `Signature.scanned_by`


def schedule(
    query: exp.Expr, relations: Mapping[str, Signature], contexts: Contexts, stored_pages: str | None
) -> Iterator[Choice]:
    """Yield the relations of `query` in filling order. A caller that adds a filter in between must clear `contexts`."""
    tables = {table.alias: table for table in tree.find_all(query, exp.Table)}
    waiting = {alias: tables[alias] for alias in relations if alias in tables}  # as written, which breaks ties
    filtering = _filtering_aliases(query, relations) if len(waiting) > 1 else set()
    while waiting:
        scheduler = _Scheduler(waiting, relations, filtering, contexts, stored_pages)
        choice = scheduler.bound() or scheduler.unbound()
        del waiting[choice.source.alias]
        yield choice


def partner_bindings(choice: Choice, relations: Mapping[str, Signature]) -> Iterator[Binding]:
    """Yield the constants of the other uses that this one is joined with on a column of `Access.pairs_on`.

    In `a.dest_url = 'x' AND b.dest_url = 'y' AND a.source_url = b.source_url`, the partner of `a` is the 'y' of `b`.
    One search can then ask for the pages that link to both.
    """
    pairs_on = choice.bindings[0].access.pairs_on
    if not pairs_on or len(choice.bindings) > 1:
        return
    context = Contexts().of(choice.source)
    joined = [
        {side.text("table") for side in sides}
        for condition in context.conditions
        if isinstance(condition, exp.EQ)
        for sides in [(tree.bare(condition.this), tree.bare(condition.expression))]
        if all(isinstance(side, exp.Column) and side.name in pairs_on and side.table in relations for side in sides)
    ]
    group = {choice.source.alias}
    for _ in joined:
        group = group.union(*(pair for pair in joined if pair & group))
    for alias in sorted(group - {choice.source.alias}):
        accesses = [access for access in relations[alias].accesses if access.pairs_on]
        bindings = find_bindings(alias, accesses, Context(conditions=context.conditions), set(relations))
        if bindings and len(bindings) == 1 and bindings[0].is_literal:
            yield bindings[0]


@dataclass(frozen=True)
class _Scheduler:
    waiting: Mapping[str, exp.Expr]
    relations: Mapping[str, Signature]
    filtering: set[str]
    contexts: Contexts
    stored_pages: str | None

    def bound(self) -> Choice | None:
        """Choose a relation that can be bound now, if there is one.

        Fetching wins over searching, which also lets a search of the store see what was just fetched.
        """
        for first_hand, lenient, thorough in _ATTEMPTS:
            choices = [
                Choice(source, bindings, any(binding.context.crosses_full_join for binding in bindings))
                for alias, source in self.waiting.items()
                if (bindings := self._bindings(alias, first_hand, lenient, set(self.waiting), thorough))
            ]
            if choices:
                return min(choices, key=self._cost) if len(choices) > 1 else choices[0]
        return None

    def unbound(self) -> Choice:
        """Choose a relation to read from the store: the one that has least to gain from waiting for the others."""

        def gain(alias: str) -> tuple[bool, bool, bool, bool, int]:
            relation = self.relations[alias]
            is_looked_up = relation.over_store and any(
                isinstance(condition, exp.EQ) and tree.free_aliases(condition) == {alias}
                for condition in self.contexts.of(self.waiting[alias]).conditions
            )
            could_search, could_fetch = (bool(self._bindings(alias, way, True, {alias})) for way in (False, True))
            awaits_input = not self._over_store(alias, set(self.waiting)) and bool(self._over_store(alias, {alias}))
            return awaits_input, could_search, not is_looked_up, could_fetch, relation.unbound_order

        chosen = min(self.waiting, key=gain)
        if bindings := self._scan(chosen):
            return Choice(self.waiting[chosen], bindings, reads_store=True, scans=True)
        return Choice(self.waiting[chosen], self._over_store(chosen, set(self.waiting)), reads_store=True)

    def _scan(self, alias: str) -> list[Binding] | None:
        """Bind a relation as if it were joined with the table of stored pages."""
        if not (access := self.relations[alias].scanned_by) or not self.stored_pages:
            return None
        stored = tree.aliased(exp.Table(this=exp.Var(this=self.stored_pages)), f"squeal_stored_{alias}")
        is_stored = tree.equalities([tree.column(alias, access.keys[0].column)], [tree.column(stored.alias, "url")])
        context = self.contexts.of(self.waiting[alias]).joining(Leaf(stored)).where(is_stored)
        return find_bindings(alias, [access], context, set(self.waiting))

    def _over_store(self, alias: str, waiting: set[str]) -> list[Binding]:
        accesses = [access for access in self.relations[alias].accesses if access.over_store]
        return (accesses and find_bindings(alias, accesses, self.contexts.of(self.waiting[alias]), waiting)) or []

    def _bindings(
        self, alias: str, first_hand: bool, lenient: bool, waiting: set[str], thorough: bool = False
    ) -> list[Binding] | None:
        accesses = [access for access in self.relations[alias].accesses if access.first_hand or not first_hand]
        accesses = [access for access in accesses if not access.over_store]
        return find_bindings(alias, accesses, self.contexts.of(self.waiting[alias], lenient), waiting, thorough)

    def _cost(self, choice: Choice) -> tuple[bool, bool, bool, int, bool]:
        """Return a sort key. It prefers, in turn: no fetch, no need of the others, constants, depth, and filters."""
        alias = choice.source.alias
        context = self.contexts.of(choice.source, choice.bindings[0].context.lenient)
        parts = [*context.conditions, *(part for member in context.members for part in member.joined.parts())]
        depends_on = tree.aliases_defined(*parts).union(*(member.joined.aliases for member in context.members))
        return (
            not self.relations[alias].over_store,
            bool(depends_on & self.waiting.keys() - {alias}),
            not all(binding.is_literal for binding in choice.bindings),
            -sum(isinstance(node, exp.Select) for node in _ancestors(choice.source)),
            alias not in self.filtering,
        )


def _ancestors(node: exp.Expr) -> Iterator[exp.Expr]:
    while node.parent:
        yield (node := node.parent)


def _filtering_aliases(query: exp.Expr, relations: Mapping[str, Signature]) -> set[str]:
    """Return the relations whose rows are tested by some condition on more than their own keys."""
    found = set()
    for clause in tree.find_all(query, exp.Where, exp.Join):
        condition = clause.this if isinstance(clause, exp.Where) else clause.args.get("on")
        if condition is None:
            continue
        found |= tree.aliases_defined(condition)
        for column in tree.find_all(condition, exp.Column):
            accesses = relations[column.table].accesses if column.table in relations else ()
            if column.name not in column_names(key for access in accesses if access.first_hand for key in access.keys):
                found.add(column.table)
    return found
