"""Run the steps of a plan on Spark. Unlike in the embedded engine, no step's rows pass through the driver."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass

from squeal.cluster import relations
from squeal.cluster.lake import Lake
from squeal.cluster.pages import LakePages
from squeal.cluster.sql.expressions import Translated, pending_view
from squeal.cluster.sql.queries import Translator, retyped
from squeal.cluster.sql.values import SPARK_TYPES, Value, as_text, common_type, type_of, unsupported
from squeal.engine.catalog import Catalog
from squeal.engine.execution import Execution
from squeal.engine.recursion import endless
from squeal.errors import NotSupportedError
from squeal.planner.steps import Fill, Materialize, Plan, Query, Recurse, Step, Use
from squeal.planner.tokens import quote_name

# Both constants were chosen by judgement, not tuned.
MAX_ROUNDS = 200  # of a recursive CTE; each is several Spark jobs
_FIRST_BATCH = 16  # keys; a smaller batch would take Spark just as long

_NO_URLS = "SELECT '' AS url WHERE false"
_COLUMN_TYPES = {"BIGINT": "long", "DOUBLE": "double", "STRING": "string"}


def slot_table(use: Use) -> str:
    return f"squeal_slot_{use.slot}"


@dataclass
class _Recursion:
    rows: Translated
    batch: Translated
    produced: int
    waiting: int
    rounds: int = 0


class SparkExecution:
    def __init__(self, lake: Lake, catalog: Catalog, local: Execution) -> None:
        """The execution `local` runs no step. It has SQLite evaluate constants, and read the user's tables."""
        self._lake, self._catalog, self._local, self._job = lake, catalog, local, local.context.job
        self._pages = LakePages(lake, self._job)
        self._translator = Translator(self._table, lambda constant: local.select(f"SELECT {constant}")[0][0])
        self._tables: dict[str, Translated] = {}
        self._stored: dict[Use, str] = {}  # the rows that an unbound or searched relation has besides those filled
        self._filled: dict[Use, str] = {}  # a view of URLs
        self._recursions: dict[str, _Recursion] = {}
        self._materialized: set[str] = set()

    def answer(self, plan: Plan) -> Translated:
        for use in plan.unbound:
            self._stored[use] = relations.stored_rows(self._lake, use.relation.name, only_followed=True)
        for use in plan.uses:
            self._define(use)
        self._check(plan.query)
        return self._run(plan.query)

    def _check(self, query: Query) -> None:
        """Have Spark analyse every step first, so that a statement which cannot be answered fetches nothing."""
        for step in query.steps:
            if isinstance(step, Fill):
                self._lake.spark.sql(_NO_URLS).createOrReplaceTempView(pending_view(step.use.slot))
            elif isinstance(step, Materialize):
                self._check(step.query)
                self._register(step.table, self._translator.translate(step.query.sql))
            else:
                self._check_recursion(step)
        self._lake.spark.sql(self._translator.translate(query.sql).sql)

    def _check_recursion(self, step: Recurse) -> None:
        """Check a recursive CTE, and find the types of its columns, which later rounds may widen."""
        if step.order:
            raise unsupported(f"the recursive CTE {step.label} has an ORDER BY, which takes one row at a time")
        if step.row_by_row:
            raise unsupported(
                f"the DISTINCT or the outer join in the recursive CTE {step.label} takes one row at a time"
            )
        if step.bounds.steps:
            raise unsupported("LIMIT and OFFSET take no subquery")
        self._check(step.seed)
        seed = self._translator.translate(step.seed.sql)
        schema, wider = None, seed.schema
        while schema != wider:
            schema = wider
            for table in (step.table, step.batch_table):
                self._register(table, Translated(retyped(seed, list(schema.values())), schema))
            self._check(step.expand)
            later = self._translator.translate(step.expand.sql).schema.values()
            wider = {
                name: common_type((kind, other)) for (name, kind), other in zip(schema.items(), later, strict=True)
            }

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
            return self._fill(step, size if step.incremental else None)
        if isinstance(step, Recurse):
            return self._recurse(step, step.incremental and size is not None)
        if step.table not in self._materialized:
            self._tables[step.table], _ = self._checkpointed(self._run(step.query))
            self._materialized.add(step.table)
        return False

    def _fill(self, step: Fill, size: int | None) -> bool:
        lake, use = self._lake, step.use
        demands = [demand for demand in step.demands if demand.access.first_hand and not use.relation.over_store]
        is_left = False
        if demands:
            keys = " UNION ".join(self._keys(demand.sql) for demand in demands)
            done = f" ANTI JOIN {self._filled[use]} USING (url)" if use in self._filled else ""
            batch, count = lake.checkpoint(f"SELECT url FROM ({keys}){done}")
            pending = _NO_URLS
            if size and (is_left := count > size):
                every, batch = batch, lake.view(f"SELECT url FROM {batch} ORDER BY url LIMIT {size}")
                pending = f"SELECT url FROM {every} ANTI JOIN {batch} USING (url)"
            lake.spark.sql(pending).createOrReplaceTempView(pending_view(use.slot))
            if count:
                self._pages.get(batch, followed=use.relation.name == "link" and not step.from_store)
                earlier = f" UNION ALL SELECT url FROM {self._filled[use]}" if done else ""
                self._filled[use] = lake.view(f"SELECT url FROM {batch}{earlier}")
        if len(demands) < len(step.demands):
            self._stored[use] = relations.stored_rows(lake, use.relation.name, only_followed=False)
            if not use.relation.over_store:
                self._job.notice("backlinks and searches are only as complete as the lake; no helper is asked")
        self._define(use)
        return is_left

    def _keys(self, sql: str) -> str:
        rows = self._translator.translate(sql)
        url = as_text(Value("c0", next(iter(rows.schema.values())))).sql
        return f"SELECT {url} AS url FROM ({rows.sql}) WHERE c0 IS NOT NULL"

    def _define(self, use: Use) -> None:
        """Register the rows that a use of a relation has so far, under the name by which the plan reads them."""
        lake, name = self._lake, use.relation.name
        rows = self._stored.get(use)
        if name != "pagerank" and (use in self._filled or rows is None):
            keys = self._filled.get(use) or lake.view(_NO_URLS)
            pages = f"(SELECT * FROM {self._pages.view()} SEMI JOIN {keys} USING (url))"
            key = "source_url" if name == "link" else "url"
            others = rows and f" UNION ALL SELECT s.* FROM ({rows}) s ANTI JOIN {keys} k ON k.url = s.{key}"
            rows = relations.bound_rows(lake, name, pages) + (others or "")
        rows = rows or relations.stored_rows(lake, name, only_followed=False)
        self._register(slot_table(use), relations.selected(self._catalog.relations[name], use.columns, rows))

    def _recurse(self, step: Recurse, one_round: bool) -> bool:
        limit, offset = self._local.bounds(step.bounds.sql)
        if offset:
            raise unsupported(f"the recursive CTE {step.label} has an OFFSET")
        state = self._recursions.get(step.table)
        while state is None or state.waiting:
            if state and state.rounds == MAX_ROUNDS:
                raise endless(step, f"{MAX_ROUNDS} rounds")
            state = self._recursions[step.table] = self._round(step, state, limit)
            self._tables[step.table], self._tables[step.batch_table] = state.rows, state.batch
            if one_round:
                break
        return bool(state.waiting)

    def _round(self, step: Recurse, state: _Recursion | None, limit: int) -> _Recursion:
        schema = self._tables[step.table].schema
        sql = retyped(self._run(step.expand if state else step.seed), list(schema.values()))
        if step.distinct:
            sql = f"{sql} EXCEPT SELECT * FROM {state.rows.sql}" if state else f"SELECT DISTINCT * FROM ({sql})"
        before = state.produced if state else 0
        batch, count = self._checkpointed(Translated(sql + (f" LIMIT {limit - before}" if limit >= 0 else ""), schema))
        rows = batch.sql
        if state:
            rows = self._lake.view(f"SELECT * FROM {state.rows.sql} UNION ALL SELECT * FROM {rows}")
        waiting = 0 if before + count == limit else count
        return _Recursion(Translated(rows, schema), batch, before + count, waiting, state.rounds + 1 if state else 0)

    def _checkpointed(self, rows: Translated) -> tuple[Translated, int]:
        view, count = self._lake.checkpoint(retyped(rows, list(rows.schema.values())))
        return Translated(view, rows.schema), count

    def _register(self, table: str, rows: Translated) -> None:
        self._tables[table] = rows._replace(sql=self._lake.view(rows.sql))

    def _table(self, name: str) -> Translated:
        if name not in self._tables:
            self._tables[name] = self._users_table(name)
        return self._tables[name]

    def _users_table(self, name: str) -> Translated:
        """Send a user's table to Spark. A column of mixed types is left out, and fails only statements that use it."""
        rows = self._local.select(f"SELECT * FROM {quote_name(name)}")
        schema, places = {}, []
        for place, column in enumerate(self._catalog.columns("", name)[0]):
            with suppress(NotSupportedError):
                schema[column] = common_type({type_of(row[place]) for row in rows})
                places.append(place)
        if not schema:
            raise unsupported(f"each column of {name} holds both text and numbers, or blobs")
        columns = {f"c{n}": _COLUMN_TYPES[SPARK_TYPES[kind]] for n, kind in enumerate(schema.values())}
        return Translated(self._lake.view_of(([row[place] for place in places] for row in rows), columns), schema)
