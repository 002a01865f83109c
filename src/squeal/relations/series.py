"""`generate_series`, as an SQLite virtual table. The one in `apsw.ext` would double a command's start-up time."""

from __future__ import annotations

from typing import Any

import apsw

from squeal.errors import ProgrammingError

_ARGUMENTS = _START, _STOP, _STEP = 1, 2, 3  # the numbers of their columns


class Series:
    """This class is both the module and the table of SQLite's interface."""

    def Connect(self, *_: object) -> tuple[str, Series]:
        return "CREATE TABLE x (value INTEGER, start HIDDEN, stop HIDDEN, step HIDDEN)", self

    def BestIndexObject(self, index: apsw.IndexInfo) -> bool:
        """Ask for the arguments in order, and reject a join order in which one is not known yet."""
        given: dict[int, int] = {}
        for number in range(index.nConstraint):
            column = index.get_aConstraint_iColumn(number)
            if column in _ARGUMENTS and index.get_aConstraint_op(number) == apsw.SQLITE_INDEX_CONSTRAINT_EQ:
                if not index.get_aConstraint_usable(number):
                    return False
                given[column] = number
        is_bounded = {_START, _STOP} <= given.keys()
        if is_bounded:
            for column, number in given.items():
                index.set_aConstraintUsage_argvIndex(number, column)
                index.set_aConstraintUsage_omit(number, True)
        # Any plan must beat one without bounds, which can only end in the error of `Filter`.
        index.estimatedRows = 100
        index.estimatedCost = 100 if is_bounded else 1e12
        return True

    def Open(self) -> _Cursor:
        return _Cursor()

    def Disconnect(self) -> None:
        pass


class _Cursor:
    def Filter(self, _number: int, _name: str, arguments: tuple[Any, ...]) -> None:
        if not arguments:
            raise ProgrammingError("generate_series needs a start and a stop, as in generate_series(1, 10)")
        self._arguments = (*arguments, 1)[:3]
        if None in arguments:
            self._values = iter(range(0))
        else:
            start, stop, step = map(_whole_number, self._arguments)
            step = step or 1  # as in SQLite's own
            self._values = iter(range(start, stop + (1 if step > 0 else -1), step))
        self.Next()

    def Next(self) -> None:
        self._value = next(self._values, None)

    def Eof(self) -> bool:
        return self._value is None

    def Rowid(self) -> int | None:
        return self._value

    def Column(self, number: int) -> Any:
        return self._arguments[number - 1] if number in _ARGUMENTS else self._value

    def Close(self) -> None:
        pass


def _whole_number(value: Any) -> int:
    try:
        if int(value) == float(value) or isinstance(value, int):
            return int(value)
    except (ValueError, OverflowError):
        pass
    raise ProgrammingError(f"generate_series needs whole numbers, not {value!r:.60}")
