"""Run the steps of a plan, so that SQLite can then answer its SQL from temporary tables."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby, islice
from math import ceil
from typing import Any

from squeal.engine.recursion import RecursiveQueue
from squeal.engine.scratch import BATCH_ROWS, FILLED_ROWS, Scratch, filled_table
from squeal.errors import ProgrammingError
from squeal.planner.demand import Demand
from squeal.planner.signature import Access
from squeal.planner.steps import Fill, Materialize, Plan, Query, Recurse, Step, Use
from squeal.relations.functions import as_text
from squeal.relations.page_parts import stored_pages
from squeal.relations.relation import Context, Relation, Request
from squeal.store.database import Row
from squeal.store.visits import Page

# Both were chosen by judgement, not tuned.
_LARGEST_BATCH = 256  # keys, under a LIMIT
_MOST_SKIPPED = 1000  # an endless recursion cannot meet its LIMIT once pages are being skipped


def next_batch_size(done: int, gained: int, missing: int, first: int) -> int:
    """Return how many more keys to fill for `missing` rows, when `done` keys gave `gained` rows.

    That is enough at the rate so far, but at most half as many again, which bounds what is fetched past the limit.
    """
    if done == 0:
        return min(first, _LARGEST_BATCH)
    return max(1, min(ceil(missing * done / max(gained, 1)), max(ceil(done / 2), first), _LARGEST_BATCH))


class _Runner:
    """A step in progress. This base class stands for one that has no work left."""

    @property
    def done(self) -> int:
        """The number of keys or rows that it has dealt with."""
        return 0

    def refresh(self) -> None:
        """Find the work that earlier steps have made for this one."""

    def advance(self, size: int | None) -> bool:
        """Do this much of the work, or all of it. Return False if there was none."""
        return False


class Execution:
    """The state of one statement while it runs: its parameters, its temporary tables and its steps in progress."""

    def __init__(
        self,
        relations: Mapping[str, Relation],
        context: Context,
        parameters: Sequence[Any],
        on_fill: Callable[[Fill, Request], None] = lambda step, request: None,
    ) -> None:
        self.relations = relations
        self.context = context
        self.parameters = {f"p{number}": value for number, value in enumerate(parameters, 1)}  # as the plan names them
        self.on_fill = on_fill
        self.scratch = Scratch(context.store)
        self.memoized: dict[tuple[Any, ...], Any] = {}
        self.unbound: Sequence[Use] = ()
        self.stored_pages: Sequence[Page] = ()  # see `Request.stored_pages`
        self._runners: dict[object, _Runner] = {}
        self._fills: dict[int, _FillRunner] = {}

    def run(self, plan: Plan, in_place: frozenset[int]) -> None:
        """Make a table for each use of a relation, apart from the slots `in_place`, and fill them all."""
        for use in (use for use in plan.uses if use.slot not in in_place):
            shape = self.relations[use.relation.name].filled_shape
            self.scratch.create(self.table_of(use), shape.columns, shape.indexed, FILLED_ROWS, keep=True)
        self.unbound = plan.unbound
        for use in (use for use in plan.unbound if use.slot not in in_place):
            stored = self.relations[use.relation.name].stored
            if plan.store_demands(use):
                self.stored_pages = self.stored_pages or stored_pages(self.context)
            elif isinstance(stored, str):
                self.scratch.insert_selected(self.table_of(use), stored)
            elif stored:
                self.scratch.insert(self.table_of(use), stored(self.context, use.columns))
        self.fill(plan.query)

    def fill(self, query: Query) -> None:
        limit, offset = self.bounds(query.early_stop.bounds_sql) if query.early_stop else (-1, 0)
        if query.early_stop and limit >= 0:
            count_sql, wanted = query.early_stop.count_sql, limit + offset
            self._fill_until(query.steps, wanted, lambda: self.select(count_sql, wanted=wanted)[0][0])
        else:
            for step in query.steps:
                self._finish(step)

    def select(self, sql: str, **more_parameters: Any) -> list[Row]:
        return self.context.store.rows_that_may_write(sql, self.parameters | more_parameters)

    def bounds(self, sql: str) -> tuple[int, int]:
        """Evaluate a LIMIT and an OFFSET. A negative limit means that there is none."""
        try:
            limit, offset = (int(float(value)) for value in self.select(sql)[0])
        except (TypeError, ValueError, OverflowError):
            raise ProgrammingError("LIMIT and OFFSET must be whole numbers") from None
        return limit, max(offset, 0)

    def table_of(self, use: Use) -> str:
        return filled_table(self.relations[use.relation.name], use)

    def is_pending(self, slot: int, *key: Any) -> bool:
        return slot in self._fills and self._fills[slot].is_pending(key)

    def _runner(self, step: Step) -> _Runner:
        identity = step.use if isinstance(step, Fill) else step.table
        if identity not in self._runners:
            if isinstance(step, Fill):
                self._runners[identity] = self._fills[step.use.slot] = _FillRunner(self, step)
            elif isinstance(step, Recurse):
                self._runners[identity] = _RecurseRunner(self, step)
            else:
                self._materialize(step)
                self._runners[identity] = _Runner()
        return self._runners[identity]

    def _materialize(self, step: Materialize) -> None:
        self.fill(step.query)
        columns = self.scratch.columns_like(step.query.sql, self.parameters, typed=True)
        self.scratch.create(step.table, columns, step.indexed, FILLED_ROWS, keep=False)
        self.select(f"INSERT INTO temp.{step.table} {step.query.sql}")

    def _finish(self, step: Step) -> None:
        runner = self._runner(step)
        runner.refresh()
        while runner.advance(None):
            pass

    def _fill_until(self, steps: Sequence[Step], wanted: int, count: Callable[[], int]) -> int:
        """Run the steps until `count` finds the `wanted` number of rows, and return what it last found.

        The order is depth first: a step goes on only when the steps after it have used up what it gave.
        """
        if not steps:
            return count()
        step, rest = steps[0], steps[1:]
        if isinstance(step, Materialize) or not step.incremental:
            self._finish(step)
            return self._fill_until(rest, wanted, count)
        runner = self._runner(step)
        runner.refresh()
        one_row_per_key = all(isinstance(later, Fill) and later.use.relation.one_row_per_key for later in steps)
        if isinstance(step, Fill) and wanted and not runner.done:  # or rows that need no page would meet the LIMIT
            runner.advance(next_batch_size(0, 0, wanted, wanted if one_row_per_key else 1))
        while (found := self._fill_until(rest, wanted, count)) < wanted:
            if isinstance(step, Recurse) and self.context.job.state.skipped.total() > _MOST_SKIPPED:
                break
            if not runner.advance(
                next_batch_size(runner.done, found, wanted - found, wanted - found if one_row_per_key else 1)
            ):
                break
        return found


class _FillRunner(_Runner):
    def __init__(self, execution: Execution, step: Fill) -> None:
        self._execution = execution
        self._step = step
        self._pending: dict[tuple[Access, Row], Demand] = {}
        self._rows: set[Row] = set()
        self._filled: set[tuple[Access, Row]] = set()

    @property
    def done(self) -> int:
        return len(self._filled)

    def is_pending(self, key: Row) -> bool:
        return (self._step.demands[0].access, _as_key(key)) in self._pending

    def refresh(self) -> None:
        for demand in self._step.demands:
            required = len(demand.access.keys)
            for row in self._execution.select(demand.sql):
                entry = demand.access, _as_key(row)
                if None not in row[:required] and entry not in self._filled:
                    self._pending.setdefault(entry, demand)

    def advance(self, size: int | None) -> bool:
        execution, step = self._execution, self._step
        relation, table = execution.relations[step.use.relation.name], execution.table_of(step.use)
        batch = dict(islice(self._pending.items(), size))
        for request in self._requests(batch):
            rows = relation.rows_for(execution.context, request)
            if step.use in execution.unbound and relation.shape is None:
                execution.scratch.delete(table, request.access.keys[0].column, request.values)  # the stored rows
            if len(step.demands) > 1:  # two branches of an OR may reach one row in different ways
                rows = [row for row in rows if row not in self._rows]
                self._rows.update(rows)
            execution.scratch.insert(table, rows)
            execution.on_fill(step, request)
        for entry in batch:
            del self._pending[entry]
        self._filled.update(batch)
        return bool(batch)

    def _requests(self, batch: Mapping[tuple[Access, Row], Demand]) -> Iterator[Request]:
        """Yield one request for each access, however many OR branches led to it, so that their fetches overlap."""
        step = self._step

        def request_kind(entry: tuple[Access, Row]) -> tuple[int, bool]:
            return step.use.relation.accesses.index(entry[0]), batch[entry].is_literal and not entry[0].first_hand

        for (number, is_literal), entries in groupby(sorted(batch, key=request_kind), key=request_kind):
            keys = [key for _, key in entries]
            access = step.use.relation.accesses[number]
            partners = [rows[0][0] for demand in step.partners if len(rows := self._execution.select(demand.sql)) == 1]
            is_literal = is_literal and not step.negated
            stays_local = step.from_store or step.is_personal
            partners, stored = list(filter(None, partners)), self._execution.stored_pages
            yield Request(access, keys, step.use.columns, is_literal, step.from_store, stays_local, partners, stored)


def _as_key(row: Row) -> Row:
    return tuple(None if value is None else as_text(value) for value in row)


class _RecurseRunner(_Runner):
    def __init__(self, execution: Execution, step: Recurse) -> None:
        self._execution = execution
        self._step = step
        # A query's SQL can be compiled only after its steps, which may make tables that it reads.
        execution.fill(step.bounds)
        execution.fill(step.seed)
        self._queue = RecursiveQueue(step, *execution.bounds(step.bounds.sql))
        # A type would convert the values that later rounds put in.
        columns = execution.scratch.columns_like(step.seed.sql, execution.parameters, typed=False)
        execution.scratch.create(step.table, columns, (), FILLED_ROWS, keep=False)
        execution.scratch.create(step.batch_table, columns, (), BATCH_ROWS, keep=False)
        self._add_rows(step.seed)

    @property
    def done(self) -> int:
        return self._queue.expanded

    def advance(self, size: int | None) -> bool:
        queue, scratch = self._queue, self._execution.scratch
        if not queue:
            return False
        size = size or len(queue)
        if queue.missing is not None:
            size = min(size, next_batch_size(queue.expanded, queue.produced, queue.missing, 1))
        scratch.empty(self._step.batch_table)
        scratch.insert(self._step.batch_table, queue.take(size))
        self._execution.fill(self._step.expand)
        self._add_rows(self._step.expand)
        return True

    def _add_rows(self, query: Query) -> None:
        self._execution.scratch.insert(self._step.table, self._queue.put(self._execution.select(query.sql)))
