"""Turn a statement into its plan, by running the planner's passes in order."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from sqlglot import exp

from squeal.errors import NotSupportedError
from squeal.planner import tree
from squeal.planner.aggregates import separate_grouping
from squeal.planner.context import Context, Contexts, weaken
from squeal.planner.demand import demand_query
from squeal.planner.dialect import parse, render
from squeal.planner.early_stop import EarlyStopAnalysis, select_bounds
from squeal.planner.joins import is_optional, join_tree, move_forward_references
from squeal.planner.names import Names, resolve_names
from squeal.planner.ordering import is_marker
from squeal.planner.schedule import partner_bindings, schedule
from squeal.planner.signature import Catalog
from squeal.planner.steps import Fill, Filter, Materialize, Plan, Query, Recurse, SortKey, Step, Use
from squeal.planner.unused_columns import drop_unused_columns
from squeal.planner.url_comparisons import index_compared_urls, normalize_compared_urls, normalize_set_operations
from squeal.planner.volatile import Hoisted, hoist_volatile, is_random, limit_row_subqueries, memoize_volatile_values


def make_plan(sql: str, catalog: Catalog, rows_sql: Callable[[Use], str], stored_pages: str | None = None) -> Plan:
    """Plan a statement that SQLite accepts.

    `rows_sql` gives the SELECT that stands in for a relation, and `stored_pages` names a table with the `url` of each
    stored page.
    """
    try:
        statement = parse(sql)
        write_clauses = _detach_write_clauses(statement)
        names = resolve_names(statement, catalog)
        drop_unused_columns(statement, names)
        move_forward_references(statement)
        separate_grouping(statement, names)
        statement = normalize_set_operations(statement, names)
        root = statement.expression if isinstance(statement, exp.Insert | exp.Create) else statement
        normalize_compared_urls(statement, names)
        limit_row_subqueries(statement, names)
        index_compared_urls(statement, names)
        uses = _read_from_filled_tables(statement, names, rows_sql)
        negated = _negated_aliases(statement, names)
        memoize_volatile_values(statement, names)
        planner = _Planner(names, uses, negated, hoist_volatile(statement, root, names), stored_pages)
        query = planner.query(root or statement)
        if root is not statement or write_clauses:
            query = replace(query, sql=render(_with_write_clauses(statement, write_clauses)))
    except RecursionError:
        raise NotSupportedError("this statement is nested too deeply to plan") from None
    return Plan(query, tuple(uses.values()), tuple(planner.unbound), planner.filters)


def _detach_write_clauses(statement: exp.Expr) -> dict[str, exp.Expr]:
    """Take out ON CONFLICT and RETURNING, with the CTEs that they may use. They read no relation, and stay as typed."""
    clauses = {key: statement.args[key].pop() for key in ("conflict", "returning") if statement.args.get(key)}
    if statement.args.get("with_") and any(tree.find_all(clause, exp.Table, exp.In) for clause in clauses.values()):
        clauses["with_"] = statement.args["with_"].copy()
    return clauses


def _with_write_clauses(statement: exp.Expr, clauses: dict[str, exp.Expr]) -> exp.Expr:
    for key, clause in clauses.items():
        statement.set(key, clause)
    if "conflict" in clauses and isinstance(statement.expression, tree.QUERIES):
        tree.add_filter(tree.branches(statement.expression)[-1], exp.true())  # or its ON could be read as a join's
    return statement


def _read_from_filled_tables(statement: exp.Expr, names: Names, rows_sql: Callable[[Use], str]) -> dict[str, Use]:
    """Give each mention of a relation a slot, and make the statement read from that."""
    read: defaultdict[str, set[str]] = defaultdict(set)
    for column in tree.find_all(statement, exp.Column):
        read[column.table].add(column.name)
        if column.table in names.relations and column.name in names.relations[column.table].url_columns:
            column.meta[tree.IS_URL] = True
    uses = {
        alias: Use(slot, alias, relation, frozenset(read[alias]))
        for slot, (alias, relation) in enumerate(names.relations.items(), 1)
    }
    for table in tree.find_all(statement, exp.Table):
        if use := uses.get(table.alias):
            table.set("this", exp.Var(this=f"({rows_sql(use)})"))
            table.set("db", None)
            table.set("indexed", None)
    return uses


def _negated_aliases(statement: exp.Expr, names: Names) -> set[str]:
    """Return the relations under a NOT or after an EXCEPT, where a missing row could add a row to the answer."""
    negated = set()
    for node in tree.find_all(statement, exp.Not, exp.Except):
        negated |= tree.aliases_defined(node.this if isinstance(node, exp.Not) else node.expression)
    return negated & names.relations.keys()


class _Planner:
    """Builds the steps of a query, and of the subqueries that were moved out of it."""

    def __init__(
        self,
        names: Names,
        uses: dict[str, Use],
        negated: set[str],
        hoisted: dict[str, Hoisted],
        stored_pages: str | None,
    ) -> None:
        self._names = names
        self._uses = uses
        self._negated = negated
        self._hoisted = hoisted
        self._stored_pages = stored_pages
        self._hoisted_steps: dict[Hoisted, Materialize | Recurse] = {}
        self._from_store: set[str] = set()  # aliases whose rows trace back to an unbound relation
        self._personal = {alias for alias, use in uses.items() if use.relation.is_personal}  # or to a personal one
        self.unbound: list[Use] = []
        self.filters: dict[Use, Filter] = {}

    def query(self, query: exp.Expr) -> Query:
        analysis = EarlyStopAnalysis(query, self._uses.keys() | self._hoisted.keys())
        steps = (*self._hoisted_steps_of(query, analysis), *self._fills(query, analysis))
        if fills := analysis.sorted_steps(steps, self.unbound):
            steps = tuple(replace(fills[n], incremental=True) if n in fills else step for n, step in enumerate(steps))
            return Query(steps, render(query), ordered_stop=analysis.ordered_stop(fills))
        stops_early = any(step.incremental for step in steps if not isinstance(step, Materialize))
        return Query(
            steps, render(query), analysis.early_stop() if stops_early else None, repeats=tree.has_own_recursion(query)
        )

    def _hoisted_steps_of(self, query: exp.Expr, analysis: EarlyStopAnalysis) -> Iterator[Step]:
        for table in tree.find_all(query, exp.Table):
            if hoisted := self._hoisted.get(table.alias):
                if hoisted not in self._hoisted_steps:
                    self._hoisted_steps[hoisted] = self._plan_hoisted(hoisted)
                step = self._hoisted_steps[hoisted]
                self._inherit_origin(hoisted.query, {table.alias})
                if isinstance(step, Recurse) and hoisted.uses == 1 and analysis.only_adds_rows(table.alias):
                    step = replace(step, incremental=True)
                yield step

    def _fills(self, query: exp.Expr, analysis: EarlyStopAnalysis) -> Iterator[Step]:
        contexts = Contexts()
        for choice in schedule(query, self._names.relations, contexts, self._stored_pages):
            use = self._uses[choice.source.alias]
            demands = tuple(map(demand_query, choice.bindings))
            from_store = any(demand.reads & self._from_store for demand in demands)
            if from_store or (choice.reads_store and not use.relation.over_store):
                self._from_store.add(use.alias)
            if is_personal := any(demand.reads & self._personal for demand in demands):
                self._personal.add(use.alias)
            if choice.reads_store:
                self.unbound.append(use)
            if use.columns & use.relation.parsed_columns:
                self.filters[use] = _filter_before_parsing(use, contexts.of(choice.source))
            if demands:
                partners = tuple(map(demand_query, partner_bindings(choice, self._names.relations)))
                incremental = (choice.scans or not (choice.reads_store or use.relation.over_store)) and (
                    analysis.only_adds_rows(use.alias)
                    or analysis.hide_pending_rows(choice.source, use.slot, choice.bindings)
                )
                if incremental and not analysis.only_adds_rows(use.alias):
                    contexts.clear()  # the query has a new filter
                is_negated = use.alias in self._negated
                yield Fill(use, demands, from_store, is_personal, is_negated, partners, incremental, choice.scans)

    def _inherit_origin(self, query: exp.Expr, aliases: set[str]) -> None:
        """Mark `aliases` as coming from the store, or from a personal relation, if a source of `query` does."""
        for traced in (self._from_store, self._personal):
            if tree.aliases_defined(query) & traced:
                traced |= aliases

    def _plan_hoisted(self, hoisted: Hoisted) -> Materialize | Recurse:
        """Plan a subquery that was moved out. A recursive CTE is split into its seed and its recursive branches."""
        if not hoisted.is_recursive:
            collations = tuple(tree.compound_collations(tree.branches(hoisted.query)[0]))
            indexed = self._names.indexed.get(hoisted.label, ())
            return Materialize(hoisted.table, hoisted.label, self.query(hoisted.query), indexed, collations)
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
        collations = tuple(tree.compound_collations(whole))
        distinct = bool(whole.args.get("distinct"))
        if distinct:
            expand_query = replace(expand_query, sql=f"SELECT DISTINCT * FROM ({expand_query.sql})")
        order = tuple(_sort_key(term, collations) for term in tree.order_terms(whole))
        return Recurse(
            hoisted.table,
            hoisted.batch_table,
            hoisted.label,
            seed_query,
            expand_query,
            distinct,
            order,
            self.query(select_bounds(whole)),
            collations,
            any(_depends_on_batch(term, own, distinct) for term in terms),
        )


def _filter_before_parsing(use: Use, context: Context) -> Filter:
    """Return what the statement asks of a use's rows that can be told from those alone, and without parsing a page."""
    known = {(use.alias, name) for name in use.columns - use.relation.parsed_columns}

    def is_known(condition: exp.Expr) -> bool:
        columns = {(column.table, column.name) for column in tree.find_all(condition, exp.Column)}
        return bool(columns) and columns <= known and not (tree.aliases_defined(condition) or is_random(condition))

    weakened = filter(None, (weaken(condition, is_known) for condition in context.conditions))
    whole = tree.connect([exp.true(), *(tree.bracketed(part) for part in weakened if not is_marker(part))])
    return Filter(render(whole), frozenset(column.name for column in tree.find_all(whole, exp.Column)))


def _sort_key(term: exp.Ordered, collations: Sequence[str]) -> SortKey:
    position = int(tree.plain(term.this).name) - 1
    collation = tree.collation(term.this) or collations[position]
    return SortKey(position, bool(term.args.get("desc")), bool(term.args.get("nulls_first")), collation)


def _depends_on_batch(term: exp.Expr, self_references: set[str], is_distinct: bool) -> bool:
    """Return whether a recursive branch gives other rows for a batch than SQLite gets from one row at a time."""
    joined = join_tree(term, tree.conjuncts(term.args.get("where")))
    merges_rows = bool(term.args.get("distinct")) and not is_distinct
    return merges_rows or (joined is not None and is_optional(joined, self_references))
