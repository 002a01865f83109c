"""Translate every step of a plan before Spark starts, so that what it cannot do is refused at once, and by name."""

from __future__ import annotations

from collections.abc import Callable

from sqlglot import exp

from squeal.cluster import relations
from squeal.cluster.sql.values import SPARK_TYPES, Schema, Translated, common_type, unsupported
from squeal.cluster.tables import Tables, slot_table
from squeal.engine.filling import as_key
from squeal.planner import tree
from squeal.planner.demand import Demand
from squeal.planner.dialect import parse
from squeal.planner.steps import Fill, Materialize, Plan, Query, Recurse
from squeal.store.database import Row

_UNTYPED = ("json_extract", "xpath")


def check_plan(plan: Plan, tables: Tables, analyse: Callable[[str], object] = lambda sql: None) -> None:
    """Raise if a step cannot be translated, and define each table as empty. `analyse` gets each piece of Spark SQL."""
    for use in plan.uses:
        relation = tables.catalog.relations[use.relation.name]
        tables.define(slot_table(use), _empty(relations.schema_of(relation, use.columns)))
    _Checker(tables, analyse).query(plan.query)


def orders_untyped_values(plan: Plan) -> bool:
    """Return whether the statement may sort by something that is a number in SQLite, but text on Spark."""
    nodes = tree.walk(parse(plan.query.sql))
    sorts = any(isinstance(node, exp.Order) or tree.function_name(node) in ("min", "max") for node in nodes)
    extractions = (
        node for node in nodes if isinstance(node, exp.JSONExtractScalar) or tree.function_name(node) in _UNTYPED
    )
    return sorts and any(not node.find_ancestor(exp.Cast, exp.Predicate) for node in extractions)


def _empty(schema: Schema) -> Translated:
    columns = (f"CAST(NULL AS {SPARK_TYPES[kind]}) AS c{n}" for n, kind in enumerate(schema.values()))
    return Translated(f"SELECT {', '.join(columns)} WHERE false", schema)


def local_keys(demand: Demand, tables: Tables) -> list[Row]:
    """Return the distinct values of a demand that SQLite can answer, as the embedded engine takes them."""
    rows = tables.local.select(demand.sql)
    return list(dict.fromkeys(as_key(row) for row in rows if None not in row[: len(demand.access.keys)]))


class _Checker:
    def __init__(self, tables: Tables, analyse: Callable[[str], object]) -> None:
        self._tables, self._analyse = tables, analyse

    def query(self, query: Query) -> Translated:
        for step in query.steps:
            if isinstance(step, Fill):
                self._fill(step)
            elif isinstance(step, Materialize):
                self._tables.define(step.table, self.query(step.query))
            else:
                self._recursion(step)
        return self._translated(query.sql)

    def _fill(self, step: Fill) -> None:
        relation = self._tables.catalog.relations[step.use.relation.name]
        for demand in (one for one in step.demands if one.access.first_hand and not relation.over_store):
            if not self._tables.is_local(demand.sql):
                self._translated(demand.sql)
            elif (part := relation.page_part) and (part.keys or part.options):
                start = 0 if demand.access.over_store else 1
                for values in {key[start:] for key in local_keys(demand, self._tables)}:
                    part.check(*values)

    def _recursion(self, step: Recurse) -> None:
        """Check a recursive CTE, and find the types of its columns, which later rounds may widen."""
        name = f"the recursive CTE {step.label}"
        if step.order:
            raise unsupported(f"{name} has an ORDER BY, which takes one row at a time")
        if step.row_by_row:
            raise unsupported(f"the DISTINCT or the outer join in {name} takes one row at a time")
        if step.bounds.steps:
            raise unsupported("LIMIT and OFFSET take no subquery")
        if self._tables.local.bounds(step.bounds.sql)[1]:
            raise unsupported(f"{name} has an OFFSET")
        if step.distinct and set(step.collations) != {"BINARY"}:
            raise unsupported(f"the UNION of {name} compares text by a collation")
        seed = self.query(step.seed)
        schema, wider = None, seed.schema
        while schema != wider:
            schema = wider
            for table in (step.table, step.batch_table):
                self._tables.define(table, _empty(schema)._replace(collations=step.collations))
            later = self.query(step.expand).schema.values()
            wider = {
                name: common_type((kind, other)) for (name, kind), other in zip(schema.items(), later, strict=True)
            }

    def _translated(self, sql: str) -> Translated:
        rows = self._tables.translator.translate(sql)
        self._analyse(rows.sql)
        return rows
