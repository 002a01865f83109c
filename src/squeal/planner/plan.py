"""From a statement to its plan."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

from sqlglot import exp

from squeal.errors import NotSupportedError
from squeal.planner import tree
from squeal.planner.demand import demand_query
from squeal.planner.dialect import parse, render
from squeal.planner.early_stop import Pacing, bounds_sql
from squeal.planner.names import Names, resolve_names
from squeal.planner.schedule import partner_bindings, schedule
from squeal.planner.signature import Catalog
from squeal.planner.steps import Fill, Materialize, Plan, Query, Recurse, SortKey, Step, Use
from squeal.planner.url_comparisons import normalize_compared_urls
from squeal.planner.url_indexes import index_compared_urls
from squeal.planner.volatile import Hoisted, hoist_volatile, settle_volatile_values


def make_plan(sql: str, catalog: Catalog, rows_sql: Callable[[Use], str]) -> Plan:
    """Plan a statement that SQLite accepts. `rows_sql` gives the SELECT that stands in for a relation."""
    try:
        statement = parse(sql)
        root = statement.expression if isinstance(statement, exp.Insert | exp.Create) else statement
        names = resolve_names(statement, catalog)
        normalize_compared_urls(statement, names)
        index_compared_urls(statement, names)
        uses = _point_at_filled_rows(statement, names, rows_sql)
        negated = _negated_aliases(statement, names)
        settle_volatile_values(statement, names)
        planner = _Planner(names, uses, negated, hoist_volatile(statement, root, names))
        query = replace(planner.query(root or statement), sql=render(statement))
    except RecursionError:
        raise NotSupportedError("this statement is nested too deeply to plan") from None
    return Plan(query, tuple(uses.values()), tuple(planner.unbound))


def _point_at_filled_rows(statement: exp.Expr, names: Names, rows_sql: Callable[[Use], str]) -> dict[str, Use]:
    """Give each mention of a relation a slot, and make the statement read from that."""
    read: defaultdict[str, set[str]] = defaultdict(set)
    for column in statement.find_all(exp.Column):
        read[column.table].add(column.name)
        if column.table in names.relations and column.name in names.relations[column.table].url_columns:
            column.meta[tree.IS_URL] = True
    uses = {
        alias: Use(slot, alias, relation, frozenset(read[alias]))
        for slot, (alias, relation) in enumerate(names.relations.items(), 1)
    }
    for table in statement.find_all(exp.Table):
        if use := uses.get(table.alias):
            table.set("this", exp.Var(this=f"({rows_sql(use)})"))
            table.set("db", None)
            table.set("indexed", None)
    return uses


def _negated_aliases(statement: exp.Expr, names: Names) -> set[str]:
    negated = set()
    for node in statement.find_all(exp.Not, exp.Except):
        negated |= tree.aliases_defined(node.this if isinstance(node, exp.Not) else node.expression)
    return negated & names.relations.keys()


class _Planner:
    def __init__(self, names: Names, uses: dict[str, Use], negated: set[str], hoisted: dict[str, Hoisted]) -> None:
        self._names = names
        self._uses = uses
        self._negated = negated
        self._hoisted = hoisted
        self._hoisted_steps: dict[Hoisted, Materialize | Recurse] = {}
        self._from_store: set[str] = set()  # aliases whose rows trace back to an unbound relation
        self._personal = {alias for alias, use in uses.items() if use.relation.is_personal}  # or to a personal one
        self.unbound: list[Use] = []

    def query(self, query: exp.Expr) -> Query:
        pacing = Pacing(query, self._uses.keys() | self._hoisted.keys())
        steps = (*self._hoisted_first(query, pacing), *self._fills(query, pacing))
        is_paced = any(step.paced for step in steps if not isinstance(step, Materialize))
        return Query(steps, render(query), pacing.early_stop() if is_paced else None)

    def _hoisted_first(self, query: exp.Expr, pacing: Pacing) -> Iterator[Step]:
        for table in list(query.find_all(exp.Table)):
            if hoisted := self._hoisted.get(table.alias):
                if hoisted not in self._hoisted_steps:
                    self._hoisted_steps[hoisted] = self._plan_hoisted(hoisted)
                step = self._hoisted_steps[hoisted]
                self._pass_on(hoisted.query, {table.alias})
                if isinstance(step, Recurse) and hoisted.uses == 1 and pacing.only_adds_rows(table.alias):
                    step = replace(step, paced=True)
                yield step

    def _fills(self, query: exp.Expr, pacing: Pacing) -> Iterator[Step]:
        for choice in schedule(query, self._names.relations):
            use = self._uses[choice.source.alias]
            demands = tuple(map(demand_query, choice.bindings))
            from_store = any(demand.reads & self._from_store for demand in demands)
            if from_store or (choice.reads_store and not use.relation.over_store):
                self._from_store.add(use.alias)
            if is_personal := any(demand.reads & self._personal for demand in demands):
                self._personal.add(use.alias)
            if choice.reads_store:
                self.unbound.append(use)
            if demands:
                partners = tuple(map(demand_query, partner_bindings(choice, self._names.relations)))
                paced = not (choice.reads_store or use.relation.over_store) and (
                    pacing.only_adds_rows(use.alias) or pacing.add_gate(choice.source, use.slot, choice.bindings)
                )
                yield Fill(use, demands, from_store, is_personal, use.alias in self._negated, partners, paced)

    def _pass_on(self, query: exp.Expr, aliases: set[str]) -> None:
        """The rows of `aliases` trace back to wherever those of `query` do."""
        for traced in (self._from_store, self._personal):
            if tree.aliases_defined(query) & traced:
                traced |= aliases

    def _plan_hoisted(self, hoisted: Hoisted) -> Materialize | Recurse:
        if not hoisted.is_recursive:
            indexed = self._names.indexed.get(hoisted.label, ())
            return Materialize(hoisted.table, hoisted.label, self.query(hoisted.query), indexed)
        whole = hoisted.query
        own = {alias for alias, cte in self._names.self_references.items() if cte == hoisted.label}
        seed = whole
        terms: list[exp.Expr] = []
        while isinstance(seed, exp.Union) and tree.aliases_defined(seed.expression) & own:
            terms.insert(0, seed.expression.copy())
            seed = seed.this
        seed_query = self.query(seed.copy())
        self._pass_on(seed, own)
        expand = terms[0]
        for term in terms[1:]:
            expand = exp.Union(this=expand, expression=term, distinct=False)
        expand_query = self.query(expand)
        distinct = bool(whole.args.get("distinct"))
        if distinct:
            expand_query = replace(expand_query, sql=f"SELECT DISTINCT * FROM ({expand_query.sql})")
        order = whole.args["order"].expressions if whole.args.get("order") else []
        return Recurse(
            hoisted.table,
            hoisted.batch_table,
            hoisted.label,
            seed_query,
            expand_query,
            distinct,
            tuple(map(_sort_key, order)),
            bounds_sql(whole),
        )


def _sort_key(term: exp.Ordered) -> SortKey:
    if not term.this.is_int:
        raise NotSupportedError("the ORDER BY of a recursive CTE takes plain result columns here, without COLLATE")
    return SortKey(int(term.this.name) - 1, bool(term.args.get("desc")), bool(term.args.get("nulls_first")))
