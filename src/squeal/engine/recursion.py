"""The queue of a recursive CTE. It follows SQLite's own rules, but lets pages be fetched between rounds.

This is semi-naive evaluation: each round expands only the rows that are new.
"""

from __future__ import annotations

import heapq
from collections import deque
from collections.abc import Iterable
from functools import cmp_to_key
from itertools import count
from typing import Any

from squeal.errors import ProgrammingError
from squeal.planner.steps import Recurse
from squeal.store.database import Row

# These stop a recursion that would never end. They were chosen by judgement.
MAX_ROUNDS = 50_000
MAX_ROWS = 5_000_000


def endless(step: Recurse, after: str) -> ProgrammingError:
    advice = "use UNION instead of UNION ALL, or limit its depth"
    return ProgrammingError(f"the recursive CTE {step.label} has not ended after {after}; {advice}")


class RecursiveQueue:
    def __init__(self, step: Recurse, limit: int, offset: int) -> None:
        self._step = step
        self._offset = offset
        self._wanted = None if limit < 0 else limit + self._offset
        self._seen: set[Row] = set()
        self._is_collated = set(step.collations) != {"BINARY"}
        self._waiting: list[tuple[Any, int, Row]] = []  # a heap; with ORDER BY, rows leave one at a time
        self._arrivals = count()
        self._sort_key = cmp_to_key(self._compare)
        self._unexpanded: deque[Row] = deque()
        self._rounds = 0
        self.produced = 0
        self.expanded = 0

    @property
    def missing(self) -> int | None:
        """The number of rows still to come before the CTE's own LIMIT, or None if it has no LIMIT."""
        return None if self._wanted is None else self._wanted - self.produced

    def __len__(self) -> int:
        return 0 if self.missing == 0 else len(self._unexpanded)

    def take(self, size: int) -> list[Row]:
        """Remove and return the next rows to expand."""
        self._rounds += 1
        if self._rounds > MAX_ROUNDS or self.produced > MAX_ROWS:
            raise endless(self._step, f"{self.produced:,} rows in {self._rounds - 1:,} rounds")
        batch = [self._unexpanded.popleft() for _ in range(min(1 if self._step.row_by_row else size, len(self)))]
        self.expanded += len(batch)
        return batch

    def put(self, rows: Iterable[Row]) -> list[Row]:
        """Take in what the last batch led to, and return the rows that this adds to the CTE's result."""
        rows = list(rows)
        if self._step.distinct:
            rows = list(filter(self._is_new, rows))
        if self._step.order:
            for row in rows:
                heapq.heappush(self._waiting, (self._sort_key(row), next(self._arrivals), row))
            rows = [heapq.heappop(self._waiting)[2]] if self._waiting else []
        rows = rows[: self.missing]
        self._unexpanded += rows
        skipped = max(0, self._offset - self.produced)
        self.produced += len(rows)
        return rows[skipped:]

    def _is_new(self, row: Row) -> bool:
        key = tuple(map(_folded, row, self._step.collations)) if self._is_collated else row
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new

    def _compare(self, left: Row, right: Row) -> int:
        for key in self._step.order:
            ours, theirs = (_folded(row[key.position], key.collation) for row in (left, right))
            if ours == theirs:
                continue
            if ours is None or theirs is None:
                return -1 if (ours is None) == key.nulls_first else 1
            return -1 if (_sortable(ours) < _sortable(theirs)) != key.descending else 1
        return 0


def _folded(value: Any, collation: str) -> Any:
    """Return a value in a form that is the same for all that one of SQLite's collations takes as equal."""
    if not isinstance(value, str) or collation == "BINARY":
        return value
    return value.rstrip(" ") if collation == "RTRIM" else value.encode().lower().decode()  # NOCASE folds only ASCII


def _sortable(value: Any) -> tuple[int, Any]:
    """Return a sort key in SQLite's order: numbers, then text, then blobs."""
    return 2 if isinstance(value, bytes) else int(isinstance(value, str)), value
