"""Turn a statement into its plan, by running the planner's passes in order."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

from sqlglot import exp

from squeal.errors import NotSupportedError
from squeal.planner import tree
from squeal.planner.demand import demand_query
from squeal.planner.dialect import parse, render
from squeal.planner.early_stop import EarlyStopAnalysis, select_bounds
from squeal.planner.names import Names, resolve_names
from squeal.planner.schedule import partner_bindings, schedule
from squeal.planner.signature import Catalog
from squeal.planner.steps import Fill, Materialize, Plan, Query, Recurse, SortKey, Step, Use
from squeal.planner.url_comparisons import index_compared_urls, normalize_compared_urls, normalize_set_operations
from squeal.planner.volatile import Hoisted, hoist_volatile, limit_row_subqueries, memoize_volatile_values


def make_plan(sql: str, catalog: Catalog, rows_sql: Callable[[Use], str]) -> Plan:
    """Plan a statement that SQLite accepts. `rows_sql` gives the SELECT that stands in for a relation."""
    try:
        statement = parse(sql)
        names = resolve_names(statement, catalog)
        statement = normalize_set_operations(statement, names)
        root = statement.expression if isinstance(statement, exp.Insert | exp.Create) else statement
        normalize_compared_urls(statement, names)
        limit_row_subqueries(statement, names)
        index_compared_urls(statement, names)
        uses = _read_from_filled_tables(statement, names, rows_sql)
        negated = _negated_aliases(statement, names)
        memoize_volatile_values(statement, names)
        planner = _Planner(names, uses, negated, hoist_volatile(statement, root, names))
        query = replace(planner.query(root or statement), sql=render(statement))
    except RecursionError:
        raise NotSupportedError("this statement is nested too deeply to plan") from None
    return Plan(query, tuple(uses.values()), tuple(planner.unbound))


def _read_from_filled_tables(statement: exp.Expr, names: Names, rows_sql: Callable[[Use], str]) -> dict[str, Use]:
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
    """Return the relations under a NOT or after an EXCEPT, where a missing row could add a row to the answer."""
    negated = set()
    for node in statement.find_all(exp.Not, exp.Except):
        negated |= tree.aliases_defined(node.this if isinstance(node, exp.Not) else node.expression)
    return negated & names.relations.keys()


class _Planner:
    """Builds the steps of a query, and of the subqueries that were moved out of it."""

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
        analysis = EarlyStopAnalysis(query, self._uses.keys() | self._hoisted.keys())
        steps = (*self._hoisted_steps_of(query, analysis), *self._fills(query, analysis))
        stops_early = any(step.incremental for step in steps if not isinstance(step, Materialize))
        return Query(steps, render(query), analysis.early_stop() if stops_early else None)

    def _hoisted_steps_of(self, query: exp.Expr, analysis: EarlyStopAnalysis) -> Iterator[Step]:
        for table in list(query.find_all(exp.Table)):
            if hoisted := self._hoisted.get(table.alias):
                if hoisted not in self._hoisted_steps:
                    self._hoisted_steps[hoisted] = self._plan_hoisted(hoisted)
                step = self._hoisted_steps[hoisted]
                self._inherit_origin(hoisted.query, {table.alias})
                if isinstance(step, Recurse) and hoisted.uses == 1 and analysis.only_adds_rows(table.alias):
                    step = replace(step, incremental=True)
                yield step

    def _fills(self, query: exp.Expr, analysis: EarlyStopAnalysis) -> Iterator[Step]:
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
                incremental = not (choice.reads_store or use.relation.over_store) and (
                    analysis.only_adds_rows(use.alias)
                    or analysis.hide_pending_rows(choice.source, use.slot, choice.bindings)
                )
                yield Fill(use, demands, from_store, is_personal, use.alias in self._negated, partners, incremental)

    def _inherit_origin(self, query: exp.Expr, aliases: set[str]) -> None:
        """Mark `aliases` as coming from the store, or from a personal relation, if a source of `query` does."""
        for traced in (self._from_store, self._personal):
            if tree.aliases_defined(query) & traced:
                traced |= aliases

    def _plan_hoisted(self, hoisted: Hoisted) -> Materialize | Recurse:
        """Plan a subquery that was moved out. A recursive CTE is split into its seed and its recursive branches."""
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
        self._inherit_origin(seed, own)
        expand = terms[0]
        for term in terms[1:]:
            expand = exp.Union(this=expand, expression=term, distinct=False)
        expand_query = self.query(expand)
        distinct = bool(whole.args.get("distinct"))
        if distinct:
            expand_query = replace(expand_query, sql=f"SELECT DISTINCT * FROM ({expand_query.sql})")
        order = tuple(map(_sort_key, tree.order_terms(whole)))
        return Recurse(
            hoisted.table,
            hoisted.batch_table,
            hoisted.label,
            seed_query,
            expand_query,
            distinct,
            order,
            self.query(select_bounds(whole)),
        )


def _sort_key(term: exp.Ordered) -> SortKey:
    if not term.this.is_int:
        raise NotSupportedError("the ORDER BY of a recursive CTE takes plain result columns here, without COLLATE")
    return SortKey(int(term.this.name) - 1, bool(term.args.get("desc")), bool(term.args.get("nulls_first")))
