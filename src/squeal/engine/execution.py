"""Run the steps of a plan, so that SQLite can then answer its SQL from temporary tables."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from math import ceil
from typing import Any

from squeal.engine.filling import Entry, FillRunner, Runner, as_key
from squeal.engine.parsed_columns import ParsedColumns
from squeal.engine.recursion import RecursiveQueue
from squeal.engine.scratch import BATCH_ROWS, FILLED_ROWS, STORED_PAGES, Scratch, filled_table, rows_of
from squeal.errors import ProgrammingError
from squeal.planner.demand import Demand
from squeal.planner.steps import Fill, Materialize, Plan, Query, Recurse, Step, Use
from squeal.relations.relation import Context, Relation, Request
from squeal.store import views
from squeal.store.database import Row, as_json
from squeal.store.visits import Page

# Both were chosen by judgement, not tuned.
_LARGEST_BATCH = 256  # keys, under a LIMIT
_MOST_SKIPPED = 1000  # an endless recursion cannot meet its LIMIT once pages are being skipped

_Waiting = tuple[int, Entry, Demand]  # a key that the step of this number has not filled yet


def next_batch_size(done: int, gained: int, missing: int, first: int, largest: int = _LARGEST_BATCH) -> int:
    """Return how many more keys to fill for `missing` rows, when `done` keys gave `gained` rows.

    That is enough at the rate so far, but at most half as many again, which bounds what is fetched past the limit.
    """
    if done == 0:
        return min(first, largest)
    return max(1, min(ceil(missing * done / max(gained, 1)), max(ceil(done / 2), first), largest))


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
        self.parsed_columns = ParsedColumns(context, self.select)
        self.memoized: dict[tuple[Any, ...], Any] = {}
        self.rows_taken: Counter[tuple[str, str, Row]] = Counter()  # from each lazy sequence
        self.unbound: Sequence[Use] = ()
        self._runners: dict[object, Runner] = {}
        self._fills: dict[int, FillRunner] = {}

    def run(self, plan: Plan, in_place: frozenset[int]) -> None:
        """Make a table for each use of a relation, apart from the slots `in_place`, and fill them all."""
        for use in (use for use in plan.uses if use.slot not in in_place):
            shape = self.relations[use.relation.name].filled_shape
            self.scratch.create(self.table_of(use), shape.columns, shape.indexed, FILLED_ROWS, keep=True)
        for use, condition in plan.filters.items():
            relation = self.relations[use.relation.name]
            self.parsed_columns.expect(relation, use, rows_of(relation, use, in_place), condition)
        self.unbound = plan.unbound
        scanning = [use for use in plan.unbound if plan.store_demands(use)]
        if scanning:
            self.scratch.create(STORED_PAGES, Page._fields, ["url"], FILLED_ROWS, keep=True)
            self.scratch.insert_selected(STORED_PAGES, views.PAGES_WITH_DOCUMENTS)
        for use in (use for use in plan.unbound if use.slot not in in_place and use not in scanning):
            stored = self.relations[use.relation.name].stored
            if isinstance(stored, str):
                self.scratch.insert_selected(self.table_of(use), stored)
            elif stored:
                self.scratch.insert(self.table_of(use), stored(self.context, use.columns))
        self.fill(plan.query)
        for runner in (self._fills[use.slot] for use in scanning if use.slot in self._fills):
            runner.explain_empty_scan()

    def fill(self, query: Query) -> None:
        stop = query.early_stop or query.ordered_stop
        limit, offset = self.bounds(stop.bounds_sql) if stop else (-1, 0)
        if query.early_stop and limit >= 0:
            count_sql, wanted = query.early_stop.count_sql, limit + offset
            self._fill_until(query.steps, wanted, lambda: self.select(count_sql, wanted=wanted)[0][0])
        elif query.ordered_stop and limit >= 0:
            self._fill_in_order(query.steps, limit + offset, query.ordered_stop.queue_sql)
        else:
            while sum(map(self._finish, query.steps)) and query.repeats:
                pass

    def select(self, sql: str, **more_parameters: Any) -> list[Row]:
        return self.context.store.rows_that_may_write(sql, self.parameters | more_parameters)

    def bounds(self, sql: str) -> tuple[int, int]:
        """Evaluate a LIMIT and an OFFSET. A negative limit means that there is none."""
        try:
            limit, offset = (int(float(value)) for value in self.select(sql)[0])
        except (TypeError, ValueError, OverflowError):
            raise ProgrammingError("LIMIT and OFFSET must be whole numbers") from None
        return limit, max(offset, 0)

    def stored_pages(self, urls: Iterable[str]) -> list[Page]:
        """Return these pages as they were when the statement began."""
        sql = f"SELECT page.* FROM json_each(?) CROSS JOIN temp.{STORED_PAGES} page ON page.url = value"
        return list(map(Page._make, self.context.store.db.execute(sql, (as_json(dict.fromkeys(urls)),))))

    def table_of(self, use: Use) -> str:
        return filled_table(self.relations[use.relation.name], use)

    def is_pending(self, slot: int, *key: Any) -> bool:
        return slot in self._fills and self._fills[slot].is_pending(key)

    def next_number(self, alias: str, access: str, *key: Any) -> int:
        return self.rows_taken[alias, access, as_key(key)] + 1

    def _runner(self, step: Step) -> Runner:
        identity = step.use if isinstance(step, Fill) else step.table
        if identity not in self._runners:
            if isinstance(step, Fill):
                self._runners[identity] = self._fills[step.use.slot] = FillRunner(self, step)
            elif isinstance(step, Recurse):
                self._runners[identity] = _RecurseRunner(self, step)
            else:
                self._materialize(step)
                self._runners[identity] = Runner()
        return self._runners[identity]

    def _materialize(self, step: Materialize) -> None:
        self.fill(step.query)
        columns = self.scratch.columns_like(step.query.sql, self.parameters, step.collations, typed=True)
        self.scratch.create(step.table, columns, step.indexed, FILLED_ROWS, keep=False)
        self.select(f"INSERT INTO temp.{step.table} {step.query.sql}")

    def _finish(self, step: Step) -> int:
        """Do all the work that a step has, and return how much that was."""
        runner = self._runner(step)
        runner.refresh()
        before = runner.done
        while runner.advance(None):
            pass
        return runner.done - before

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
            first = wanted - found if one_row_per_key else 1
            # Stored pages cost no requests, and many cores need large batches.
            largest = sys.maxsize if isinstance(step, Fill) and step.scans else _LARGEST_BATCH
            if not runner.advance(next_batch_size(runner.done, found, wanted - found, first, largest)):
                break
        return found

    def _fill_in_order(self, steps: Sequence[Step], wanted: int, queue_sql: str) -> None:
        """Fill the keys whose rows would come first, until the `wanted` number of rows come before all other keys."""
        fills = {number: step for number, step in enumerate(steps) if isinstance(step, Fill) and step.incremental}
        for step in steps[: min(fills)]:
            self._finish(step)
        for step in fills.values():
            self._runner(step)
        while True:
            for step in (step for number, step in enumerate(steps) if number > min(fills) and number not in fills):
                self._finish(step)
            queue = self._unfinished(self.select(queue_sql), fills)
            if not any(queue[:wanted]):
                return
            waiting = list(filter(None, queue))
            runner = self._fills[fills[waiting[0][0]].use.slot]
            found = queue[:wanted].count(None) if runner.done else 0
            missing = wanted - found
            first = missing if all(step.use.relation.one_row_per_key for step in fills.values()) else 1
            # Each round sorts all the keys, so the batches may grow without a bound, which keeps the rounds few.
            size = next_batch_size(runner.done, found, missing, first, largest=len(waiting))
            runner.fill(_first_keys(waiting, size))

    def _unfinished(self, queue: Iterable[Row], fills: Mapping[int, Fill]) -> list[_Waiting | None]:
        """Read the queue of an `OrderedStop`. None stands for a row of the answer, and filled keys are left out."""
        items: list[_Waiting | None] = []
        for number, position, *key in queue:
            if number is None:
                items.append(None)
                continue
            demand, runner = fills[number].demands[position], self._fills[fills[number].use.slot]
            if entry := runner.unfilled(demand, tuple(key[: len(demand.access.inputs)])):
                items.append((number, entry, demand))
        return items


def _first_keys(waiting: Sequence[_Waiting], size: int) -> dict[Entry, Demand]:
    """Take keys of the step that heads the queue, up to one of an earlier step, which may yet rule out the others."""
    step, batch = waiting[0][0], dict[Entry, Demand]()
    for number, entry, demand in waiting:
        if number < step or len(batch) == size:
            break
        if number == step:
            batch.setdefault(entry, demand)
    return batch


class _RecurseRunner(Runner):
    def __init__(self, execution: Execution, step: Recurse) -> None:
        self._execution = execution
        self._step = step
        # A query's SQL can be compiled only after its steps, which may make tables that it reads.
        execution.fill(step.bounds)
        execution.fill(step.seed)
        self._queue = RecursiveQueue(step, *execution.bounds(step.bounds.sql))
        # A type would convert the values that later rounds put in.
        columns = execution.scratch.columns_like(step.seed.sql, execution.parameters, step.collations, typed=False)
        execution.scratch.create(step.table, columns, (), FILLED_ROWS, keep=False)
        execution.scratch.create(step.batch_table, columns, (), BATCH_ROWS, keep=False)
        self._add_rows(step.seed)

    def advance(self, size: int | None) -> bool:
        queue, scratch = self._queue, self._execution.scratch
        if not queue:
            return False
        size = size or len(queue)
        if queue.missing is not None:
            size = min(size, next_batch_size(queue.expanded, queue.produced, queue.missing, 1))
        scratch.empty(self._step.batch_table)
        scratch.insert(self._step.batch_table, queue.take(size))
        self.done = queue.expanded
        self._execution.fill(self._step.expand)
        self._add_rows(self._step.expand)
        return True

    def _add_rows(self, query: Query) -> None:
        self._execution.scratch.insert(self._step.table, self._queue.put(self._execution.select(query.sql)))
