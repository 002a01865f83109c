"""Run a cycle once a day, on a machine that may sleep and a Web that may fail."""

from __future__ import annotations

import re
import time as system
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from squeal.errors import Cancelled, InterfaceError, ProgrammingError
from squeal.store.recommendations import Recommendation

_POLL_INTERVAL = 60  # seconds. One long sleep would not count the hours for which the lid was shut.
_FIRST_RETRY = timedelta(minutes=15)
_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Night:
    """What `watch_bookmarks` has done, and when it will go on, in local time."""

    recommendations: list[Recommendation] | None  # None if no cycle was due, or it failed
    error: Exception | None
    next_at: datetime


class Clock:
    def now(self) -> datetime:
        return datetime.now()

    def sleep(self, seconds: float) -> None:
        system.sleep(seconds)


def time_of_day(text: str) -> time:
    if not (match := re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])", text)):
        raise ProgrammingError(f"{text!r} is not a time of day, such as 03:30")
    return time(int(match[1]), int(match[2]))


def next_after(moment: datetime, at: time) -> datetime:
    today = datetime.combine(moment.date(), at)
    return today if today > moment else today + _DAY


def nights(cycle: Callable[[], list[Recommendation]], last: datetime | None, at: time, clock: Clock) -> Iterator[Night]:
    """Yield each night's outcome for ever. One cycle makes up for all the nights missed since the `last`."""
    due, retry = next_after(min(last, clock.now()), at) if last else clock.now(), _FIRST_RETRY
    if due > clock.now():
        yield Night(None, None, due)
    while True:
        _wait(clock, due)
        try:
            found = cycle()
        except (Cancelled, InterfaceError):
            raise
        except Exception as error:
            due = min(clock.now() + retry, next_after(clock.now(), at))
            retry = min(2 * retry, _DAY)
            yield Night(None, error, due)
        else:
            due, retry = next_after(clock.now(), at), _FIRST_RETRY
            yield Night(found, None, due)


def _wait(clock: Clock, until: datetime) -> None:
    while (left := (until - (before := clock.now())).total_seconds()) > 0:
        clock.sleep(min(left, _POLL_INTERVAL))
        if (clock.now() - before).total_seconds() > 2 * _POLL_INTERVAL:
            clock.sleep(_POLL_INTERVAL)  # the machine has just woken, and its network may not have
