"""Run the steps of a plan on Spark. Unlike in the embedded engine, no step's rows pass through the driver."""

from __future__ import annotations

from dataclasses import dataclass

from squeal.cluster.checking import check_plan
from squeal.cluster.lake import Lake
from squeal.cluster.slots import NO_URLS, Slots
from squeal.cluster.sql.expressions import pending_view
from squeal.cluster.sql.queries import retyped
from squeal.cluster.sql.values import Translated
from squeal.cluster.tables import Tables
from squeal.engine.recursion import endless
from squeal.planner.steps import Fill, Plan, Query, Recurse, Step

# Both constants were chosen by judgement, not tuned.
MAX_ROUNDS = 200  # of a recursive CTE; each is several Spark jobs
_FIRST_BATCH = 16  # keys; a smaller batch would take Spark just as long


@dataclass
class _Recursion:
    rows: Translated
    batch: Translated
    produced: int
    waiting: int
    rounds: int = 0


class SparkExecution:
    def __init__(self, lake: Lake, tables: Tables, plan: Plan) -> None:
        self._lake, self._tables, self._plan = lake, tables, plan
        self._local, self._job, self._translator = tables.local, tables.local.context.job, tables.translator
        self._slots = Slots(lake, tables, plan)
        self._recursions: dict[str, _Recursion] = {}
        self._materialized: set[str] = set()

    def answer(self) -> Translated:
        """Run the steps of a checked plan, report its unusable pages, and return the query for its answer."""
        plan, spark = self._plan, self._lake.spark
        self._tables.send_to(self._lake)
        for step in plan.query.all_steps():
            if isinstance(step, Fill) and step.incremental:
                spark.sql(NO_URLS).createOrReplaceTempView(pending_view(step.use.slot))
        if self._job.policy.may_fetch and not self._job.policy.stored_only:
            check_plan(plan, self._tables, spark.sql)  # so that a statement which Spark refuses has fetched nothing
        self._slots.begin()
        rows = self._run(plan.query)
        self._slots.report_problems()
        return rows

    def _run(self, query: Query) -> Translated:
        """Run a query's steps, and return it translated.

        Under a LIMIT, the incremental steps go four times as far in each turn, until there are enough rows.
        """
        limit, offset = self._local.bounds(query.early_stop.bounds_sql) if query.early_stop else (-1, 0)
        size = None if limit < 0 else max(limit + offset, _FIRST_BATCH)
        while any([self._step(step, size) for step in query.steps]) and query.early_stop and size:  # noqa: C419
            count_sql = str(limit + offset).join(query.early_stop.count_sql.rsplit(":wanted", 1))
            if self._lake.rows(self._translator.translate(count_sql).sql)[0][0] >= limit + offset:
                break
            size *= 4
        return self._translator.translate(query.sql)

    def _step(self, step: Step, size: int | None) -> bool:
        """Run a step, or `size` keys of an incremental one. Return whether work is left."""
        self._job.check_cancelled()
        if isinstance(step, Fill):
            return self._slots.fill(step, size if step.incremental else None)
        if isinstance(step, Recurse):
            return self._recurse(step, step.incremental and size is not None)
        if step.table not in self._materialized:
            self._tables.define(step.table, self._checkpointed(self._run(step.query))[0])
            self._materialized.add(step.table)
        return False

    def _recurse(self, step: Recurse, one_round: bool) -> bool:
        limit, _ = self._local.bounds(step.bounds.sql)
        state = self._recursions.get(step.table)
        while state is None or state.waiting:
            if state and state.rounds == MAX_ROUNDS:
                raise endless(step, f"{MAX_ROUNDS} rounds")
            state = self._recursions[step.table] = self._round(step, state, limit)
            self._tables.define(step.table, state.rows)
            self._tables.define(step.batch_table, state.batch)
            if one_round:
                break
        return bool(state.waiting)

    def _round(self, step: Recurse, state: _Recursion | None, limit: int) -> _Recursion:
        table = self._tables.get(step.table)
        sql = retyped(self._run(step.expand if state else step.seed), list(table.schema.values()))
        if step.distinct:
            sql = f"{sql} EXCEPT SELECT * FROM {table.sql}" if state else f"SELECT DISTINCT * FROM ({sql})"
        before = state.produced if state else 0
        batch, count = self._checkpointed(table._replace(sql=sql + (f" LIMIT {limit - before}" if limit >= 0 else "")))
        rows = table._replace(sql=f"{state.rows.sql} UNION ALL {batch.sql}") if state else batch
        waiting = 0 if before + count == limit else count
        return _Recursion(rows, batch, before + count, waiting, state.rounds + 1 if state else 0)

    def _checkpointed(self, rows: Translated) -> tuple[Translated, int]:
        view, count = self._lake.checkpoint(retyped(rows, list(rows.schema.values())))
        return rows._replace(sql=f"SELECT * FROM {view}"), count
