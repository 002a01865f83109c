"""Check and plan a statement once, and keep the result while the user's schema stays the same."""

from __future__ import annotations

from dataclasses import dataclass

from squeal.engine.catalog import Catalog
from squeal.engine.checking import Checked, check
from squeal.engine.diagnosis import names_read_as_text
from squeal.engine.notices import mixed_versions
from squeal.engine.scratch import STORED_PAGES, rows_of
from squeal.permissions import Permission
from squeal.planner.plan import make_plan
from squeal.planner.steps import Fill, Plan, Use
from squeal.planner.tokens import tokenize
from squeal.store.database import Store

_MAX_CACHED = 200


@dataclass(frozen=True)
class Statement:
    sql: str
    checked: Checked
    plan: Plan | None  # None if it reads no relation, and goes to SQLite as typed
    literals: tuple[str, ...]  # these two cover its views too
    names: frozenset[str]
    in_place: frozenset[int]  # slots that read the store directly, instead of a copy
    parse_passes: int  # how many of its relations parse the pages that they read
    notices: tuple[str, ...]  # about what is valid, but may not be what the user meant


class StatementCache:
    def __init__(self, store: Store, catalog: Catalog) -> None:
        self._store = store
        self._catalog = catalog
        self._cached: dict[str, Statement] = {}
        self._version: object = None

    def prepare(self, sql: str, denied: frozenset[Permission] = frozenset()) -> Statement:
        version = self._catalog.version(), denied
        if version != self._version or len(self._cached) > _MAX_CACHED:
            self._cached, self._version = {}, version
        if sql not in self._cached:
            self._cached[sql] = self._prepare(sql, denied)
        return self._cached[sql]

    def _prepare(self, sql: str, denied: frozenset[Permission]) -> Statement:
        tokens = tokenize(sql)
        self._catalog.compiled.clear()
        checked = check(self._store, sql, tokens, denied)
        plan, in_place = self._plan(sql) if self._catalog.compiled else (None, frozenset[int]())
        notices = [*names_read_as_text(self._store, self._catalog, sql, tokens, checked.columns)]
        notices += mixed_versions(plan, self._catalog.relations) if plan else ()
        for view in filter(None, (self._catalog.view("", name) for name in checked.views)):
            tokens += tokenize(view)
        literals = tuple(token.value for token in tokens if token.kind in ("string", "quoted"))
        names = frozenset(token.value.lower() for token in tokens if token.kind in ("word", "quoted"))
        uses = plan.uses if plan else ()
        passes = sum(self._catalog.relations[use.relation.name].parses(use.columns) for use in uses)
        return Statement(sql, checked, plan, literals, names, in_place, passes, tuple(notices))

    def _plan(self, sql: str) -> tuple[Plan, frozenset[int]]:
        """Return the plan, and the slots that read the store in place."""
        relations = self._catalog.relations
        in_place: frozenset[int] = frozenset()

        def rows_sql(use: Use) -> str:
            relation = relations[use.relation.name]
            return relation.rows_sql(rows_of(relation, use, in_place), use.columns)

        plan = make_plan(sql, self._catalog, rows_sql, f"temp.{STORED_PAGES}")
        # An unbound relation needs a copy of the store only to be shielded from what the statement fetches.
        fills = [step.use for step in plan.query.all_steps() if isinstance(step, Fill) and not step.scans]
        fetches = any(not use.relation.over_store for use in fills)
        in_place = frozenset(
            use.slot
            for use in plan.unbound
            if isinstance(relations[use.relation.name].stored, str)
            and use not in fills
            and (use.relation.over_store or not fetches)
        )
        return make_plan(sql, self._catalog, rows_sql, f"temp.{STORED_PAGES}") if in_place else plan, in_place
