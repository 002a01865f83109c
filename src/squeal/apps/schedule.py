"""Repeat some work for ever, on a machine that may sleep and a Web that may fail."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from typing import TypeVar

from squeal.errors import Cancelled, InterfaceError

_Result = TypeVar("_Result")

_POLL_INTERVAL = 60  # seconds. One long sleep would not count the hours for which the lid was shut.
_FIRST_RETRY = timedelta(minutes=15)
_DAY = timedelta(days=1)


class Clock:
    """This clock tells the local time, which suits work that is due at a time of day."""

    def now(self) -> datetime:
        return datetime.now()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)


class UtcClock(Clock):
    """This clock suits intervals, which daylight saving time must not stretch."""

    def now(self) -> datetime:
        return datetime.now(UTC)


def repeat(
    work: Callable[[], _Result], due: datetime, next_after: Callable[[datetime], datetime], clock: Clock
) -> Iterator[tuple[_Result | None, Exception | None, datetime]]:
    """Do the work when it is `due`, and from then on. Yield its result or its error, and when it is due again.

    After an error it is tried again early, with exponential back-off.
    """
    retry = _FIRST_RETRY
    while True:
        _wait(clock, due)
        try:
            result = work()
        except (Cancelled, InterfaceError):
            raise
        except Exception as error:
            due = min(clock.now() + retry, next_after(clock.now()))
            retry = min(2 * retry, _DAY)
            yield None, error, due
        else:
            due, retry = next_after(clock.now()), _FIRST_RETRY
            yield result, None, due


def _wait(clock: Clock, until: datetime) -> None:
    while (left := (until - (before := clock.now())).total_seconds()) > 0:
        clock.sleep(min(left, _POLL_INTERVAL))
        if (clock.now() - before).total_seconds() > 2 * _POLL_INTERVAL:
            clock.sleep(_POLL_INTERVAL)  # the machine has just woken, and its network may not have
