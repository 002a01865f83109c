"""Check and plan a statement once, and keep the result while the user's schema stays the same."""

from __future__ import annotations

from dataclasses import dataclass

from squeal.engine.catalog import Catalog
from squeal.engine.checking import Checked, check
from squeal.engine.scratch import filled_table
from squeal.planner.plan import make_plan
from squeal.planner.steps import Fill, Plan, Use
from squeal.planner.tokens import tokenize
from squeal.store.database import Store

_MAX_KEPT = 200


@dataclass(frozen=True)
class Statement:
    sql: str
    checked: Checked
    plan: Plan | None  # None if it reads no relation, and goes to SQLite as typed
    literals: tuple[str, ...]
    in_place: bool = False  # the plan reads the store directly, with nothing to fill or copy


class Statements:
    def __init__(self, store: Store, catalog: Catalog) -> None:
        self._store = store
        self._catalog = catalog
        self._kept: dict[str, Statement] = {}
        self._version: object = None

    def prepare(self, sql: str) -> Statement:
        version = self._catalog.version()
        if version != self._version or len(self._kept) > _MAX_KEPT:
            self._kept, self._version = {}, version
        if sql not in self._kept:
            self._kept[sql] = self._prepare(sql)
        return self._kept[sql]

    def _prepare(self, sql: str) -> Statement:
        tokens = tokenize(sql)
        checked = check(self._store, sql, tokens)
        literals = [token.value for token in tokens if token.kind in ("string", "quoted")]
        for view in filter(None, (self._catalog.view("", name) for name in checked.reads)):
            literals += [token.value for token in tokenize(view) if token.kind == "string"]
        plan, in_place = None, False
        if any(map(self._catalog.relation, checked.reads)):
            plan, in_place = self._plan(sql)
        return Statement(sql, checked, plan, tuple(literals), in_place)

    def _plan(self, sql: str) -> tuple[Plan, bool]:
        relations = self._catalog.relations

        def over_filled_rows(use: Use) -> str:
            relation = relations[use.relation.name]
            return relation.rows_sql(f"temp.{filled_table(relation, use)}", use.columns)

        def over_store(use: Use) -> str:
            relation = relations[use.relation.name]
            return relation.rows_sql(f"({relation.stored})", use.columns)

        plan = make_plan(sql, self._catalog, over_filled_rows)
        # With nothing to fetch, the store cannot change under the statement, so it needs no copy of it.
        fetches = any(isinstance(step, Fill) for step in plan.query.all_steps())
        if (
            plan.unbound
            and not fetches
            and all(isinstance(relations[u.relation.name].stored, str) for u in plan.uses)
        ):
            return make_plan(sql, self._catalog, over_store), True
        return plan, False
