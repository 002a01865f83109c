"""Run one `Fill` step, all at once or a batch at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, islice
from typing import TYPE_CHECKING, Any

from squeal.planner.demand import Demand
from squeal.planner.signature import Access
from squeal.planner.steps import Fill
from squeal.relations.functions import as_text
from squeal.relations.relation import Request
from squeal.store.bodies import other_types_among
from squeal.store.database import Row

if TYPE_CHECKING:
    from squeal.engine.execution import Execution

Entry = tuple[Access, Row]  # a value for each of the access's inputs


class Runner:
    """A step in progress. This base class stands for one that has no work left."""

    done = 0  # the number of keys or rows that it has dealt with

    def refresh(self) -> None:
        """Find the work that earlier steps have made for this one."""

    def advance(self, size: int | None) -> bool:
        """Do this much of the work, or all of it. Return False if there was none."""
        return False


class FillRunner(Runner):
    """Fills a relation's table. A unit of work is one key, or for a lazy sequence the next row of one key."""

    def __init__(self, execution: Execution, step: Fill) -> None:
        self._execution = execution
        self._step = step
        self._relation = execution.relations[step.use.relation.name]
        self._pending: dict[Entry, Demand] = {}
        self._rows: set[Row] = set()
        self._filled: set[Entry] = set()
        self._sequences: dict[Entry, Iterator[Sequence[Any] | str]] = {}

    def is_pending(self, key: Row) -> bool:
        return (self._step.demands[0].access, as_key(key)) in self._pending

    def unfilled(self, demand: Demand, row: Row) -> Entry | None:
        """Return the entry for a row of the demand query, unless there is nothing to fill for it."""
        entry = demand.access, as_key(row)
        return None if None in row[: len(demand.access.keys)] or entry in self._filled else entry

    def refresh(self) -> None:
        self._pending = {}
        for demand in self._step.demands:
            for row in self._execution.select(demand.sql):
                if entry := self.unfilled(demand, row):
                    self._pending.setdefault(entry, demand)

    def advance(self, size: int | None) -> bool:
        batch = dict(islice(self._pending.items(), size))
        self.fill(batch)
        for entry in batch:
            del self._pending[entry]
        if not self._filled.issuperset(batch):  # the demand tells which sequences are to go on
            self.refresh()
        return bool(batch)

    def fill(self, batch: Mapping[Entry, Demand]) -> None:
        execution, step = self._execution, self._step
        table = execution.table_of(step.use)
        for request in self._requests(batch):
            access = request.access
            if step.use in execution.unbound and not (step.scans or self._relation.shape):  # the stored rows give way
                values = [key[0] for key in request.keys if (access, key) not in self._sequences]
                execution.scratch.delete(table, access.keys[0].column, values)
            rows: Iterable[Row]
            if access.numbered_by:
                rows = self._next_rows(request)
            else:
                rows = self._relation.rows_for(execution.context, request)
                self._filled.update((access, key) for key in request.keys)
            if len(step.demands) > 1:  # two branches of an OR may reach one row in different ways
                rows = [row for row in rows if row not in self._rows]
                self._rows.update(rows)
            execution.scratch.insert(table, rows)
            execution.on_fill(step, request)
        self.done += len(batch)

    def explain_empty_scan(self) -> None:
        """A scan passes over the types that it cannot read, unless it was given nothing else."""
        execution, context, relation = self._execution, self._execution.context, self._relation
        if not execution.select(f"SELECT 1 FROM temp.{execution.table_of(self._step.use)} LIMIT 1"):
            pages = execution.stored_pages(key[0] for _, key in self._filled)
            document_ids = {page.document_id for page in pages}
            if other_types_among(context.store, document_ids).keys() == document_ids:
                relation.report_types(context, sorted(pages))

    def _next_rows(self, request: Request) -> list[Row]:
        """Take one row from the sequence of each key, fetching together the pages that they announce on the way."""
        context, access, rows = self._execution.context, request.access, []
        for key in (key for key in request.keys if (access, key) not in self._sequences):
            self._sequences[access, key] = self._relation.sequence_for(context, replace(request, keys=[key]))
        waiting = request.keys
        while waiting:
            context.job.check_cancelled()
            announced = {}
            for key in waiting:
                item = next(self._sequences[access, key], None)
                if isinstance(item, str):
                    announced[key] = item
                elif item is None:
                    self._filled.add((access, key))
                else:
                    rows.append(tuple(item))
                    self._execution.rows_taken[self._step.use.alias, access.name, key] += 1
            context.fetch(list(announced.values()))
            waiting = list(announced)
        return rows

    def _requests(self, batch: Mapping[Entry, Demand]) -> Iterator[Request]:
        """Yield one request for each access, however many OR branches led to it, so that their fetches overlap."""
        step = self._step

        def request_kind(entry: Entry) -> tuple[int, bool]:
            return step.use.relation.accesses.index(entry[0]), batch[entry].is_literal and not entry[0].first_hand

        for (number, is_literal), entries in groupby(sorted(batch, key=request_kind), key=request_kind):
            keys = [key for _, key in entries]
            access = step.use.relation.accesses[number]
            partners = [rows[0][0] for demand in step.partners if len(rows := self._execution.select(demand.sql)) == 1]
            is_literal = is_literal and not step.negated
            stays_local = step.from_store or step.is_personal
            partners = list(filter(None, partners))
            stored = self._execution.stored_pages(key[0] for key in keys) if step.scans else None
            yield Request(access, keys, step.use.columns, is_literal, step.from_store, stays_local, partners, stored)


def as_key(row: Row) -> Row:
    return tuple(None if value is None else as_text(value) for value in row)
